import { Plus } from "lucide-react";
import { mutate } from "~/api/client";
import { graphql, type ResultOf } from "~/api/graphql";
import { useLiveList } from "~/api/live";
import { Button } from "~/ui/button";
import { CopyId } from "~/ui/copy";
import { Confirm, FormDialog } from "~/ui/dialog";
import { Choices, TextArea, TextField, type Values } from "~/ui/form";
import { type Column, List } from "~/ui/list";
import { Empty, Section } from "~/ui/page";
import { Time } from "~/ui/time";

const KeyList = graphql(`
  query SigningKeys($filter: SigningKeyFilter!, $after: String) {
    list: signingKeys(filter: $filter, after: $after) {
      edges { node { id keyId algorithm mayRefund createdAt } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);
const Register = graphql(`mutation RegisterKey($input: NewSigningKeyInput!) { registerSigningKey(input: $input) { id } }`);
const Retire = graphql(`mutation RetireKey($id: ID!) { retireSigningKey(id: $id) { id } }`);

const columns: Column<ResultOf<typeof KeyList>["list"]["edges"][number]["node"]>[] = [
  { header: "Key id", place: "main", cell: (key) => <CopyId value={key.keyId} what="key id" /> },
  { header: "Algorithm", cell: (key) => key.algorithm },
  { header: "Trust", cell: (key) => (key.mayRefund ? "May refund" : "Never refunds") },
  { header: "Added", place: "wide", cell: (key) => <Time at={key.createdAt} /> },
  {
    header: "Actions",
    place: "end",
    cell: ({ id, keyId }) => (
      <Confirm
        trigger={
          <Button kind="quiet" className="-mr-2">
            Retire
          </Button>
        }
        verb="Retire"
        object={`the key ${keyId}`}
        about="Its signatures are no longer evidence. What it has already settled stands."
        onSubmit={() => mutate(Retire, { id })}
      />
    ),
  },
];

const refunding = {
  value: "yes",
  label: "Believe it when it signs that nothing happened",
  hint: "The agent could then act, deny it, and never fill a limit.",
};

/** An agent's keys or, with no agent, the administrator's own. */
export function SigningKeys({ agent }: { agent?: string }) {
  const list = useLiveList(KeyList, { filter: agent ? { agent } : { mine: true } });
  const register = (values: Values) =>
    mutate(Register, {
      input: {
        agent,
        publicKey: values.text("publicKey"),
        keyId: values.text("keyId"),
        mayRefund: values.checked("mayRefund").length > 0,
      },
    });
  const add = (
    <FormDialog
      trigger={<Button icon={Plus}>Add key</Button>}
      title={`Add a signing key for ${agent ?? "yourself"}`}
      submit="Add key"
      onSubmit={register}
    >
      <TextArea
        name="publicKey"
        label="Public key"
        hint="P-256 or Ed25519, as PEM, a JWK or hex. Never paste the private key."
        rows={5}
        spellCheck={false}
        required
      />
      <TextField name="keyId" label="Key id" hint="Optional. The name that its signatures carry." />
      {agent && <Choices name="mayRefund" label="Refunds" options={[refunding]} chosen={[]} />}
    </FormDialog>
  );
  const without = agent
    ? "Without one, its Gate reports are only its word."
    : "Add one to settle an execution by a statement that you sign.";
  return (
    <Section title="Signing keys" actions={add}>
      <List label="Signing keys" list={list} columns={columns} empty={<Empty title="No signing keys">{without}</Empty>} />
    </Section>
  );
}
