import { useEffect, useMemo, useState } from "react";
import { now } from "~/api/clock";
import { type Enum, graphql } from "~/api/graphql";
import { useLive } from "~/api/live";
import { states } from "~/execution/state";
import { useSpaceOptions } from "~/shell/viewer";
import { type Option, Select } from "~/ui/form";
import { useUrlParams } from "~/url";

const Choices = graphql(`query ActivityChoices { activityChoices { agents actions { name label } } }`);

const periods = [
  { value: "1h", label: "Last hour", hours: 1 },
  { value: "24h", label: "Last 24 hours", hours: 24 },
  { value: "7d", label: "Last 7 days", hours: 7 * 24 },
  { value: "30d", label: "Last 30 days", hours: 30 * 24 },
];

const stateOptions = [
  { value: "attention", label: "Needs attention" },
  ...Object.entries(states).flatMap(([value, { label }]) =>
    value === "ATTEMPTED" || value === "RESERVED" ? [] : { value, label },
  ),
];

/** The URL's filters, as the API takes them. A period starts where it did when it was chosen, so rows never drop out of view. */
export function useFilter() {
  const [{ q, space, agent, action, state, period }] = useUrlParams();
  const hours = periods.find(({ value }) => value === period)?.hours;
  const since = useMemo(() => (hours ? new Date(now() - hours * 3_600_000).toISOString() : undefined), [hours]);
  const filter = {
    search: q,
    space,
    agent,
    action,
    since,
    needsAttention: state === "attention" || undefined,
    states: state && state in states ? [state as Enum<"ExecutionState">] : undefined,
  };
  return { filter, filtered: Object.values(filter).some(Boolean) };
}

function Filter({ name, label, all, options }: { name: string; label: string; all: string; options: Option[] }) {
  const [params, setParams] = useUrlParams();
  const value = params[name] ?? "";
  const unlisted = value && !options.some((option) => option.value === value) ? [{ value, label: value }] : [];
  return (
    <Select
      aria-label={label}
      value={value}
      options={[{ value: "", label: all }, ...options, ...unlisted]}
      className={`flex-[1_1_30%] truncate max-md:pl-2 md:w-32 md:flex-none ${value ? "border-ink" : "text-muted"}`}
      onChange={({ target }) => setParams({ [name]: target.value })}
    />
  );
}

function Search() {
  const [{ q = "" }, setParams] = useUrlParams();
  const [draft, setDraft] = useState<string>();
  useEffect(() => {
    if (draft === undefined) return;
    const timer = setTimeout(() => (draft === q ? setDraft(undefined) : setParams({ q: draft }, { replace: true })), 250);
    return () => clearTimeout(timer);
  });
  return (
    <input
      type="search"
      aria-label="Search activity"
      placeholder="Host, account, reference or EB-n"
      maxLength={254}
      className="control md:w-56 md:flex-auto"
      value={draft ?? q}
      onChange={({ target }) => setDraft(target.value)}
    />
  );
}

export function Filters() {
  const { agents = [], actions = [] } = useLive(Choices, {}).data?.activityChoices ?? {};
  return (
    <search className="flex flex-wrap gap-2">
      <Search />
      <Filter name="state" label="State" all="Any state" options={stateOptions} />
      <Filter name="period" label="Time" all="Any time" options={periods} />
      <Filter name="agent" label="Agent" all="All agents" options={agents.map((name) => ({ value: name, label: name }))} />
      <Filter
        name="action"
        label="Action"
        all="All actions"
        options={actions.map(({ name, label }) => ({ value: name, label }))}
      />
      <Filter name="space" label="Space" all="All spaces" options={useSpaceOptions()} />
    </search>
  );
}
