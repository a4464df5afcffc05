import { graphql, type ResultOf } from "~/api/graphql";
import { nodes, useLive } from "~/api/live";

/** An account, as something that holds resources. */
export const Holding = graphql(`fragment Holding on Account { name resourceType }`);
export type Holding = ResultOf<typeof Holding>;

const Holdings = graphql(`query Holdings { accounts(first: 200) { edges { node { ...Holding } } } }`, [Holding]);

export function useAccounts() {
  const { data, error } = useLive(Holdings, {});
  return { data: data && nodes(data.accounts), error };
}

export const accountOptions = (accounts: Holding[]) => accounts.map(({ name }) => ({ value: name, label: name }));
