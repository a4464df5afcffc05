import { useEffect, useEffectEvent, useState } from "react";
import { type AnyVariables, createRequest, type TypedDocumentNode } from "urql";
import { onChange } from "./changes";
import { type ApiError, query } from "./client";

/** With neither field, it is loading. With both, the data is the last that could be fetched. */
export type Live<Data> = { data?: Data; error?: ApiError };

/** Keeps `load`'s answer current, one call at a time. A new `key` drops the old answer; a new `revision` keeps it meanwhile. */
export function useWatched<Data>(key: number | string, load: () => Promise<Data>, revision = 0): Live<Data> {
  const [state, setState] = useState<Live<Data> & { key?: number | string }>({});
  const latest = useEffectEvent(load);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new revision is a reason to load again
  useEffect(() => {
    let [stopped, running, again] = [false, false, false];
    async function refetch() {
      again = running;
      if (running || stopped) return;
      running = true;
      const answer = await latest().then(
        (data) => ({ data, error: undefined }),
        (error: ApiError) => ({ error }),
      );
      running = false;
      if (stopped) return;
      setState((old) => ({ ...(old.key === key && old), ...answer, key }));
      if (again) refetch();
    }
    refetch();
    const unsubscribe = onChange(refetch);
    return () => {
      stopped = true;
      unsubscribe();
    };
  }, [key, revision]);
  return state.key === key ? state : {};
}

/** A query's answer, kept current. */
export function useLive<Data, Variables extends AnyVariables>(
  document: TypedDocumentNode<Data, Variables>,
  variables: NoInfer<Variables>,
) {
  return useWatched(createRequest(document, variables).key, () => query(document, variables));
}

type Edges<Node> = { edges: { node: Node }[] };
type Connection<Node> = Edges<Node> & { pageInfo: { hasNextPage: boolean; endCursor: string | null } };

export const nodes = <Node>(connection?: Edges<Node>) => connection?.edges.map((edge) => edge.node) ?? [];

export type LiveList<Node> = Live<Node[]> & { loadMore?: () => void };

/**
 * A connection, kept current. The query takes `$after` and names its connection `list`.
 * Each refetch follows the cursors from the top, so new rows never open a gap between pages.
 */
export function useLiveList<Node, Variables extends { after?: string | null }>(
  document: TypedDocumentNode<{ list: Connection<Node> }, Variables>,
  variables: NoInfer<Variables>,
): LiveList<Node> {
  const { key } = createRequest(document, variables);
  const [wanted, setWanted] = useState({ key, pages: 1 });
  const pages = wanted.key === key ? wanted.pages : 1;
  async function load() {
    const rows: Node[] = [];
    let after: string | null = null;
    for (let page = 0; page === 0 || (after && page < pages); page++) {
      const { list }: { list: Connection<Node> } = await query(document, { ...variables, after });
      rows.push(...nodes(list));
      after = list.pageInfo.hasNextPage ? list.pageInfo.endCursor : null;
    }
    return { rows, more: after !== null };
  }
  const { data, error } = useWatched(key, load, pages);
  return { data: data?.rows, error, loadMore: data?.more ? () => setWanted({ key, pages: pages + 1 }) : undefined };
}
