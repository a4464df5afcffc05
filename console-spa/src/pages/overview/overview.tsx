import { lazy, Suspense, useState } from "react";
import { graphql, type ResultOf } from "~/api/graphql";
import { nodes, useLive } from "~/api/live";
import { Gauge, NoLimits } from "~/pages/impact/gauge";
import { keyOf, Usage } from "~/pages/impact/usage";
import { StopSwitch } from "~/shell/stops";
import { useShell } from "~/shell/viewer";
import { Loaded, Loading, Page, Section } from "~/ui/page";
import { Tile } from "~/ui/tile";
import { useUrlParams } from "~/url";
import { BusiestAgents } from "./busiest";
import { Decisions } from "./decisions";
import { FailingChannels } from "./failing-channels";
import { TouchedDrawer } from "./touched";

const Checklist = lazy(() => import("./checklist"));

const Overview = graphql(
  `
  query Overview {
    asked: executions(first: 1) { edges { node { id } } }
    executed: executions(filter: { states: [EXECUTED] }, first: 1) { edges { node { ref } } }
    sources(first: 200) { edges { node { name stale } } }
    channels { edges { node { name failing } } }
    limits { ...Usage }
  }
`,
  [Usage],
);

const gauges = 4;
const fullness = ({ used, max }: Usage) => (max ? used / max : 0);

export default function OverviewPage() {
  const live = useLive(Overview, {});
  const [params, setParams] = useUrlParams();
  return (
    <Page
      title="Overview"
      about="What needs a person, and what agents are doing."
      // On a wider screen the sidebar has the switch.
      actions={
        <div className="md:hidden">
          <StopSwitch />
        </div>
      }
    >
      <Loaded live={live}>{(data) => <Body {...data} />}</Loaded>
      {params.agent && <TouchedDrawer agent={params.agent} onClose={() => setParams({ agent: undefined })} />}
    </Page>
  );
}

function Body({ asked, executed, sources, channels, limits }: ResultOf<typeof Overview>) {
  const { waiting } = useShell();
  const first = nodes(executed)[0]?.ref;
  // The checklist stays for the visit in which it is finished.
  const [newTenant] = useState(!first);
  const stale = nodes(sources).flatMap(({ name, stale }) => (stale ? name : []));
  return (
    <>
      <FailingChannels channels={nodes(channels)} />
      <Suspense fallback={<Loading />}>{newTenant && <Checklist executed={first} />}</Suspense>
      {asked.edges.length > 0 && (
        <>
          <div className="grid grid-cols-3 gap-2 md:gap-4">
            <Tile to="/approvals" label="Held" count={waiting.approvals}>
              {waiting.approvals ? "Waiting for an approver" : "Nothing waits for an approver"}
            </Tile>
            <Tile to="/activity" search={{ state: "attention" }} label="Unsettled" count={waiting.attention}>
              {waiting.attention ? "An administrator must say what happened" : "No outcome is in doubt"}
            </Tile>
            <Tile to="/signals" label="Stale sources" count={stale.length}>
              {stale.join(", ") || "No source has fallen behind"}
            </Tile>
          </div>
          <BusiestAgents />
          <div className="grid gap-x-4 gap-y-6 lg:grid-cols-[3fr_2fr] [&_h2]:leading-8">
            <Decisions />
            <Section title="Fullest limits">
              {limits.length === 0 && <NoLimits />}
              <div className="divide-y overflow-hidden rounded-lg border empty:hidden">
                {limits
                  .toSorted((a, b) => fullness(b) - fullness(a))
                  .slice(0, gauges)
                  .map((usage) => (
                    <div key={keyOf(usage)} className="relative p-4 hover:bg-canvas">
                      <Gauge usage={usage} />
                    </div>
                  ))}
              </div>
            </Section>
          </div>
        </>
      )}
    </>
  );
}
