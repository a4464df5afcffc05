import { graphql, type ResultOf } from "~/api/graphql";
import type { Series } from "~/ui/chart";
import { Badge } from "~/ui/state";
import { plural } from "~/words";

export const Remedy = graphql(`
  fragment Remedy on Remedy {
    id kind by reason createdAt
    progress { total waiting sending held executed denied failed skipped }
  }
`);
export type Remedy = ResultOf<typeof Remedy>;

export const titleOf = ({ kind, progress }: Remedy) =>
  kind === "UNDO" ? `Undo ${plural(progress.total, "action")}` : `Resubmit ${plural(progress.total, "request")}`;

export const parts: Series[] = [
  { label: "Executed", look: "fill-solid text-good" },
  { label: "Held", look: "fill-hollow text-warn" },
  { label: "Not carried out", look: "fill-striped text-bad" },
  { label: "To go", look: "fill-solid text-edge" },
];

/** A count for each of `parts`. */
export const partsOf = ({ progress: p }: Remedy) =>
  [p.executed, p.held, p.denied + p.failed + p.skipped, p.waiting + p.sending] as const;

export function RemedyBadge({ remedy }: { remedy: Remedy }) {
  const [, held, missed, toGo] = partsOf(remedy);
  if (toGo) return <Badge tone="busy">{toGo.toLocaleString()} to go</Badge>;
  if (held) return <Badge tone="warn">{held.toLocaleString()} held</Badge>;
  return missed ? <Badge tone="warn">{missed.toLocaleString()} not carried out</Badge> : <Badge tone="good">All done</Badge>;
}
