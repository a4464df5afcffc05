import { Plug } from "lucide-react";
import { graphql } from "~/api/graphql";
import { useLiveList } from "~/api/live";
import { useShell } from "~/shell/viewer";
import { CopyId } from "~/ui/copy";
import { type Column, List } from "~/ui/list";
import { Empty, Page } from "~/ui/page";
import { Account, EditAccount, NewAccount, resourceTypes } from "./account-form";
import { connectors } from "./connectors";

const Accounts = graphql(
  `
  query Accounts($after: String) { list: accounts(after: $after) { edges { node { ...Account } } pageInfo { hasNextPage endCursor } } }
`,
  [Account],
);

const columns: Column<Account>[] = [
  { header: "Account", place: "main", cell: (account) => <span className="font-medium">{account.name}</span> },
  { header: "Provider", cell: (account) => account.provider },
  { header: "Acts on", cell: (account) => resourceTypes[account.resourceType] },
  { header: "Connector", cell: ({ connector }) => connectors[connector]?.label ?? connector },
  {
    header: "Precondition",
    place: "wide",
    cell: ({ precondition }) => (precondition === "UNAVAILABLE" ? "None declared" : "Enforced by provider"),
  },
  { header: "Id", place: "wide", cell: (account) => <CopyId value={account.id} /> },
];

const edit: Column<Account> = {
  header: "Actions",
  place: "end",
  cell: (account) => account.connector in connectors && <EditAccount account={account} />,
};

export default function ConnectionsPage() {
  const admin = useShell().can("ADMIN");
  const list = useLiveList(Accounts, {});
  return (
    <Page
      title="Connections"
      about="The provider accounts through which actions are carried out."
      actions={admin && <NewAccount />}
    >
      <List
        label="Provider accounts"
        list={list}
        columns={admin ? [...columns, edit] : columns}
        empty={
          <Empty icon={Plug} title="No provider accounts yet">
            Add the account that isolates your hosts or disables your users.
          </Empty>
        }
      />
    </Page>
  );
}
