import { Link } from "@tanstack/react-router";
import { type Params, useUrlParams } from "~/url";

/** The tab that the URL names, or else the first, and the bar that switches between them. `keep` is what else stays in the URL. */
export function useTabs<Tab extends { id: string; label: string }>(tabs: [Tab, ...Tab[]], keep: Params = {}) {
  const [params] = useUrlParams();
  const current = tabs.find(({ id }) => id === params.tab) ?? tabs[0];
  const bar = (
    <nav aria-label="Sections" className="flex flex-wrap gap-x-3 md:gap-x-5 border-b">
      {tabs.map((tab) => (
        <Link
          key={tab.id}
          to="."
          search={{ ...keep, tab: tab.id }}
          className={`-mb-px border-b-2 py-2 font-medium ${tab === current ? "border-ink" : "border-transparent text-muted hover:text-ink"}`}
        >
          {tab.label}
        </Link>
      ))}
    </nav>
  );
  return [current, bar] as const;
}
