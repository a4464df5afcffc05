import { Plus } from "lucide-react";
import { useState } from "react";
import { mutate } from "~/api/client";
import { type Enum, graphql, type ResultOf } from "~/api/graphql";
import { Button } from "~/ui/button";
import { FormDialog } from "~/ui/dialog";
import { SelectField, TextField, type Values } from "~/ui/form";
import { toast } from "~/ui/toast";
import { connectors } from "./connectors";
import { ConnectionInputs, entered } from "./inputs";

export const Account = graphql(
  `fragment Account on Account { id name provider resourceType connector precondition settings sendsPerMinute sendsPerHour createdAt }`,
);
export type Account = ResultOf<typeof Account>;

const Create = graphql(`mutation CreateAccount($input: NewAccountInput!) { createAccount(input: $input) { name } }`);
const Update = graphql(
  `mutation UpdateAccount($id: ID!, $input: AccountInput!) { updateAccount(id: $id, input: $input) { name } }`,
);

export const resourceTypes: Record<Enum<"ResourceType">, string> = { ENDPOINT: "Hosts", IDENTITY: "User accounts" };

function connection(values: Values) {
  const connector = values.text("connector");
  const inputs = connectors[connector]?.inputs ?? [];
  return { connector, settings: entered(inputs, values, "settings."), secrets: entered(inputs, values, "secrets.") };
}

function ConnectorFields({ account }: { account?: Account }) {
  const [chosen, setChosen] = useState(account?.connector ?? "http");
  return (
    <>
      <SelectField
        name="connector"
        label="Connector"
        hint={connectors[chosen]?.about}
        value={chosen}
        onChange={({ target }) => setChosen(target.value)}
        options={Object.entries(connectors).map(([value, { label }]) => ({ value, label }))}
      />
      {!account && !connectors[chosen]?.vendor && (
        <div className="grid gap-4 md:grid-cols-2">
          <TextField name="provider" label="Provider" hint="Its name in commands and signals." required />
          <SelectField
            name="resourceType"
            label="Acts on"
            options={Object.entries(resourceTypes).map(([value, label]) => ({ value, label }))}
          />
        </div>
      )}
      <ConnectionInputs key={chosen} inputs={connectors[chosen]?.inputs ?? []} settings={account?.settings} />
    </>
  );
}

export function NewAccount({ onAdded }: { onAdded?: (name: string) => void }) {
  async function create(values: Values) {
    const resourceType = (values.text("resourceType") || undefined) as Enum<"ResourceType"> | undefined;
    const input = { name: values.text("name"), provider: values.text("provider"), resourceType, ...connection(values) };
    const { name } = (await mutate(Create, { input })).createAccount;
    toast(`Added ${name}`);
    if (connectors[input.connector]?.vendor) onAdded?.(name);
  }
  return (
    <FormDialog
      trigger={
        <Button kind="primary" icon={Plus}>
          New account
        </Button>
      }
      title="New provider account"
      about="Its secrets are encrypted, and can never be read back."
      submit="Add account"
      onSubmit={create}
    >
      <TextField name="name" label="Name" hint="Bundles know it by this name." required />
      <ConnectorFields />
    </FormDialog>
  );
}

export function EditAccount({ account }: { account: Account }) {
  const save = (values: Values) =>
    mutate(Update, { id: account.id, input: connection(values) }).then(() => toast(`Saved ${account.name}`));
  return (
    <FormDialog
      trigger={<Button aria-label={`Edit ${account.name}`}>Edit</Button>}
      title={`Edit ${account.name}`}
      about="Enter its secrets again, so that old ones are never sent to a new address."
      submit="Save"
      onSubmit={save}
    >
      <ConnectorFields account={account} />
    </FormDialog>
  );
}

export function EditSendRate({ account }: { account: Account }) {
  const bounds = [
    { name: "sendsPerMinute", label: "In any minute" },
    { name: "sendsPerHour", label: "In any hour" },
  ] as const;
  const save = (values: Values) =>
    mutate(Update, { id: account.id, input: Object.fromEntries(bounds.map(({ name }) => [name, Number(values.text(name))])) });
  return (
    <FormDialog
      trigger={<Button>Set send rate</Button>}
      title={`Send rate of ${account.name}`}
      about="Past it, approved requests wait their turn and new ones are told to come back. 0 is no bound."
      submit="Save"
      onSubmit={save}
    >
      <div className="grid grid-cols-2 gap-4">
        {bounds.map((bound) => (
          <TextField key={bound.name} {...bound} type="number" min={0} defaultValue={account[bound.name]} required />
        ))}
      </div>
    </FormDialog>
  );
}
