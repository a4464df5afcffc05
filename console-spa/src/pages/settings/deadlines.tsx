import { mutate } from "~/api/client";
import { graphql } from "~/api/graphql";
import { useLive } from "~/api/live";
import { useShell } from "~/shell/viewer";
import { Form, Submit, TextField, type Values } from "~/ui/form";
import { Loaded, Section } from "~/ui/page";
import { toast } from "~/ui/toast";

const Current = graphql(
  `query Deadlines { tenant { approvalSeconds sendSeconds actSeconds reportSeconds maxPendingApprovals maxOpenGrants } }`,
);
const Update = graphql(`mutation UpdateSettings($input: SettingsInput!) { updateSettings(input: $input) { id } }`);

const fields = [
  { name: "approvalSeconds", label: "Seconds to approve", hint: "How long a held request waits for people.", max: 86_400 },
  { name: "sendSeconds", label: "Seconds to send", hint: "How long the gateway waits for a provider.", max: 30 },
  { name: "actSeconds", label: "Seconds to act", hint: "How long a Gate agent has to use a grant.", max: 86_400 },
  { name: "reportSeconds", label: "Seconds to report", hint: "How long it has to report, from the grant.", max: 604_800 },
  { name: "maxPendingApprovals", label: "Held requests per agent", hint: "The most that may wait at once.", max: 100_000 },
  { name: "maxOpenGrants", label: "Open grants per agent", hint: "The most that may be unreported at once.", max: 100_000 },
] as const;

async function save(values: Values) {
  await mutate(Update, { input: Object.fromEntries(fields.map(({ name }) => [name, values.number(name)])) });
  toast("Saved the deadlines");
}

export function Deadlines() {
  const admin = useShell().can("ADMIN");
  return (
    <Section title="Deadlines and caps" about="A change applies to the requests that come after it.">
      <Loaded live={useLive(Current, {})}>
        {({ tenant }) => (
          <div className="max-w-2xl rounded-lg border p-4">
            <Form onSubmit={save} footer={admin && <Submit>Save</Submit>}>
              <div className="grid gap-4 md:grid-cols-2">
                {fields.map((field) => (
                  <TextField
                    key={field.name}
                    {...field}
                    type="number"
                    min={1}
                    required
                    readOnly={!admin}
                    defaultValue={tenant[field.name]}
                  />
                ))}
              </div>
            </Form>
          </div>
        )}
      </Loaded>
    </Section>
  );
}
