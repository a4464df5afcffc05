import { Navigate, Outlet, useLocation } from "@tanstack/react-router";
import { Menu, Search } from "lucide-react";
import { useEffect, useState } from "react";
import { session } from "~/api/client";
import { useLive } from "~/api/live";
import { Button } from "~/ui/button";
import { Drawer } from "~/ui/dialog";
import { Loaded } from "~/ui/page";
import { useBarred, useDestinations } from "./navigation";
import { Barred } from "./problems";
import { SearchBox, searching } from "./search";
import { Brand, Count, Sidebar } from "./sidebar";
import { SignIn } from "./sign-in";
import { StopBanners } from "./stops";
import { SurgeBanners } from "./surges";
import { ShellData, ShellQuery, useShell } from "./viewer";

/** Everything that needs a sign-in is drawn inside this. */
export function Shell() {
  const state = session.useValue();
  return state === "none" || state === "expired" ? <SignIn expired={state === "expired"} /> : <SignedIn />;
}

function SignedIn() {
  const live = useLive(ShellQuery, {});
  const known = !!live.data;
  useEffect(() => {
    if (known) session.set("active");
  }, [known]);
  if (!live.data) {
    return (
      <main className="mx-auto max-w-sm px-4 pt-[20dvh]">
        <Loaded live={live}>{() => null}</Loaded>
      </main>
    );
  }
  return (
    <ShellData value={live.data}>
      <a href="#page" className="floating fixed top-2 left-2 not-focus:sr-only p-2">
        Skip to the page
      </a>
      <aside className="fixed inset-y-0 flex w-56 flex-col gap-3 overflow-y-auto border-r bg-canvas p-3 max-md:hidden">
        <div className="p-1">
          <Brand />
        </div>
        <Sidebar />
      </aside>
      <PhoneBar />
      <main id="page" className="md:pl-56">
        <div className="mx-auto flex max-w-6xl flex-col gap-2 px-4 pt-4 empty:hidden md:px-8">
          <StopBanners />
          <SurgeBanners />
        </div>
        <PermittedPage />
      </main>
      <SearchBox />
    </ShellData>
  );
}

/** The API would refuse the page's queries one by one, leaving it half drawn. */
function PermittedPage() {
  const barred = useBarred(useLocation().pathname);
  return barred ? <Barred page={barred.label} /> : <Outlet />;
}

function PhoneBar() {
  const [open, setOpen] = useState(false);
  const { waiting } = useShell();
  const { href } = useLocation();
  // biome-ignore lint/correctness/useExhaustiveDependencies: going anywhere closes the menu
  useEffect(() => setOpen(false), [href]);
  return (
    <header className="flex h-12 items-center border-b bg-canvas pr-1 pl-4 md:hidden">
      <Brand />
      <Button kind="quiet" icon={Search} aria-label="Search" className="ml-auto" onClick={() => searching.set(true)} />
      <span className="relative">
        <Button kind="quiet" icon={Menu} aria-label="Menu" onClick={() => setOpen(true)} />
        <span className="pointer-events-none absolute top-0 right-0">
          <Count of={waiting.approvals + waiting.attention} />
        </span>
      </span>
      {open && (
        <Drawer title="Menu" onClose={() => setOpen(false)}>
          <Sidebar />
        </Drawer>
      )}
    </header>
  );
}

export function Home() {
  return <Navigate to={useDestinations()[0]?.to ?? "/settings"} replace />;
}
