import { useShell } from "~/shell/viewer";
import { Page } from "~/ui/page";
import { useTabs } from "~/ui/tabs";
import { OwnAccount } from "./account";
import { Deadlines } from "./deadlines";
import { People } from "./people";
import { SingleSignOn } from "./single-sign-on";
import { Spaces } from "./spaces";

const people = { id: "people", label: "People", Part: People };
const spaces = { id: "spaces", label: "Spaces", Part: Spaces };
const deadlines = { id: "deadlines", label: "Deadlines", Part: Deadlines };
const sso = { id: "sso", label: "Single sign-on", Part: SingleSignOn };
const account = { id: "account", label: "Your account", Part: OwnAccount };

export default function SettingsPage() {
  const reader = useShell().can("ADMIN", "ANALYST");
  const [{ Part }, tabs] = useTabs(reader ? [people, spaces, deadlines, sso, account] : [account]);
  return (
    <Page title="Settings">
      {reader && tabs}
      <Part />
    </Page>
  );
}
