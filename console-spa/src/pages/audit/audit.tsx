import { Page } from "~/ui/page";
import { useTabs } from "~/ui/tabs";
import { Events } from "./events";
import { Proof } from "./proof";

export default function AuditPage() {
  const [tab, tabs] = useTabs([
    { id: "events", label: "Events", Content: Events },
    { id: "proof", label: "Export and verify", Content: Proof },
  ]);
  return (
    <Page title="Audit" about="Every decision and every change, in a signed log that anyone can check offline.">
      {tabs}
      <tab.Content />
    </Page>
  );
}
