import { Link } from "@tanstack/react-router";
import { Button, buttonStyle } from "~/ui/button";
import { Page } from "~/ui/page";

export function NotFound() {
  return (
    <Page title="There is no such page" about="The link may be incomplete.">
      <div>
        <Link to="/" className={buttonStyle()}>
          Go to the first page
        </Link>
      </div>
    </Page>
  );
}

export function Crashed() {
  return (
    <Page title="This page could not be shown" about="The gateway may have been upgraded since you opened the console.">
      <div>
        <Button onClick={() => location.reload()}>Reload</Button>
      </div>
    </Page>
  );
}
