import { type Enum, graphql } from "~/api/graphql";
import { useLive } from "~/api/live";
import { states } from "~/execution/state";
import { useSpaceOptions } from "~/shell/viewer";
import { betweenDays, Days, useSpan } from "~/ui/days";
import { Filter, periods, Search } from "~/ui/filters";
import { useUrlParams } from "~/url";

const Choices = graphql(`query ActivityChoices { activityChoices { agents actions { name label } } }`);

const stateOptions = [
  { value: "attention", label: "Needs attention" },
  ...Object.entries(states).flatMap(([value, { label }]) =>
    value === "ATTEMPTED" || value === "RESERVED" ? [] : { value, label },
  ),
];

/** The URL's filters, as the API takes them. */
export function useFilter() {
  const [{ q, space, agent, action, state }] = useUrlParams();
  const filter = {
    search: q,
    space,
    agent,
    action,
    ...useSpan(),
    needsAttention: state === "attention" || undefined,
    states: state && state in states ? [state as Enum<"ExecutionState">] : undefined,
  };
  return { filter, filtered: Object.values(filter).some(Boolean) };
}

export function Filters() {
  const [{ period }] = useUrlParams();
  const { agents = [], actions = [] } = useLive(Choices, {}).data?.activityChoices ?? {};
  return (
    <search className="flex flex-wrap gap-2">
      <Search label="Search activity" placeholder="Host, account, reference or EB-n" />
      <Filter name="state" label="State" all="Any state" options={stateOptions} />
      <Filter name="period" label="Time" all="Any time" options={[...periods, betweenDays]} />
      <Filter name="agent" label="Agent" all="All agents" options={agents.map((name) => ({ value: name, label: name }))} />
      <Filter
        name="action"
        label="Action"
        all="All actions"
        options={actions.map(({ name, label }) => ({ value: name, label }))}
      />
      <Filter name="space" label="Space" all="All spaces" options={useSpaceOptions()} />
      {period === betweenDays.value && <Days />}
    </search>
  );
}
