import { Link } from "@tanstack/react-router";
import { type Enum, graphql } from "~/api/graphql";
import { useLiveList } from "~/api/live";
import { DownloadCsv } from "~/execution/csv";
import { Summary } from "~/execution/fragments";
import { RemedyLink } from "~/execution/remedy";
import { StateBadge, sentence } from "~/execution/state";
import { StopButton } from "~/shell/stops";
import { buttonStyle } from "~/ui/button";
import { Drawer } from "~/ui/dialog";
import { useSince } from "~/ui/filters";
import { type Column, List } from "~/ui/list";
import { Empty } from "~/ui/page";
import { Time } from "~/ui/time";

const Touched = graphql(
  `
  query Touched($filter: ExecutionFilter!, $after: String) {
    list: executions(filter: $filter, after: $after) { edges { node { ...Summary } } pageInfo { hasNextPage endCursor } }
  }
`,
  [Summary],
);

const mayHaveActed: Enum<"ExecutionState">[] = ["EXECUTED", "DISPATCH_COMMITTED", "INDETERMINATE", "FAILED_EFFECT_UNKNOWN"];

const columns: Column<Summary>[] = [
  {
    header: "Request",
    place: "main",
    cell: (e) => (
      <Link to="/activity" search={{ agent: e.agent.name, open: e.ref }} className="row-link">
        {sentence(e)}
      </Link>
    ),
  },
  { header: "When", cell: (e) => <Time at={e.createdAt} /> },
  { header: "State", place: "end", cell: (e) => <StateBadge execution={e} /> },
];

export function TouchedDrawer({ agent, onClose }: { agent: string; onClose: () => void }) {
  const filter = { agent, states: mayHaveActed, since: useSince("24h") };
  return (
    <Drawer
      title={`What the agent ${agent} touched`}
      about="All that took effect in the last 24 hours, or may have."
      onClose={onClose}
    >
      <div className="flex flex-wrap gap-2">
        <StopButton scope="AGENT" subject={agent} label="Stop this agent" />
        <RemedyLink kind="undo" filters={{ agent, period: "1h" }}>
          Undo its work
        </RemedyLink>
        <Link to="/activity" search={{ agent }} className={buttonStyle()}>
          All its requests
        </Link>
        <DownloadCsv filter={filter} />
      </div>
      <div>
        <List
          label="Targets touched"
          list={useLiveList(Touched, { filter })}
          columns={columns}
          empty={<Empty title="None of its requests took effect" />}
        />
      </div>
    </Drawer>
  );
}
