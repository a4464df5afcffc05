import { Link } from "@tanstack/react-router";
import { graphql } from "~/api/graphql";
import { useLive } from "~/api/live";
import { useAccounts } from "~/pages/inventory/accounts";
import { ActivateStarter } from "~/pages/policies/starter";
import { useShell } from "~/shell/viewer";
import { buttonStyle } from "~/ui/button";
import { CopyId } from "~/ui/copy";
import { Drawer } from "~/ui/dialog";
import { Details, Loaded, Section } from "~/ui/page";
import { Tags } from "~/ui/state";
import { plural } from "~/words";
import { Account, EditAccount, EditSendRate, resourceTypes } from "./account-form";
import { connectors } from "./connectors";
import { Sync, SyncSection } from "./sync";
import { ConnectionTest } from "./test";

const One = graphql(
  `
  query Account($id: ID!) {
    account(id: $id) { ...Account actions sync { ...Sync } inventory { live unknown } }
    activityChoices { actions { name } }
  }
`,
  [Account, Sync],
);

function sendRate({ sendsPerMinute, sendsPerHour }: Account) {
  const bounds = [sendsPerMinute && `${sendsPerMinute} a minute`, sendsPerHour && `${sendsPerHour} an hour`];
  return bounds.filter(Boolean).join(", and ") || "No bound";
}

export function AccountDrawer({ name, onClose }: { name: string; onClose: () => void }) {
  const live = useLive(One, { id: name });
  const accounts = useAccounts().data;
  const admin = useShell().can("ADMIN");
  return (
    <Drawer title={name} about="Provider account" onClose={onClose}>
      <Loaded live={live}>
        {({ account, activityChoices }) => (
          <>
            {admin && (
              <div className="flex flex-wrap gap-2">
                <EditAccount account={account} />
                {account.connector !== "none" && <EditSendRate account={account} />}
              </div>
            )}
            <Details
              rows={[
                ["Connector", connectors[account.connector]?.label],
                ["Provider", account.provider],
                ["Acts on", resourceTypes[account.resourceType]],
                ["Actions", <Tags key="actions" values={account.actions} none="Any that a bundle binds" />],
                ["Send rate", sendRate(account)],
                ["Precondition", account.precondition === "UNAVAILABLE" ? "None declared" : "Enforced by provider"],
                ["Id", <CopyId key="id" value={account.id} />],
              ]}
            />
            {admin && account.sync && <ConnectionTest account={account.name} />}
            {account.sync && <SyncSection account={account.name} sync={account.sync} />}
            <Section
              title="Govern it"
              about={`It holds ${plural(account.inventory.live, "resource")}, ${account.inventory.unknown.toLocaleString("en")} of unknown kind. A rule states what a vendor cannot know, such as which hosts are domain controllers.`}
            >
              <div className="flex flex-wrap gap-2">
                <Link to="/inventory" search={{ tab: "rules" }} className={buttonStyle()}>
                  Classify
                </Link>
                {admin && accounts && activityChoices.actions.length === 0 ? (
                  <ActivateStarter accounts={accounts} />
                ) : (
                  <Link to="/policies" className={buttonStyle()}>
                    Open policies
                  </Link>
                )}
              </div>
            </Section>
          </>
        )}
      </Loaded>
    </Drawer>
  );
}
