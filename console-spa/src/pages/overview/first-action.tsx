import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { query } from "~/api/client";
import { type Enum, graphql, type ResultOf } from "~/api/graphql";
import { nodes, useLive, useWatched } from "~/api/live";
import { Curl } from "~/credentials/issued";
import { states } from "~/execution/state";
import { activeBundle, Operations } from "~/pages/policies/bundle";
import { SelectField } from "~/ui/form";
import { Loaded } from "~/ui/page";
import { Notice } from "~/ui/state";
import { capitalize, humanize } from "~/words";

const Targets = graphql(`
  query Targets($account: ID!) {
    resources(filter: { account: $account }) { edges { node { id name providerId inventory { role privilegeClass } } } }
  }
`);
const Latest = graphql(`
  query Latest {
    executions(first: 1) { edges { node { ref state explanation createdAt } } }
    refusals(first: 1) { edges { node { detail at } } }
  }
`);

type Agent = { paths: Enum<"Path">[]; space: { name: string } };

/** An operation that needs nothing but a target, and some targets for it. */
async function simplest({ paths, space }: Agent) {
  const bundle = await activeBundle(space.name);
  const operations = bundle ? (await query(Operations, { files: bundle.files })).bundleOperations : [];
  const operation = operations.find(
    (o) => paths.includes(o.path) && !o.incidentRequired && o.signalSources.length + o.action.parameters.length === 0,
  );
  const targets = operation ? nodes((await query(Targets, { account: operation.accounts[0] ?? "" })).resources) : [];
  return { operation, targets };
}

/** No target is chosen for the reader: a line that is pasted unread must isolate nothing. */
export function FirstAction({ agent, secret }: { agent: Agent; secret: string }) {
  const live = useWatched(agent.space.name, () => simplest(agent));
  const latest = useLive(Latest, {}).data;
  // A reference that was used gets its old answer again, so each try needs its own.
  const last = nodes(latest?.executions)[0]?.ref;
  const [chosen, setChosen] = useState("");
  return (
    <div className="flex w-full max-w-2xl flex-col gap-3">
      <Loaded live={live}>
        {({ operation, targets }) => {
          if (!operation)
            return <Notice tone="warn">The agent's space has no operation that needs only a target. Add one in Policies.</Notice>;
          const target = targets.find(({ id }) => id === chosen);
          const options = targets.map(({ id, name, inventory: { role, privilegeClass } }) => ({
            value: id,
            label: `${name} (${humanize(role ?? privilegeClass ?? "unknown").toLowerCase()})`,
          }));
          const named = operation.action.target === "ENDPOINT" ? "hostname" : "username";
          return (
            <>
              <SelectField
                name="target"
                label="Target"
                hint={`This is real: “${operation.action.label}” is carried out if the rules allow it. Choose one that you can spare.`}
                options={[{ value: "", label: "Choose a target" }, ...options]}
                value={chosen}
                onChange={(event) => setChosen(event.target.value)}
              />
              {target && (
                <>
                  <Curl
                    path="/v1/execute"
                    secret={secret}
                    body={{
                      operation_ref: operation.name,
                      target: { kind: target.name === target.providerId ? "provider_id" : named, value: target.name },
                      reference: last ? `try-after-${last}` : "first-try",
                    }}
                  />
                  <p className="text-muted text-xs">The line holds the agent's token, which is gone once you leave this page.</p>
                  <Result data={latest} />
                </>
              )}
            </>
          );
        }}
      </Loaded>
    </div>
  );
}

function Result({ data }: { data?: ResultOf<typeof Latest> }) {
  const [[execution], [refusal]] = [nodes(data?.executions), nodes(data?.refusals)];
  if (refusal && (!execution || Date.parse(refusal.at) > Date.parse(execution.createdAt))) {
    return (
      <Notice tone="bad" title="The last request was refused">
        {capitalize(refusal.detail)}
      </Notice>
    );
  }
  if (!execution) return <Notice tone="busy">Waiting for the request…</Notice>;
  const { label, ...look } = states[execution.state];
  return (
    <Notice {...look} title={`${execution.ref}: ${label}`}>
      {execution.explanation}{" "}
      <Link to="/activity" search={{ open: execution.ref }} target="_blank" className="link">
        See why
      </Link>
    </Notice>
  );
}
