import { type Enum, graphql, type ResultOf } from "~/api/graphql";
import { Choices, TextField, type Values } from "~/ui/form";
import { Badge } from "~/ui/state";

export const Source = graphql(`
  fragment Source on Source {
    id name kind accounts agents attestsLiveness rank freshSeconds lastWroteAt stale tokenExpiresAt createdAt revokedAt
  }
`);
export type Source = ResultOf<typeof Source>;
export type Kind = Enum<"SourceKind">;

export const kinds: Record<Kind, { label: string; hint: string; path?: string }> = {
  SIGNAL: { label: "Signals", hint: "Verdicts on whether a target is compromised.", path: "/v1/signals" },
  INVENTORY: { label: "Inventory", hint: "Resources, and what is known of them.", path: "/v1/inventory" },
  INCIDENT: { label: "Incidents", hint: "Incidents, and the targets that they cover.", path: "/v1/incidents" },
  MANUAL: { label: "Entered by people", hint: "What people enter or import." },
};

export function Freshness({ revokedAt, stale, lastWroteAt, kind }: Source) {
  if (revokedAt) return <Badge tone="neutral">Revoked</Badge>;
  if (stale) return <Badge tone="warn">Stale</Badge>;
  return lastWroteAt || kind === "MANUAL" ? <Badge tone="good">Fresh</Badge> : <Badge tone="busy">Nothing yet</Badge>;
}

const liveness = [
  { value: "yes", label: "Its signals show that the sensor is alive", hint: "Only then can a verdict mean clean." },
];

export function SourceFields({ kind, source }: { kind: Kind; source?: Source }) {
  const all = "Names, separated by commas. Empty means all.";
  return (
    <>
      <TextField name="accounts" label="Accounts that it may describe" hint={all} defaultValue={source?.accounts.join(", ")} />
      {kind === "SIGNAL" ? (
        <>
          <TextField name="agents" label="Agents for whom it counts" hint={all} defaultValue={source?.agents.join(", ")} />
          <Choices name="attestsLiveness" label="Liveness" options={liveness} chosen={source?.attestsLiveness ? ["yes"] : []} />
        </>
      ) : (
        <TextField
          name="freshSeconds"
          label="Seconds that its facts stay fresh"
          hint="After that, requests that need them are refused."
          type="number"
          required
          defaultValue={source?.freshSeconds ?? 86400}
        />
      )}
      {kind === "INVENTORY" && (
        <TextField
          name="rank"
          label="Rank"
          hint="From 1 to 99. Where sources disagree, the higher wins."
          type="number"
          required
          defaultValue={source?.rank ?? 50}
        />
      )}
    </>
  );
}

export const sourceInput = (kind: Kind, values: Values) => ({
  accounts: values.list("accounts"),
  ...(kind === "SIGNAL"
    ? { agents: values.list("agents"), attestsLiveness: values.checked("attestsLiveness").length > 0 }
    : { freshSeconds: values.number("freshSeconds") }),
  ...(kind === "INVENTORY" && { rank: values.number("rank") }),
});
