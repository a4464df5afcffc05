import { mutate } from "~/api/client";
import { graphql } from "~/api/graphql";

const Decide = graphql(`
  mutation Decide($id: ID!, $planHash: String!, $approve: Boolean!, $comment: String!) {
    decideApproval(id: $id, planHash: $planHash, approve: $approve, comment: $comment) {
      execution { state attention explanation }
    }
  }
`);

/** Answers for exactly the plan that is on screen. */
export async function decide({ id, planHash }: { id: string; planHash: string }, approve: boolean, comment: string) {
  return (await mutate(Decide, { id, planHash, approve, comment })).decideApproval.execution;
}
