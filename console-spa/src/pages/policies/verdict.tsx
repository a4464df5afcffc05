import { Ban, Hourglass, type LucideIcon } from "lucide-react";
import type { Enum } from "~/api/graphql";
import { Badge, type Tone } from "~/ui/state";

export const verdicts: Record<Enum<"WhatIfVerdict">, { label: string; tone: Tone; icon?: LucideIcon }> = {
  ELIGIBLE: { label: "Allowed", tone: "good" },
  REQUIRE_APPROVAL: { label: "Held", tone: "warn", icon: Hourglass },
  DENY: { label: "Denied", tone: "bad", icon: Ban },
  REFUSED: { label: "Refused", tone: "neutral" },
  FACTS_NOT_RECORDED: { label: "Cannot tell", tone: "neutral" },
};

export type Verdict = keyof typeof verdicts;

function VerdictBadge({ verdict }: { verdict: Verdict }) {
  const { label, ...look } = verdicts[verdict];
  return <Badge {...look}>{label}</Badge>;
}

export function Shift({ from, to }: { from: Verdict; to: Verdict }) {
  return (
    <span className="whitespace-nowrap text-muted text-xs">
      <VerdictBadge verdict={from} /> to <VerdictBadge verdict={to} />
    </span>
  );
}
