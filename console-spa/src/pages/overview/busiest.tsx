import { Link } from "@tanstack/react-router";
import { OctagonPause } from "lucide-react";
import { StopButton, useStopped } from "~/shell/stops";
import { Bar, sum } from "~/ui/chart";
import { type Column, List } from "~/ui/list";
import { Empty, Section } from "~/ui/page";
import { Badge } from "~/ui/state";
import type { Params } from "~/url";
import { plural } from "~/words";
import { lastHour, outcomes, tally, useCounts } from "./outcomes";

const shown = 8;

/** Who is asking the most, with a way to stop each and to see what it touched. */
export function BusiestAgents() {
  const { data, error } = useCounts("AGENT", lastHour);
  const stopped = useStopped();
  const agents =
    data &&
    [...new Set(data.counts.map(({ agent }) => agent ?? ""))]
      .map((id) => ({ id, values: tally(data.counts.filter(({ agent }) => agent === id)) }))
      .toSorted((a, b) => sum(b.values) - sum(a.values) || a.id.localeCompare(b.id));
  const most = sum(agents?.[0]?.values ?? []);
  const columns: Column<{ id: string; values: number[] }>[] = [
    {
      header: "Agent",
      place: "main",
      cell: ({ id }) => (
        <>
          <Link to="/overview" search={(old: Params) => ({ ...old, agent: id })} resetScroll={false} className="row-link mr-2">
            {id}
          </Link>
          {stopped({ scope: "AGENT", subject: id }) && (
            <Badge tone="bad" icon={OctagonPause}>
              Stopped
            </Badge>
          )}
        </>
      ),
    },
    {
      header: "Share",
      place: "wide",
      cell: ({ values }) => (
        <div className="w-24 lg:w-56">
          <Bar series={outcomes} values={values} of={most} />
        </div>
      ),
    },
    { header: "Asked", cell: ({ values }) => <span className="text-ink tabular-nums">{plural(sum(values), "request")}</span> },
    {
      header: "Outcomes",
      cell: ({ values }) =>
        outcomes.flatMap(({ label }, i) => (values[i] ? `${values[i].toLocaleString()} ${label.toLowerCase()}` : [])).join(", "),
    },
    { header: "Actions", place: "end", cell: ({ id }) => id !== "undo" && <StopButton scope="AGENT" subject={id} /> },
  ];
  return (
    <Section title="Busiest agents" about="In the last hour. Open one to see what it touched.">
      <List
        label="Busiest agents"
        list={{ data: agents?.slice(0, shown), error }}
        columns={columns}
        empty={<Empty title="No agent has asked for anything in the last hour" />}
      />
    </Section>
  );
}
