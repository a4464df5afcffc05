import { Code } from "~/ui/copy";
import { plural } from "~/words";
import type { Whole } from "./fragments";

const effect = ({ forbid, approvals }: Whole["rules"][number]) =>
  !forbid ? "permits it" : approvals > 0 ? `needs ${plural(approvals, "approval")}` : "forbids it";

/** Rules with their text. Those that stand in the way come first, and open. */
export function Rules({ rules }: { rules: Whole["rules"] }) {
  const obstructed = rules.some((rule) => rule.forbid);
  return rules
    .toSorted((a, b) => Number(b.forbid) - Number(a.forbid))
    .map((rule) => (
      <details key={rule.id} open={rule.forbid || !obstructed}>
        <summary className="py-1 text-muted">
          <span className="font-medium text-ink">{rule.id}</span> {effect(rule)}
          <span className="float-right text-xs max-md:hidden">
            {rule.file}:{rule.line}
          </span>
        </summary>
        <Code>{rule.text}</Code>
      </details>
    ));
}
