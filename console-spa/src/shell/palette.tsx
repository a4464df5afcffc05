import { type NavigateOptions, useNavigate } from "@tanstack/react-router";
import { Command } from "cmdk";
import { Search } from "lucide-react";
import { useEffect, useState } from "react";
import { graphql } from "~/api/graphql";
import { nodes, useLive } from "~/api/live";
import { Summary } from "~/execution/fragments";
import { StateBadge, sentence } from "~/execution/state";
import { useDestinations } from "./navigation";
import { useShell } from "./viewer";

const Find = graphql(
  `
  query Find($search: String!) { executions(filter: { search: $search }, first: 6) { edges { node { ...Summary } } } }
`,
  [Summary],
);

const item = "flex min-h-10 cursor-pointer items-center gap-2.5 rounded-md px-2.5 data-[selected=true]:bg-subtle";

export default function Palette({ onClose }: { onClose: () => void }) {
  const navigate = useNavigate();
  const reader = useShell().can("ADMIN", "ANALYST");
  const [typed, setTyped] = useState("");
  const text = typed.trim();
  const [search, setSearch] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setSearch(text), 150);
    return () => clearTimeout(timer);
  }, [text]);

  const { data } = useLive(Find, { search });
  const found = search === text ? nodes(data?.executions) : [];
  const pages = useDestinations().filter(({ label }) => label.toLowerCase().includes(text.toLowerCase()));
  const go = (where: NavigateOptions) => {
    onClose();
    navigate(where);
  };
  // The best match is selected when it arrives, so that Enter opens it.
  const best = pages[0]?.to ?? found[0]?.id ?? "all";
  const [moved, setMoved] = useState({ best, to: best });
  return (
    <Command.Dialog
      open
      onOpenChange={onClose}
      label="Search"
      shouldFilter={false}
      loop
      value={moved.best === best ? moved.to : best}
      onValueChange={(to) => setMoved({ best, to })}
      overlayClassName="fixed inset-0 z-50 bg-veil"
      contentClassName="floating fixed inset-x-3 top-4 mx-auto max-w-xl md:top-[14dvh]"
    >
      <Command.Input
        value={typed}
        onValueChange={setTyped}
        maxLength={254}
        placeholder="Find a host, a reference, an EB-n or a page"
        className="h-12 w-full border-b px-4 text-lg outline-none placeholder:text-muted"
      />
      <Command.List className="max-h-[70dvh] overflow-y-auto p-1.5">
        {pages.map(({ to, label, icon: Icon }) => (
          <Command.Item key={to} value={to} className={item} onSelect={() => go({ to })}>
            <Icon size={15} className="text-muted" aria-hidden /> {label}
          </Command.Item>
        ))}
        {found.map((e) => (
          <Command.Item
            key={e.id}
            value={e.id}
            className={item}
            onSelect={() => go({ to: "/activity", search: { open: e.ref } })}
          >
            <span className="shrink-0 text-muted">{e.ref}</span>
            <span className="flex-1 truncate">{sentence(e)}</span>
            <StateBadge execution={e} />
          </Command.Item>
        ))}
        {text && (
          <Command.Item value="all" className={item} onSelect={() => go({ to: "/activity", search: { q: text } })}>
            <Search size={15} className="shrink-0 text-muted" aria-hidden /> Search all activity for “{text}”
          </Command.Item>
        )}
        {text && reader && (
          <Command.Item value="inventory" className={item} onSelect={() => go({ to: "/inventory", search: { q: text } })}>
            <Search size={15} className="shrink-0 text-muted" aria-hidden /> Search inventory for “{text}”
          </Command.Item>
        )}
      </Command.List>
    </Command.Dialog>
  );
}
