import { initGraphQLTada } from "gql.tada";
import type { introspection } from "../../generated/schema";

export const graphql = initGraphQLTada<{
  introspection: introspection;
  disableMasking: true;
  scalars: { ID: string; Time: string; JSON: Record<string, unknown> };
}>();

export type { ResultOf, VariablesOf } from "gql.tada";

/** The values of one of the schema's enums, such as Enum<"Role">. */
export type Enum<Name extends keyof introspection["types"]> = introspection["types"][Name] extends { enumValues: infer Values }
  ? Values
  : never;
