import { graphql, type ResultOf } from "~/api/graphql";
import { duration } from "~/words";

export const Usage = graphql(`
  fragment Usage on LimitUsage {
    space used max surgeId
    limit { id actions scope windowSeconds max countExecutions review }
    shares { holder used freesAt }
  }
`);
export type Usage = ResultOf<typeof Usage>;

/** Two spaces may each have a limit of one id. */
export const keyOf = ({ space, limit }: Usage) => `${space}/${limit.id}`;

/** Such as "20 targets in 15 min for each agent, then review". */
export const terms = ({ max, countExecutions, windowSeconds, scope, review }: Usage["limit"]) =>
  `${max.toLocaleString()} ${countExecutions ? "executions" : "targets"} in ${duration(windowSeconds)}${scope === "tenant" ? "" : ` for each ${scope}`}, then ${review ? "review" : "denial"}`;
