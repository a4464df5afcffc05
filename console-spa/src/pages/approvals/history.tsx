import { graphql } from "~/api/graphql";
import { nodes, useLive } from "~/api/live";
import { Summary } from "~/execution/fragments";
import { RowLink } from "~/execution/links";
import { StateBadge } from "~/execution/state";
import { type Column, List } from "~/ui/list";
import { Section } from "~/ui/page";
import { Time } from "~/ui/time";

const Recent = graphql(
  `
  query Recent($target: String!) {
    executions(filter: { search: $target }, first: 6) { edges { node { ...Summary } } }
  }
`,
  [Summary],
);

const columns: Column<Summary>[] = [
  {
    header: "Action",
    place: "main",
    cell: (e) => <RowLink to={e.ref}>{e.actionType.label}</RowLink>,
  },
  { header: "Agent", cell: (e) => e.agent.name },
  { header: "When", cell: (e) => <Time at={e.createdAt} /> },
  { header: "State", place: "end", cell: (e) => <StateBadge execution={e} /> },
];

export function History({ execution: { id, target } }: { execution: Summary }) {
  const { data, error } = useLive(Recent, { target });
  // A search also finds references, which agents choose.
  const others = data && nodes(data.executions).filter((e) => e.id !== id && e.target === target);
  return (
    <Section title="Recently on this target">
      <List
        label="Recent requests"
        list={{ data: others, error }}
        columns={columns}
        empty={<p className="text-muted">No other request has named it.</p>}
      />
    </Section>
  );
}
