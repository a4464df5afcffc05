import { Columns, Legend } from "~/ui/chart";
import { Filter } from "~/ui/filters";
import { Loaded, Section } from "~/ui/page";
import { useUrlParams } from "~/url";
import { lastHour, outcomes, type Span, tally, useCounts } from "./outcomes";

const lastDay: Span = { bucket: "HOUR", buckets: 24 };
const spans: (Span & { value: string; label: string })[] = [
  { value: "1h", label: "Last hour", ...lastHour },
  { value: "30d", label: "Last 30 days", bucket: "DAY", buckets: 30 },
];

export function Decisions() {
  const [{ period }] = useUrlParams();
  const live = useCounts("TIME", spans.find(({ value }) => value === period) ?? lastDay);
  return (
    <Section
      title="Decisions"
      actions={
        <div>
          <Filter name="period" label="Time" all="Last 24 hours" options={spans} />
        </div>
      }
    >
      <div className="flex flex-col gap-2 rounded-lg border p-4">
        <Loaded live={live}>
          {({ counts, starts }) => (
            <>
              <Legend series={outcomes} values={tally(counts)} />
              <Columns
                label="Decisions over time"
                series={outcomes}
                steps={starts.map((at) => ({ at, values: tally(counts.filter((count) => Date.parse(count.at ?? "") === at)) }))}
              />
            </>
          )}
        </Loaded>
      </div>
    </Section>
  );
}
