import { Link } from "@tanstack/react-router";
import { type Enum, graphql, type ResultOf } from "~/api/graphql";
import { useLive } from "~/api/live";
import { Claims } from "~/execution/claims";
import { Facts } from "~/execution/facts";
import { Whole } from "~/execution/fragments";
import { Links } from "~/execution/links";
import { RemedyLink } from "~/execution/remedy";
import { Rules } from "~/execution/rules";
import { Outcome, sentence } from "~/execution/state";
import { StopButton } from "~/shell/stops";
import { useShell } from "~/shell/viewer";
import { buttonStyle } from "~/ui/button";
import { CopyId } from "~/ui/copy";
import { Drawer } from "~/ui/dialog";
import { Details, Loaded, Section } from "~/ui/page";
import { Time } from "~/ui/time";
import { humanize } from "~/words";
import { Receipt } from "./receipt";
import { Settle, Unsettled } from "./settle";
import { Step, Timeline } from "./timeline";

const One = graphql(
  `
  query Execution($id: ID!) { execution(id: $id) { ...Whole ...Unsettled effect decision { reason surged } approval { id state } timeline { ...Step } } }
`,
  [Whole, Unsettled, Step],
);

const preconditions: Record<Enum<"Precondition">, string> = {
  ENFORCED_BY_PROVIDER: "Enforced by the provider: it refuses the command if the target has changed",
  UNAVAILABLE: "Unavailable: none is declared, so nothing checks whether the target has changed",
};

const tiers: Record<Enum<"Tier">, string> = {
  PROVIDER_VERIFIED: "Provider verified: its signed journal, or its own answer",
  ATTESTED: "Attested: a statement signed by a registered key",
  ASSERTED: "Asserted: the caller's word alone",
};

const charges: Record<Enum<"ChargeState">, string> = {
  UNRESOLVED: "Unresolved: it counts against limits and holds its target until settled",
  CONFIRMED: "Confirmed: it counts for each limit's window",
  NONEXECUTION: "Refunded: it counts against no limit",
  OBSERVED: "None. It counts only against other observed requests",
};

export function ExecutionDrawer({ id, onClose }: { id: string; onClose: () => void }) {
  const live = useLive(One, { id });
  const e = live.data?.execution;
  return (
    <Drawer
      title={e ? sentence(e) : id}
      onClose={onClose}
      about={
        e && (
          <>
            {e.ref} · asked by the agent {e.agent.name} in {e.agent.space}, <Time at={e.createdAt} />
          </>
        )
      }
    >
      <Loaded live={live}>{({ execution }) => <Story execution={execution} />}</Loaded>
    </Drawer>
  );
}

function Story({ execution: e }: ResultOf<typeof One>) {
  const { can } = useShell();
  const { resource } = e.facts;
  const unsettled = e.attention || e.charge === "UNRESOLVED";
  const limited = e.state === "DENIED" && e.decision.reason?.startsWith("HARD_LIMIT");
  const unsent = e.state === "FAILED_NOT_EXECUTED" && !!e.origin;
  const turnedDown = (e.state === "DENIED" || e.state === "STALE_AUTHORIZATION" || unsent) && e.path === "EXECUTE";
  const undoes = e.origin?.kind === "UNDO";
  return (
    <>
      <div className="flex flex-col gap-2">
        <Outcome execution={e} />
        <Links execution={e} />
        <div className="flex flex-wrap gap-2 empty:hidden">
          {e.approval?.state === "PENDING" && (
            <Link to="/approvals/$id" params={{ id: e.approval.id }} className={buttonStyle("primary")}>
              Open the approval
            </Link>
          )}
          {unsettled && can("ADMIN") && <Settle execution={e} />}
          {limited && can("ADMIN", "ANALYST") && (
            <Link to="/impact" className={buttonStyle()}>
              See the limit
            </Link>
          )}
          {turnedDown && !undoes && !e.resubmittedAs && <RemedyLink kind="resubmit" filters={{ q: e.ref }} />}
          {e.charge === "CONFIRMED" && e.actionType.inverse && !e.reversedBy && <RemedyLink kind="undo" filters={{ q: e.ref }} />}
          {!undoes && <StopButton scope="AGENT" subject={e.agent.name} label="Stop this agent" />}
        </div>
      </div>
      {e.rules.length > 0 && (
        <Section title="Rules that matched">
          <Rules rules={e.rules} />
        </Section>
      )}
      <Section title="Timeline">
        <Timeline steps={e.timeline} />
      </Section>
      <Section title="Command and evidence">
        <Details
          rows={[
            ["Operation", e.operation],
            [
              "Arguments",
              Object.entries(e.arguments)
                .map(([name, value]) => `${name}: ${value}`)
                .join(", "),
            ],
            ["Path", e.path === "GATE" ? "Gate: the agent acts and reports" : "Execute: the gateway sends the command"],
            ["Precondition", preconditions[resource.precondition]],
            ["Target version", resource.version],
            ["Outcome", e.dispatch ? humanize(e.dispatch.outcome ?? "not known yet") : "Nothing was sent"],
            ["Effect", e.effect && humanize(e.effect)],
            ["Evidence", e.dispatch?.tier && tiers[e.dispatch.tier]],
            ["Last lookup", e.lastLookup],
            ["Charge", e.charge ? charges[e.charge] : "None"],
            ["Under a surge of", e.decision.surged.join(", ")],
          ]}
        />
      </Section>
      <Facts execution={e} />
      <Claims execution={e} />
      {can("ADMIN", "ANALYST") && <Receipt execution={e.ref} />}
      <Details
        rows={[
          ["Execution id", <CopyId key="id" value={e.id} what="execution id" />],
          ["Plan hash", <CopyId key="plan" value={e.planHash} what="plan hash" />],
          ["Bundle hash", <CopyId key="bundle" value={e.bundleHash} what="bundle hash" />],
        ]}
      />
    </>
  );
}
