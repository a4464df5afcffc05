import type { ReactElement } from "react";
import { query } from "~/api/client";
import { type Enum, graphql } from "~/api/graphql";
import type { Holding } from "~/pages/inventory/accounts";
import { Button } from "~/ui/button";
import { FormDialog } from "~/ui/dialog";
import { asOptions, SelectField, type Values } from "~/ui/form";
import { activate, type Files, store } from "./bundle";

const Starter = graphql(`
  query Starter($endpoints: String!, $identities: String!) {
    starterBundle(endpoints: $endpoints, identities: $identities) { name content }
  }
`);

const parts: { name: string; label: string; type: Enum<"ResourceType">; hint: string }[] = [
  {
    name: "endpoints",
    label: "Hosts in",
    type: "ENDPOINT",
    hint: "Workstations are isolated unattended, and domain controllers never. Any other host, and any release, needs a person.",
  },
  {
    name: "identities",
    label: "User accounts in",
    type: "IDENTITY",
    hint: "Standard accounts are disabled unattended, and tier 0 never. Any other account, and any enabling, needs a person.",
  },
];

type Props = { accounts: Holding[]; trigger: ReactElement; submit: string; about?: string; onFiles: (files: Files) => unknown };

/** Asks which accounts a starter should govern, and hands over its files. */
export function StarterDialog({ accounts, onFiles, about = "", ...dialog }: Props) {
  async function fetchFiles(values: Values) {
    await onFiles(
      (await query(Starter, { endpoints: values.text("endpoints"), identities: values.text("identities") })).starterBundle,
    );
  }
  return (
    <FormDialog
      {...dialog}
      title="Starter policy"
      about={`It comes with shared limits and with tests. ${about}`}
      onSubmit={fetchFiles}
    >
      {parts.map(({ type, ...field }) => {
        const names = accounts.flatMap(({ name, resourceType }) => (resourceType === type ? name : []));
        return (
          names.length > 0 && (
            <SelectField key={type} {...field} options={[...asOptions(names), { value: "", label: "No account" }]} />
          )
        );
      })}
    </FormDialog>
  );
}

export function ActivateStarter({ accounts }: { accounts: Holding[] }) {
  return (
    <StarterDialog
      accounts={accounts}
      trigger={<Button kind="primary">Use the starter policy</Button>}
      submit="Activate"
      about="You can read and edit it in Policies."
      onFiles={async (files) => activate(await store("default", files))}
    />
  );
}
