import type { ReactNode } from "react";
import { graphql, type ResultOf } from "~/api/graphql";
import { useLiveList } from "~/api/live";
import { RowLink } from "~/execution/links";
import { type Column, List } from "~/ui/list";
import { Badge } from "~/ui/state";
import { Time } from "~/ui/time";

const Ledger = graphql(`
  query Ledger($filter: ChargeFilter!, $after: String) {
    list: impactLedger(filter: $filter, after: $after) {
      edges { node { id: ref state action target agent createdAt stopsCountingAt } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);
type Charge = ResultOf<typeof Ledger>["list"]["edges"][number]["node"];

function Counts({ charge: { state, stopsCountingAt } }: { charge: Charge }) {
  if (state === "UNRESOLVED") return <Badge tone="busy">Until settled</Badge>;
  if (state === "NONEXECUTION") return <Badge tone="neutral">Refunded</Badge>;
  if (!stopsCountingAt) return <Badge tone="good">Confirmed</Badge>;
  return (
    <span className="text-muted">
      Ends <Time at={stopsCountingAt} />
    </span>
  );
}

const columns: Column<Charge>[] = [
  {
    header: "Target",
    place: "main",
    cell: ({ id, target }) => <RowLink to={id}>{target}</RowLink>,
  },
  { header: "Action", cell: (charge) => charge.action },
  { header: "Agent", cell: (charge) => charge.agent },
  { header: "Charged", cell: (charge) => <Time at={charge.createdAt} /> },
  { header: "Counts", place: "end", cell: (charge) => <Counts charge={charge} /> },
];

type Props = { label: string; filter: ReturnType<typeof graphql.scalar<"ChargeFilter">>; empty: ReactNode };

export function Charges({ filter, ...list }: Props) {
  return <List list={useLiveList(Ledger, { filter })} columns={columns} {...list} />;
}
