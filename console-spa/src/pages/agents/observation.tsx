import { mutate } from "~/api/client";
import { type Enum, graphql } from "~/api/graphql";
import { useLive } from "~/api/live";
import { useShell } from "~/shell/viewer";
import { Button } from "~/ui/button";
import { Bar, Legend, type Series, sum } from "~/ui/chart";
import { Confirm } from "~/ui/dialog";
import { Empty, Loaded, Section } from "~/ui/page";
import { Time } from "~/ui/time";
import { type Agent, UpdateAgent } from "./agent";

const Summary = graphql(`
  query Observation($agent: ID!) { observation(agent: $agent) { wouldExecute wouldHold wouldDeny causes { would rule count } } }
`);

const series: Series[] = [
  { label: "Would execute", look: "fill-solid text-good" },
  { label: "Would hold", look: "fill-hollow text-warn" },
  { label: "Would deny", look: "fill-striped text-bad" },
];

const verbs: Record<Enum<"Effect">, string> = { ELIGIBLE: "Permitted by", REQUIRE_APPROVAL: "Held by", DENY: "Denied by" };

/** What an observing agent's requests would have met, and the step to enforcing. */
export function Observation({ agent: { id, name, observingSince } }: { agent: Agent }) {
  const enforce = useShell().can("ADMIN") && (
    <Confirm
      trigger={<Button kind="primary">Start enforcing</Button>}
      verb="Enforce"
      object={`for the agent ${name}`}
      danger={false}
      about="Its new requests will be carried out, held or denied for real. Those that were observed stay as they are."
      onSubmit={() => mutate(UpdateAgent, { id, input: { observing: false } })}
    />
  );
  return (
    <Section
      title="Observe mode"
      about={
        observingSince && (
          <>
            It began <Time at={observingSince} />. Nothing is sent, claimed or notified.
          </>
        )
      }
      actions={enforce}
    >
      <Loaded live={useLive(Summary, { agent: id })}>
        {({ observation: { wouldExecute, wouldHold, wouldDeny, causes } }) => {
          const values = [wouldExecute, wouldHold, wouldDeny];
          return causes.length === 0 ? (
            <Empty title="It has asked for nothing yet">Point it here, and see what policy would do.</Empty>
          ) : (
            <div className="flex flex-col gap-3 rounded-lg border p-3">
              <Legend series={series} values={values} />
              <Bar series={series} values={values} of={sum(values)} />
              <ul>
                {causes.map(({ would, rule, count }) => (
                  <li key={`${would} ${rule}`} className="flex justify-between gap-3">
                    <span>{would && rule ? `${verbs[would]} ${rule}` : "Denied for want of a permit, or as busy"}</span>
                    <span className="tabular-nums">{count.toLocaleString()}</span>
                  </li>
                ))}
              </ul>
            </div>
          );
        }}
      </Loaded>
    </Section>
  );
}

export function Observe({ agent: { id, name } }: { agent: Agent }) {
  return (
    <Confirm
      trigger={<Button>Observe</Button>}
      verb="Only observe"
      object={`the agent ${name}`}
      about="Its requests will be decided, and none will be carried out. Those that are held now cannot go ahead."
      onSubmit={() => mutate(UpdateAgent, { id, input: { observing: true } })}
    />
  );
}
