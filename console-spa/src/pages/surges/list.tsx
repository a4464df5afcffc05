import { Link } from "@tanstack/react-router";
import { graphql, type ResultOf } from "~/api/graphql";
import { useLiveList } from "~/api/live";
import { type Column, List } from "~/ui/list";
import { Empty, Section } from "~/ui/page";
import { Time } from "~/ui/time";
import { duration } from "~/words";
import { SurgeBadge, surgeSentence } from "./state";

const Surges = graphql(`
  query Surges($after: String) {
    list: surges(first: 10, after: $after) {
      edges { node { id state limit usualMax max seconds proposedBy proposedAt confirmedBy } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const columns: Column<ResultOf<typeof Surges>["list"]["edges"][number]["node"]>[] = [
  {
    header: "Surge",
    place: "main",
    cell: (s) => (
      <Link to="/surges/$id" params={{ id: s.id }} className="row-link">
        {surgeSentence(s)} for {duration(s.seconds)}
      </Link>
    ),
  },
  { header: "Proposed by", cell: (s) => s.proposedBy },
  { header: "Confirmed by", place: "wide", cell: (s) => s.confirmedBy },
  { header: "When", cell: (s) => <Time at={s.proposedAt} /> },
  { header: "State", place: "end", cell: (s) => <SurgeBadge state={s.state} /> },
];

export function SurgeList() {
  return (
    <Section title="Surges" about="Two people can raise one limit for up to a day.">
      <List
        label="Surges"
        list={useLiveList(Surges, {})}
        columns={columns}
        empty={<Empty title="No limit has been raised">When an outbreak needs more, open a limit and propose a surge.</Empty>}
      />
    </Section>
  );
}
