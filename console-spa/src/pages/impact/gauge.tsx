import { Link } from "@tanstack/react-router";
import { ChevronsUp, Gauge as GaugeIcon } from "lucide-react";
import { ProposeSurge } from "~/pages/surges/propose";
import { useShell } from "~/shell/viewer";
import { Meter } from "~/ui/chart";
import { Empty } from "~/ui/page";
import { Badge } from "~/ui/state";
import { Time } from "~/ui/time";
import { keyOf, terms, type Usage } from "./usage";

export function Frees({ share: { freesAt } }: { share: Usage["shares"][number] }) {
  return freesAt ? (
    <>
      Capacity frees <Time at={freesAt} />
    </>
  ) : (
    "Capacity frees once a claim is settled"
  );
}

/** A limit's fullest allowance. Its name opens the limit, from anywhere in the nearest positioned box. */
export function Gauge({ usage }: { usage: Usage }) {
  const { limit, used, max, space } = usage;
  const [fullest] = usage.shares;
  const [full, near] = [used >= max, used >= max * 0.8];
  const several = useShell().spaces.edges.length > 1;
  return (
    <div className="flex flex-col gap-1.5">
      <div className="flex items-center gap-2">
        <Link to="/impact" search={{ open: keyOf(usage) }} resetScroll={false} className="row-link min-w-0">
          {limit.id} {several && <span className="font-normal text-muted">in {space}</span>}
        </Link>
        {usage.surgeId && (
          <Badge tone="busy" icon={ChevronsUp}>
            Surge
          </Badge>
        )}
        {near && <Badge tone={full ? "bad" : "warn"}>{full ? "Full" : "Nearly full"}</Badge>}
        <span className="ml-auto whitespace-nowrap text-muted tabular-nums">
          <b className="font-semibold text-ink">{used.toLocaleString()}</b> of {max.toLocaleString()}
        </span>
      </div>
      <Meter value={used} of={max} look={full ? "bg-bad" : near ? "bg-warn" : undefined} />
      <p className="text-muted text-xs">
        {usage.surgeId && "Usually "}
        {terms(limit)}. {fullest?.holder && `Fullest for ${fullest.holder}. `}
        {fullest && <Frees share={fullest} />}
      </p>
      {full && <ProposeSurge limit={limit.id} space={space} max={max} />}
    </div>
  );
}

export function NoLimits() {
  return (
    <Empty icon={GaugeIcon} title="No limit is in force">
      A limit caps how many targets all agents together can touch. Add one to bundle.yaml in{" "}
      <Link to="/policies" className="link">
        Policies
      </Link>
      .
    </Empty>
  );
}
