import { Ban, Eye, Hourglass, type LucideIcon } from "lucide-react";
import type { Enum } from "~/api/graphql";
import { Badge, Notice, type Tone } from "~/ui/state";
import type { Summary, Whole } from "./fragments";

export const states: Record<Enum<"ExecutionState">, { label: string; tone: Tone; icon?: LucideIcon }> = {
  ATTEMPTED: { label: "Attempted", tone: "neutral" },
  PENDING_APPROVAL: { label: "Held", tone: "warn", icon: Hourglass },
  RESERVED: { label: "Reserved", tone: "busy" },
  DISPATCH_COMMITTED: { label: "In flight", tone: "busy" },
  INDETERMINATE: { label: "Outcome unknown", tone: "warn" },
  EXECUTED: { label: "Executed", tone: "good" },
  DENIED: { label: "Denied", tone: "bad", icon: Ban },
  OBSERVED: { label: "Observed", tone: "neutral", icon: Eye },
  STALE_AUTHORIZATION: { label: "Went stale", tone: "neutral" },
  FAILED_NOT_EXECUTED: { label: "Not executed", tone: "bad" },
  FAILED_EFFECT_UNKNOWN: { label: "Effect unknown", tone: "bad" },
};

export function StateBadge({ execution: { state, attention } }: { execution: Pick<Summary, "state" | "attention"> }) {
  const { label, ...look } = states[state];
  return attention && state !== "INDETERMINATE" ? <Badge tone="warn">Needs attention</Badge> : <Badge {...look}>{label}</Badge>;
}

/** The state, and why, in plain words. */
export function Outcome({ execution: { state, attention, explanation } }: { execution: Whole }) {
  const { label, tone, icon } = states[state];
  return (
    <Notice tone={attention ? "warn" : tone} icon={icon} title={label}>
      {explanation} {state === "STALE_AUTHORIZATION" && "Nothing was done."}
    </Notice>
  );
}

/** Such as "Isolate endpoint srv1.example.com". */
export const sentence = ({ actionType, target }: Summary) => `${actionType.label} ${target}`;
