import { Link } from "@tanstack/react-router";
import { Radar } from "lucide-react";
import { graphql, type ResultOf } from "~/api/graphql";
import { useLiveList } from "~/api/live";
import { Filter, Search } from "~/ui/filters";
import { asOptions } from "~/ui/form";
import { type Column, List } from "~/ui/list";
import { Empty } from "~/ui/page";
import { Tags } from "~/ui/state";
import { Time } from "~/ui/time";
import { useUrlParams } from "~/url";
import type { Source } from "./source";

const Signals = graphql(`
  query Signals($filter: SignalFilter!, $after: String) {
    list: signals(filter: $filter, after: $after) {
      edges { node { sourceName eventId resourceId resourceName verdict confidence producer producerVersion observedAt } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const columns: Column<ResultOf<typeof Signals>["list"]["edges"][number]["node"] & { id: string }>[] = [
  {
    header: "Target",
    place: "main",
    cell: ({ resourceId, resourceName }) => (
      <Link to="/inventory" search={{ open: resourceId }} className="row-link">
        {resourceName}
      </Link>
    ),
  },
  { header: "Source", cell: (signal) => signal.sourceName },
  { header: "Producer", place: "wide", cell: (signal) => `${signal.producer} ${signal.producerVersion}` },
  { header: "Confidence", place: "wide", cell: (signal) => `${signal.confidence} of 1000` },
  { header: "Observed", cell: (signal) => <Time at={signal.observedAt} /> },
  { header: "Verdict", place: "end", cell: (signal) => <Tags values={[signal.verdict]} /> },
];

export function Records({ sources }: { sources: Source[] }) {
  const [{ q, source }] = useUrlParams();
  const { data, ...list } = useLiveList(Signals, { filter: { host: q, source } });
  const names = sources.flatMap(({ name, kind }) => (kind === "SIGNAL" ? name : []));
  return (
    <div className="flex flex-col gap-3">
      <search className="flex flex-wrap gap-2">
        <Search label="Search signals" placeholder="Host or account" />
        <Filter name="source" label="Source" all="All sources" options={asOptions(names)} />
      </search>
      <List
        label="Signals"
        list={{
          ...list,
          data: data?.map((signal) => ({ ...signal, id: `${signal.sourceName}/${signal.resourceId}/${signal.eventId}` })),
        }}
        columns={columns}
        empty={
          <Empty icon={Radar} title={q || source ? "No signal matches" : "No signals yet"}>
            {q
              ? "A search needs a whole name, or a host's first label."
              : "Register a source of signals, and give its token to a producer."}
          </Empty>
        }
      />
    </div>
  );
}
