import { Link } from "@tanstack/react-router";
import { Activity, SearchX } from "lucide-react";
import { graphql } from "~/api/graphql";
import { useLiveList } from "~/api/live";
import { DownloadCsv } from "~/execution/csv";
import { Summary } from "~/execution/fragments";
import { RemedyLink } from "~/execution/remedy";
import { StateBadge, sentence } from "~/execution/state";
import { Remedies } from "~/pages/remedies/list";
import { useShell } from "~/shell/viewer";
import { buttonStyle } from "~/ui/button";
import { type Column, List } from "~/ui/list";
import { Empty, Page } from "~/ui/page";
import { Notice } from "~/ui/state";
import { useTabs } from "~/ui/tabs";
import { Time } from "~/ui/time";
import { type Params, useUrlParams } from "~/url";
import { plural } from "~/words";
import { ExecutionDrawer } from "./drawer";
import { Filters, useFilter } from "./filters";
import { Refusals } from "./refusals";

const Executions = graphql(
  `
  query Executions($filter: ExecutionFilter!, $after: String) {
    list: executions(filter: $filter, after: $after) {
      edges { node { ...Summary } }
      pageInfo { hasNextPage endCursor }
    }
  }
`,
  [Summary],
);

const columns: Column<Summary>[] = [
  { header: "Id", cell: (e) => <span className="whitespace-nowrap">{e.ref}</span> },
  {
    header: "Request",
    place: "main",
    cell: (e) => (
      <Link to="/activity" search={(old: Params) => ({ ...old, open: e.ref })} resetScroll={false} className="row-link">
        {sentence(e)}
      </Link>
    ),
  },
  { header: "Agent", cell: (e) => e.agent.name },
  { header: "Reference", place: "wide", cell: (e) => <span className="line-clamp-1 max-w-56">{e.reference}</span> },
  { header: "When", cell: (e) => <Time at={e.createdAt} /> },
  { header: "State", place: "end", cell: (e) => <StateBadge execution={e} /> },
];

export default function ActivityPage() {
  const [params] = useUrlParams();
  const [tab, tabs] = useTabs([
    { id: "decided", label: "Decided", Body: Decided },
    ...(useShell().can("ADMIN", "ANALYST") ? [{ id: "refused", label: "Refused", Body: Refusals }] : []),
    { id: "remedies", label: "Resubmitted and undone", Body: Remedies },
  ]);
  const { filter } = useFilter();
  return (
    <Page
      title="Activity"
      about="What agents asked for, and what came of it."
      actions={
        tab.id === "decided" && (
          <>
            <RemedyLink kind="resubmit" filters={params} />
            {params.agent && <RemedyLink kind="undo" filters={{ period: "1h", ...params }} />}
            <DownloadCsv filter={filter} />
          </>
        )
      }
    >
      {tabs}
      <tab.Body />
    </Page>
  );
}

function Decided() {
  const [params, setParams] = useUrlParams();
  const { filter, filtered } = useFilter();
  const list = useLiveList(Executions, { filter });
  const { attention } = useShell().waiting;
  const empty = filtered ? (
    <Empty icon={SearchX} title="Nothing matches">
      A search needs a whole name or reference, or a host's first label.{" "}
      <Link to="/activity" className="link">
        Clear the filters
      </Link>
    </Empty>
  ) : (
    <Empty icon={Activity} title="No agent has asked for anything yet">
      Each request appears here as it is decided. A new agent's token comes with a line to try.
    </Empty>
  );
  return (
    <>
      {attention > 0 && !filter.needsAttention && (
        <Notice
          tone="warn"
          action={
            <Link to="/activity" search={{ state: "attention" }} className={`${buttonStyle()} text-ink`}>
              Show
            </Link>
          }
        >
          {plural(attention, "execution")} {attention === 1 ? "needs" : "need"} a person.
        </Notice>
      )}
      <div className="flex flex-col gap-3">
        <Filters />
        <List label="Executions" list={list} columns={columns} empty={empty} />
      </div>
      {params.open && <ExecutionDrawer id={params.open} onClose={() => setParams({ open: undefined })} />}
    </>
  );
}
