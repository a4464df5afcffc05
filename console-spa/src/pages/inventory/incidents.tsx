import { Plus, Siren } from "lucide-react";
import { useState } from "react";
import { mutate } from "~/api/client";
import { graphql, type ResultOf } from "~/api/graphql";
import { useLiveList } from "~/api/live";
import { useShell } from "~/shell/viewer";
import { Button } from "~/ui/button";
import { FormDialog } from "~/ui/dialog";
import { SelectField, TextArea, TextField, type Values } from "~/ui/form";
import { type Column, List } from "~/ui/list";
import { Empty, Section } from "~/ui/page";
import { Badge, Notice } from "~/ui/state";
import { Time } from "~/ui/time";
import { humanize, plural } from "~/words";

const All = graphql(`
  query Incidents($after: String) {
    list: incidents(after: $after) {
      edges { node { id status severity source covered observedAt freshUntil } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);
const Put = graphql(`mutation PutIncident($input: IncidentInput!) { putIncident(input: $input) { covered unmatched } }`);

const named = (...values: string[]) => values.map((value) => ({ value, label: humanize(value) }));

export const severities = named("informational", "low", "medium", "high", "critical");

const columns: Column<ResultOf<typeof All>["list"]["edges"][number]["node"]>[] = [
  { header: "Incident", place: "main", cell: ({ id }) => <span className="font-medium">{id}</span> },
  { header: "Severity", cell: ({ severity }) => humanize(severity) },
  { header: "Covers", cell: ({ covered }) => plural(covered, "resource") },
  { header: "Source", place: "wide", cell: ({ source }) => source },
  { header: "Sent", cell: ({ observedAt }) => <Time at={observedAt} /> },
  { header: "Goes stale", place: "wide", cell: ({ freshUntil }) => (freshUntil ? <Time at={freshUntil} /> : "Never") },
  {
    header: "Status",
    place: "end",
    cell: ({ status }) => <Badge tone={status === "open" ? "busy" : "neutral"}>{humanize(status)}</Badge>,
  },
];

export function Incidents() {
  const [last, setLast] = useState<{ id: string; covered: number; unmatched: string[] }>();
  async function put(values: Values) {
    const id = values.text("id");
    const names = values
      .text("targets")
      .split(/[\s,;]+/)
      .filter(Boolean);
    const targets = names.map((value) => ({ kind: value.includes("@") ? ("USERNAME" as const) : ("HOSTNAME" as const), value }));
    const { putIncident } = await mutate(Put, {
      input: { id, status: values.text("status"), severity: values.text("severity"), targets },
    });
    setLast({ id, ...putIncident });
  }
  const record = (
    <FormDialog
      trigger={<Button icon={Plus}>Record an incident</Button>}
      title="Record an incident"
      about="It replaces any incident with the same id, whole."
      submit="Record"
      onSubmit={put}
    >
      <TextField name="id" label="Id" hint="As agents will give it, such as INC-1001." required />
      <div className="grid grid-cols-2 gap-4">
        <SelectField name="status" label="Status" options={named("open", "closed")} />
        <SelectField name="severity" label="Severity" options={[{ value: "", label: "Unknown" }, ...severities]} />
      </div>
      <TextArea name="targets" label="Targets" hint="Hostnames and mail addresses, on separate lines or with commas." required />
    </FormDialog>
  );
  return (
    <Section
      title="Trusted incidents"
      about="An agent's incident id counts only if it is here and covers the target."
      actions={useShell().can("ADMIN") && record}
    >
      {last && (
        <Notice
          tone={last.unmatched.length > 0 ? "warn" : "good"}
          title={`${last.id} covers ${plural(last.covered, "resource")}`}
        >
          {last.unmatched.length > 0 && `These fit no resource, or several, and are not covered: ${last.unmatched.join(", ")}`}
        </Notice>
      )}
      <List
        label="Incidents"
        list={useLiveList(All, {})}
        columns={columns}
        empty={
          <Empty icon={Siren} title="No incidents yet">
            Record one here, or register a source in Signals so that your case system sends them.
          </Empty>
        }
      />
    </Section>
  );
}
