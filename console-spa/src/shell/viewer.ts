import { createContext, use } from "react";
import { type Enum, graphql, type ResultOf } from "~/api/graphql";

export const ShellQuery = graphql(`
  query Shell {
    viewer { id email roles person { name } }
    tenant { name }
    waiting { approvals attention }
    stops(first: 200) { edges { node { scope subject reason createdBy createdAt } } }
    surges(open: true, first: 20) { edges { node { id state limit max usualMax proposedBy lapsesAt } } }
    spaces(first: 200) { edges { node { id name } } }
  }
`);

export type Role = Enum<"Role">;

export const ShellData = createContext<ResultOf<typeof ShellQuery> | null>(null);

/** What every page may know: who is signed in, their tenant, its spaces, and the stops and surges in force. */
export function useShell() {
  const data = use(ShellData);
  if (!data) throw new Error("useShell needs a page inside the shell");
  return { ...data, can: (...roles: Role[]) => roles.some((role) => data.viewer.roles.includes(role)) };
}

/** The spaces, as a form's options. */
export const useSpaceOptions = () => useShell().spaces.edges.map(({ node }) => ({ value: node.name, label: node.name }));

export const roles: Record<Role, { label: string; hint: string }> = {
  ADMIN: { label: "Administrator", hint: "Configures, stops and settles." },
  HUMAN_APPROVER: { label: "Approver", hint: "Decides held requests." },
  ANALYST: { label: "Analyst", hint: "Reads everything." },
};
