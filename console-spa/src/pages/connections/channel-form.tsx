import { Plus } from "lucide-react";
import { useState } from "react";
import { mutate } from "~/api/client";
import { type Enum, graphql, type ResultOf } from "~/api/graphql";
import { useSpaceOptions } from "~/shell/viewer";
import { Button } from "~/ui/button";
import { FormDialog } from "~/ui/dialog";
import { Choices, SelectField, TextField, type Values } from "~/ui/form";
import { toast } from "~/ui/toast";
import { ConnectionInputs, entered } from "./inputs";
import { notifiers, topics } from "./notifiers";

export const Channel = graphql(
  `fragment Channel on Channel { id name kind settings topics spaces approverGroups addresses mailApprovers failing }`,
);
export type Channel = ResultOf<typeof Channel>;

const Create = graphql(`
  mutation CreateChannel($name: String!, $kind: String!, $input: ChannelInput!) {
    createChannel(name: $name, kind: $kind, input: $input) { name }
  }
`);
const Update = graphql(
  `mutation UpdateChannel($id: ID!, $input: ChannelInput!) { updateChannel(id: $id, input: $input) { name } }`,
);

const newSigningSecret = () => `whsec_${btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(32))))}`;

function connection(kind: string, values: Values, channel?: Channel) {
  const inputs = notifiers[kind]?.inputs ?? [];
  // The form has no field for tls, which only the API and the command line set.
  const tls = channel?.settings.tls ? { tls: channel.settings.tls } : {};
  const signing = kind === "webhook" ? { signing_secret: values.text("secrets.signing_secret") } : {};
  return {
    settings: { ...tls, ...entered(inputs, values, "settings.") },
    secrets: { ...signing, ...entered(inputs, values, "secrets.") },
  };
}

function ConnectionFields({ kind, channel }: { kind: string; channel?: Channel }) {
  const [signingSecret] = useState(newSigningSecret);
  return (
    <>
      <ConnectionInputs inputs={notifiers[kind]?.inputs ?? []} settings={channel?.settings} />
      {kind === "webhook" && (
        <TextField
          name="secrets.signing_secret"
          label="Signing secret"
          hint="Copy it to the receiver now, or paste the receiver's own. It is not shown again."
          defaultValue={signingSecret}
          required
        />
      )}
    </>
  );
}

const routing = (values: Values) => ({
  topics: values.checked<Enum<"Topic">>("topics"),
  spaces: values.checked("spaces"),
  approverGroups: values.list("approverGroups"),
  addresses: values.list("addresses"),
  mailApprovers: values.checked("mailApprovers").length > 0,
});

function RoutingFields({ kind, channel }: { kind: string; channel?: Channel }) {
  const spaces = useSpaceOptions();
  const options = Object.entries(topics).map(([value, topic]) => ({ value, ...topic }));
  const usual = options.filter(({ urgent }) => urgent || kind !== "pagerduty").map(({ value }) => value);
  return (
    <>
      {kind === "email" && (
        <>
          <Choices
            name="mailApprovers"
            label="Recipients"
            options={[{ value: "yes", label: "The approvers who may decide", hint: "They get only what waits for them." }]}
            chosen={channel?.mailApprovers === false ? [] : ["yes"]}
          />
          <TextField
            name="addresses"
            label="Addresses"
            hint="Separated by commas. They get every notice."
            defaultValue={channel?.addresses.join(", ")}
          />
        </>
      )}
      <div className="*:grid *:grid-cols-2">
        <Choices name="topics" label="Topics" options={options} chosen={channel?.topics ?? usual} />
      </div>
      {spaces.length > 1 && (
        <Choices name="spaces" label="Only these spaces" hint="None means all." options={spaces} chosen={channel?.spaces ?? []} />
      )}
      <TextField
        name="approverGroups"
        label="Only these approver groups"
        hint="Separated by commas. Empty means every held request."
        defaultValue={channel?.approverGroups.join(", ")}
      />
    </>
  );
}

function NewFields() {
  const [kind, setKind] = useState("slack");
  return (
    <>
      <TextField name="name" label="Name" required />
      <SelectField
        name="kind"
        label="Kind"
        hint={notifiers[kind]?.about}
        value={kind}
        onChange={({ target }) => setKind(target.value)}
        options={Object.entries(notifiers).map(([value, { label }]) => ({ value, label }))}
      />
      <div key={kind} className="contents">
        <ConnectionFields kind={kind} />
        <RoutingFields kind={kind} />
      </div>
    </>
  );
}

export function NewChannel({ onAdded }: { onAdded: (name: string) => void }) {
  async function create(values: Values) {
    const [name, kind] = [values.text("name"), values.text("kind")];
    await mutate(Create, { name, kind, input: { ...connection(kind, values), ...routing(values) } });
    toast(`Added ${name}`);
    onAdded(name);
  }
  return (
    <FormDialog
      trigger={<Button icon={Plus}>New channel</Button>}
      title="New channel"
      about="Its secrets are encrypted, and can never be read back."
      submit="Add channel"
      onSubmit={create}
    >
      <NewFields />
    </FormDialog>
  );
}

export function EditChannel({ channel }: { channel: Channel }) {
  const { id, name, kind } = channel;
  const saved = () => toast(`Saved ${name}`);
  return (
    <>
      <FormDialog
        trigger={<Button>Edit routing</Button>}
        title={`What ${name} is told`}
        submit="Save"
        onSubmit={(values) => mutate(Update, { id, input: routing(values) }).then(saved)}
      >
        <RoutingFields kind={kind} channel={channel} />
      </FormDialog>
      <FormDialog
        trigger={<Button>Edit connection</Button>}
        title={`How ${name} is reached`}
        about="Enter its secrets again, so that old ones are never sent to a new address."
        submit="Save"
        onSubmit={(values) => mutate(Update, { id, input: connection(kind, values, channel) }).then(saved)}
      >
        <ConnectionFields kind={kind} channel={channel} />
      </FormDialog>
    </>
  );
}
