import { Link } from "@tanstack/react-router";
import { Plug } from "lucide-react";
import { useShell } from "~/shell/viewer";
import { Empty, Loaded, Page } from "~/ui/page";
import { useTabs } from "~/ui/tabs";
import { useAccounts } from "./accounts";
import { AddResource } from "./add";
import { Classification } from "./classification";
import { ImportFile } from "./import";
import { Incidents } from "./incidents";
import { Resources } from "./resources";

export default function InventoryPage() {
  const live = useAccounts();
  const admin = useShell().can("ADMIN");
  const [tab, tabs] = useTabs([
    { id: "resources", label: "Resources", Content: Resources },
    { id: "rules", label: "Classification rules", Content: Classification },
    { id: "incidents", label: "Incidents", Content: Incidents },
  ]);
  return (
    <Page
      title="Inventory"
      about="What is known of each target. Rules go by this, never by what an agent claims."
      actions={
        admin &&
        !!live.data?.length && (
          <>
            <AddResource accounts={live.data} />
            <ImportFile accounts={live.data} kind="primary" />
          </>
        )
      }
    >
      <Loaded live={live}>
        {(accounts) =>
          accounts.length === 0 ? (
            <Empty icon={Plug} title="There is no account to hold inventory">
              <Link to="/connections" className="link">
                Connect a provider account
              </Link>
              , then import its hosts or users here.
            </Empty>
          ) : (
            <>
              {tabs}
              <tab.Content />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
