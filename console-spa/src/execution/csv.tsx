import type { graphql } from "~/api/graphql";
import { DownloadLink } from "~/ui/download";

type Filter = ReturnType<typeof graphql.scalar<"ExecutionFilter">>;

/** Every execution that fits a filter, not just those on screen. */
export function DownloadCsv({ filter: { states, needsAttention, ...texts } }: { filter: Filter }) {
  const query = new URLSearchParams(Object.entries(texts).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  for (const state of states ?? []) query.append("state", state);
  if (needsAttention) query.set("needs_attention", "true");
  return <DownloadLink href={`/api/console/v1/executions.csv?${query}`}>Download CSV</DownloadLink>;
}
