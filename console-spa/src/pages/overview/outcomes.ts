import { query } from "~/api/client";
import { now } from "~/api/clock";
import { type Enum, graphql, type ResultOf } from "~/api/graphql";
import { useWatched } from "~/api/live";
import { type Series, sum } from "~/ui/chart";

const Counts = graphql(`
  query Counts($since: Time!, $by: Dimension!, $bucket: Bucket!) {
    activitySummary(filter: { since: $since }, by: [$by, STATE], bucket: $bucket) { at agent state count }
  }
`);
type Count = ResultOf<typeof Counts>["activitySummary"][number];

export const outcomes: Series[] = [
  { label: "Executed", look: "fill-solid text-good" },
  { label: "Held", look: "fill-hollow text-warn" },
  { label: "Denied", look: "fill-striped text-bad" },
  { label: "Other", look: "fill-solid text-edge" },
];

const places: Partial<Record<Enum<"ExecutionState">, number>> = { EXECUTED: 0, PENDING_APPROVAL: 1, DENIED: 2 };

/** A total for each of `outcomes`. */
export const tally = (counts: Count[]) =>
  outcomes.map((_, place) => sum(counts.map(({ state, count }) => (((state && places[state]) ?? 3) === place ? count : 0))));

const lengths = { MINUTE: 60_000, HOUR: 3_600_000, DAY: 86_400_000 };

export type Span = { bucket: Enum<"Bucket">; buckets: number };

export const lastHour: Span = { bucket: "MINUTE", buckets: 60 };

/** Counts over a span that ends now and rolls on, with the start of each of its buckets. */
export function useCounts(by: Enum<"Dimension">, { bucket, buckets }: Span) {
  return useWatched(`${by} ${bucket} ${buckets}`, async () => {
    const length = lengths[bucket];
    const first = (Math.floor(now() / length) - buckets + 1) * length;
    const { activitySummary: counts } = await query(Counts, { since: new Date(first).toISOString(), by, bucket });
    return { counts, starts: Array.from({ length: buckets }, (_, i) => first + i * length) };
  });
}
