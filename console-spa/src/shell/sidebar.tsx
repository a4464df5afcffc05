import { Link } from "@tanstack/react-router";
import { Search } from "lucide-react";
import { AccountMenu } from "./account-menu";
import { useDestinations } from "./navigation";
import { searching } from "./search";
import { StopSwitch } from "./stops";
import { useShell } from "./viewer";

const row = "flex h-10 items-center gap-2.5 rounded-md px-2 text-muted hover:text-ink md:h-8";

export function Brand() {
  return (
    <Link to="/" className="flex min-w-0 items-center gap-2 text-base">
      <img src="/icon.svg" alt="" className="size-6" />
      <span className="shrink-0 font-semibold tracking-tight">Interlock</span>
      <span className="truncate text-muted text-sm">{useShell().tenant.name}</span>
    </Link>
  );
}

export function Count({ of }: { of: number }) {
  if (of === 0) return null;
  return (
    <span className="ml-auto whitespace-nowrap rounded-full bg-warn-soft px-1.5 font-medium text-warn text-xs tabular-nums">
      {of > 99 ? "99+" : of}
      <span className="sr-only"> waiting for a person</span>
    </span>
  );
}

/** The same in the desktop's sidebar and the phone's menu. */
export function Sidebar() {
  const { waiting } = useShell();
  return (
    <>
      <button type="button" onClick={() => searching.set(true)} className={`${row} border bg-surface max-md:hidden`}>
        <Search size={15} aria-hidden /> Search
        <kbd className="ml-auto rounded border px-1.5 font-sans text-xs" aria-hidden>
          /
        </kbd>
      </button>
      <nav aria-label="Pages" className="flex flex-1 flex-col gap-0.5">
        {useDestinations().map(({ to, label, icon: Icon, count }) => (
          <Link
            key={to}
            to={to}
            className={`${row} font-medium hover:bg-subtle aria-[current]:bg-subtle aria-[current]:text-ink`}
          >
            <Icon size={15} aria-hidden /> {label}
            {count && <Count of={waiting[count]} />}
          </Link>
        ))}
      </nav>
      <StopSwitch />
      <AccountMenu />
    </>
  );
}
