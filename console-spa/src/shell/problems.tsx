import { Link } from "@tanstack/react-router";
import { Button, buttonStyle } from "~/ui/button";
import { Page } from "~/ui/page";

function WayHome({ title, about }: { title: string; about: string }) {
  return (
    <Page title={title} about={about}>
      <div>
        <Link to="/" className={buttonStyle()}>
          Go to the first page
        </Link>
      </div>
    </Page>
  );
}

export function NotFound() {
  return <WayHome title="There is no such page" about="The link may be incomplete." />;
}

export function Barred({ page }: { page: string }) {
  return (
    <WayHome title={page} about="This page is for administrators and analysts. An administrator can give you either role." />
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
