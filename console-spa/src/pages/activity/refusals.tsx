import { ShieldCheck } from "lucide-react";
import { graphql, type ResultOf } from "~/api/graphql";
import { useLiveList } from "~/api/live";
import { type Column, List } from "~/ui/list";
import { Empty } from "~/ui/page";
import { Badge } from "~/ui/state";
import { Time } from "~/ui/time";
import { capitalize, humanize } from "~/words";

const Refused = graphql(`
  query Refusals($after: String) {
    list: refusals(after: $after) {
      edges { node { id: seq at reason detail operation target reference agent { name } candidates { account name providerId } } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const columns: Column<ResultOf<typeof Refused>["list"]["edges"][number]["node"]>[] = [
  {
    header: "Request, in the agent's words",
    place: "main",
    cell: ({ operation, target, detail, candidates }) => (
      <>
        <p className="font-medium">
          {operation} {target}
        </p>
        <p className="text-muted text-xs">{capitalize(detail)}</p>
        {candidates.map(({ account, name, providerId }) => (
          <p key={`${account}/${providerId}`} className="text-muted text-xs">
            It could be {name} ({providerId} in {account})
          </p>
        ))}
      </>
    ),
  },
  { header: "Agent", cell: (r) => r.agent.name },
  { header: "Reference", place: "wide", cell: (r) => <span className="line-clamp-1 max-w-56">{r.reference}</span> },
  { header: "When", cell: (r) => <Time at={r.at} /> },
  { header: "Reason", cell: (r) => <Badge tone="neutral">{humanize(r.reason)}</Badge> },
];

export function Refusals() {
  return (
    <List
      label="Refusals"
      list={useLiveList(Refused, {})}
      columns={columns}
      empty={
        <Empty icon={ShieldCheck} title="Nothing has been refused">
          A request appears here if it names an unknown operation or target, or lacks a fact, so that no rule could decide it.
        </Empty>
      }
    />
  );
}
