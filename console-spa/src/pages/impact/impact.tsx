import { graphql } from "~/api/graphql";
import { useLive } from "~/api/live";
import { SurgeList } from "~/pages/surges/list";
import { ProposeSurge } from "~/pages/surges/propose";
import { Columns, Meter } from "~/ui/chart";
import { Drawer } from "~/ui/dialog";
import { Filter, periods } from "~/ui/filters";
import { Empty, Loaded, Page, Section } from "~/ui/page";
import { useUrlParams } from "~/url";
import { Charges } from "./charges";
import { Frees, Gauge, NoLimits } from "./gauge";
import { keyOf, terms, Usage } from "./usage";

const Limits = graphql(`query Limits($hours: Int!) { limits { ...Usage history(hours: $hours) { at used } } }`, [Usage]);

const series = [{ label: "Highest use", look: "fill-solid text-muted" }];
const otherPeriods = periods.filter(({ hours }) => hours === 1 || hours === 168);

export default function ImpactPage() {
  const [params, setParams] = useUrlParams();
  const live = useLive(Limits, { hours: otherPeriods.find(({ value }) => value === params.period)?.hours ?? 24 });
  const open = live.data?.limits.find((usage) => keyOf(usage) === params.open);
  return (
    <Page
      title="Impact"
      about="How much agents have done, against the limits that they share."
      actions={<Filter name="period" label="Time" all="Last 24 hours" options={otherPeriods} />}
    >
      <Loaded live={live}>
        {({ limits }) =>
          limits.length === 0 ? (
            <NoLimits />
          ) : (
            <div className="grid items-start gap-4 lg:grid-cols-2 lg:*:only:col-span-2">
              {limits.map((usage) => (
                <div key={keyOf(usage)} className="min-w-0 rounded-lg border">
                  <div className="relative rounded-t-lg border-b p-4 hover:bg-canvas">
                    <Gauge usage={usage} />
                  </div>
                  <div className="p-4 pt-3">
                    <Columns
                      label={`Use of ${usage.limit.id} over time`}
                      series={series}
                      ceiling={usage.max}
                      // History is sampled once a minute, so its last step may not have the present use yet.
                      steps={usage.history.map(({ at, used }, i, all) => ({
                        at: Date.parse(at),
                        values: [i === all.length - 1 ? Math.max(used, usage.used) : used],
                      }))}
                    />
                  </div>
                </div>
              ))}
            </div>
          )
        }
      </Loaded>
      <Section title="Open claims" about="Each holds its target, and counts against limits, until its outcome is known.">
        <Charges label="Open claims" filter={{ state: "UNRESOLVED" }} empty={<Empty title="No target is claimed" />} />
      </Section>
      <SurgeList />
      {open && <LimitDrawer usage={open} onClose={() => setParams({ open: undefined })} />}
    </Page>
  );
}

function LimitDrawer({ usage: { limit, space, shares, max }, onClose }: { usage: Usage; onClose: () => void }) {
  return (
    <Drawer title={limit.id} about={`${terms(limit)}. It counts ${limit.actions.join(", ")}.`} onClose={onClose}>
      {shares.map((share) => (
        <div key={share.holder} className="flex flex-col gap-1.5">
          <p className="flex justify-between gap-3 font-medium tabular-nums">
            {share.holder ?? "All agents"}
            <span className="whitespace-nowrap">
              {share.used} of {max}
            </span>
          </p>
          <Meter value={share.used} of={max} />
          <p className="text-muted text-xs">
            <Frees share={share} />
          </p>
        </div>
      ))}
      <ProposeSurge limit={limit.id} space={space} max={max} />
      <Section title="Charges that count now">
        <Charges label="Charges" filter={{ limit: limit.id, space }} empty={<Empty title="Nothing counts against it now" />} />
      </Section>
    </Drawer>
  );
}
