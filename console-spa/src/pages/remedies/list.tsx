import { Link } from "@tanstack/react-router";
import { Undo2 } from "lucide-react";
import { graphql } from "~/api/graphql";
import { useLiveList } from "~/api/live";
import { type Column, List } from "~/ui/list";
import { Empty } from "~/ui/page";
import { Time } from "~/ui/time";
import { Remedy, RemedyBadge, titleOf } from "./remedy";

const All = graphql(
  `
  query Remedies($after: String) {
    list: remedies(first: 20, after: $after) { edges { node { ...Remedy } } pageInfo { hasNextPage endCursor } }
  }
`,
  [Remedy],
);

const columns: Column<Remedy>[] = [
  {
    header: "Request",
    place: "main",
    cell: (r) => (
      <Link to="/remedies/$id" params={{ id: r.id }} className="row-link">
        {titleOf(r)}
      </Link>
    ),
  },
  { header: "By", cell: (r) => r.by },
  { header: "Reason", place: "wide", cell: (r) => <span className="line-clamp-1 max-w-72">{r.reason}</span> },
  { header: "When", cell: (r) => <Time at={r.createdAt} /> },
  { header: "State", place: "end", cell: (r) => <RemedyBadge remedy={r} /> },
];

export function Remedies() {
  const empty = (
    <Empty icon={Undo2} title="Nothing has been resubmitted or undone">
      Filter the decided requests, and choose Resubmit. Choose an agent there to be offered Undo.
    </Empty>
  );
  return <List label="Resubmissions and undos" list={useLiveList(All, {})} columns={columns} empty={empty} />;
}
