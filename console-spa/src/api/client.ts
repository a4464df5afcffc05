import { type AnyVariables, Client, fetchExchange, type OperationResult, type TypedDocumentNode } from "urql";
import { createStore } from "~/store";
import { setClock } from "./clock";

/** One fault in a bundle or an imported file. Line 0 is the whole file. */
export type Problem = { file?: string; line: number; message: string };

/** A failure, in words for people. `field` names the input at fault. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly code = "UNAVAILABLE",
    readonly field?: string,
    readonly problems: Problem[] = [],
  ) {
    super(message);
  }
}

export const unreachable = () => new ApiError("The gateway does not answer. Check your connection and try again.");

/** "expired" is a sign-in that ended while the console was open. */
export const session = createStore<"unknown" | "active" | "none" | "expired">("unknown");

/** Counts changes, made here or heard of. Live queries refetch on each. */
export const changes = createStore(0);

const client = new Client({ url: "/graphql", exchanges: [fetchExchange], preferGetMethod: false, fetch: send });

async function send(...request: Parameters<typeof fetch>) {
  const response = await fetch(...request);
  setClock(response.headers.get("Date"));
  return response;
}

function unwrap<Data>({ data, error }: OperationResult<Data>): Data {
  if (!error) return data as Data;
  if (error.response?.status === 401) {
    if (session.get() === "active") session.set("expired");
    if (session.get() === "unknown") session.set("none");
  }
  const [first] = error.graphQLErrors;
  if (!first) throw unreachable();
  const { code, field, problems } = first.extensions as Partial<ApiError>;
  throw new ApiError(first.message, code, field, problems);
}

/** Runs a query once. Pages use useLive instead. */
export async function query<Data, Variables extends AnyVariables>(
  document: TypedDocumentNode<Data, Variables>,
  variables: NoInfer<Variables>,
) {
  return unwrap(await client.query(document, variables));
}

/** Runs a mutation, and refreshes all that is on screen: even a refusal may mean that the page was out of date. */
export async function mutate<Data, Variables extends AnyVariables>(
  document: TypedDocumentNode<Data, Variables>,
  variables: NoInfer<Variables>,
) {
  const result = await client.mutation(document, variables);
  changes.set(changes.get() + 1);
  return unwrap(result);
}

/** Calls one of the few routes outside GraphQL. */
async function call<Answer>(path: string, request?: RequestInit): Promise<Answer> {
  const response = await send(path, request).catch(() => Promise.reject(unreachable()));
  const answer = response.status === 204 ? undefined : await response.json().catch(() => Promise.reject(unreachable()));
  if (!response.ok) throw new ApiError(answer.detail, answer.code, answer.field);
  return answer;
}

export const get = <Answer>(path: string) => call<Answer>(path);

export const post = <Answer = undefined>(path: string, body: object = {}) =>
  call<Answer>(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
