import { Link } from "@tanstack/react-router";
import { Plug } from "lucide-react";
import { graphql, type ResultOf } from "~/api/graphql";
import { useLiveList } from "~/api/live";
import { useShell } from "~/shell/viewer";
import { type Column, List } from "~/ui/list";
import { Empty, Page } from "~/ui/page";
import { useUrlParams } from "~/url";
import { Account, NewAccount, resourceTypes } from "./account-form";
import { Channels } from "./channels";
import { connectors } from "./connectors";
import { AccountDrawer } from "./drawer";
import { Sync, SyncState } from "./sync";

const Accounts = graphql(
  `
  query Accounts($after: String) {
    list: accounts(after: $after) { edges { node { ...Account sync { ...Sync } } } pageInfo { hasNextPage endCursor } }
  }
`,
  [Account, Sync],
);

const columns: Column<ResultOf<typeof Accounts>["list"]["edges"][number]["node"]>[] = [
  {
    header: "Account",
    place: "main",
    cell: ({ name }) => (
      <Link to="/connections" search={{ open: name }} className="row-link font-medium">
        {name}
      </Link>
    ),
  },
  { header: "Provider", cell: (account) => account.provider },
  { header: "Acts on", cell: (account) => resourceTypes[account.resourceType] },
  { header: "Connector", cell: ({ connector }) => connectors[connector]?.label ?? connector },
  { header: "Inventory", place: "end", cell: ({ sync }) => sync && <SyncState sync={sync} /> },
];

export default function ConnectionsPage() {
  const admin = useShell().can("ADMIN");
  const list = useLiveList(Accounts, {});
  const [{ open }, setParams] = useUrlParams();
  return (
    <Page
      title="Connections"
      about="The provider accounts that carry out actions, and the channels that tell people."
      actions={admin && <NewAccount onAdded={(name) => setParams({ open: name })} />}
    >
      <List
        label="Provider accounts"
        list={list}
        columns={columns}
        empty={
          <Empty icon={Plug} title="No provider accounts yet">
            Add the account that isolates your hosts or disables your users.
          </Empty>
        }
      />
      <Channels />
      {open && <AccountDrawer name={open} onClose={() => setParams({ open: undefined })} />}
    </Page>
  );
}
