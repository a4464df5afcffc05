import { Code } from "~/ui/copy";
import { plural } from "~/words";
import type { Whole } from "./fragments";

type Rule = Whole["rules"][number];

const effect = ({ forbid, approvals }: Rule) =>
  !forbid ? "permits it" : approvals > 0 ? `needs ${plural(approvals, "approval")}` : "forbids it";

// A denial outweighs a demand for approval, which outweighs a permit.
const weight = ({ forbid, approvals }: Rule) => (!forbid ? 0 : approvals > 0 ? 1 : 2);

/** Rules with their text. Those that decided come first, and open. */
export function Rules({ rules }: { rules: Rule[] }) {
  const deciding = Math.max(...rules.map(weight));
  return (
    <div>
      {rules
        .toSorted((a, b) => weight(b) - weight(a))
        .map((rule) => (
          <details key={rule.id} open={weight(rule) === deciding} className="not-last:open:pb-2">
            <summary className="py-1 text-muted ">
              <span className="font-medium text-ink">{rule.id}</span> {effect(rule)}
              <span className="float-right text-xs max-md:hidden">
                {rule.file}:{rule.line}
              </span>
            </summary>
            <Code>{rule.text}</Code>
          </details>
        ))}
    </div>
  );
}
