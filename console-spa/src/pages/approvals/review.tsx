import { Link, useParams } from "@tanstack/react-router";
import {
  ChevronLeft,
  Crosshair,
  Gauge,
  Hourglass,
  type LucideIcon,
  Radar,
  SlidersHorizontal,
  TriangleAlert,
  Undo2,
} from "lucide-react";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "~/api/graphql";
import { useLive } from "~/api/live";
import { Claims } from "~/execution/claims";
import { describe, Facts, UnknownFacts } from "~/execution/facts";
import { Whole } from "~/execution/fragments";
import { Links } from "~/execution/links";
import { Rules } from "~/execution/rules";
import { Outcome, sentence } from "~/execution/state";
import { DocumentTitle, Loaded, Section } from "~/ui/page";
import { Badge } from "~/ui/state";
import { Countdown, Time } from "~/ui/time";
import { duration, humanize } from "~/words";
import { Answer } from "./answer";
import { History } from "./history";

const Review = graphql(
  `
  query Review($id: ID!) {
    approval(id: $id) {
      id state planHash expiresAt
      votes { name approve comment at }
      execution { ...Whole limits { used max limit { id windowSeconds review } } }
    }
  }
`,
  [Whole],
);

export type Approval = ResultOf<typeof Review>["approval"];

export default function ReviewPage() {
  const { id } = useParams({ from: "/shell/approvals/$id" });
  const live = useLive(Review, { id });
  return (
    <div className="mx-auto flex max-w-3xl flex-col gap-5 px-4 pt-4 md:px-8 md:pt-8">
      <DocumentTitle>{live.data ? sentence(live.data.approval.execution) : "Approval"}</DocumentTitle>
      <Loaded live={live}>{({ approval }) => <Request approval={approval} />}</Loaded>
    </div>
  );
}

// A phone's first screen holds all that a decision needs. The evidence for it follows.
function Request({ approval }: { approval: Approval }) {
  const { execution } = approval;
  const pending = approval.state === "PENDING";
  const holding = execution.rules.filter((rule) => rule.forbid);
  return (
    <>
      <header className="flex flex-col gap-1">
        <div className="mb-2 flex items-center justify-between">
          <Link to="/approvals" className="-ml-1 flex items-center text-muted hover:text-ink">
            <ChevronLeft size={16} aria-hidden /> Approvals
          </Link>
          {pending && (
            <span className="text-base">
              <Countdown until={approval.expiresAt} />
            </span>
          )}
        </div>
        <h1 className="font-semibold text-xl tracking-tight">{sentence(execution)}</h1>
        <p className="text-muted">
          Asked by {!execution.origin && "the agent "}
          <span className="font-medium text-ink">{execution.origin?.by ?? execution.agent.name}</span> in {execution.agent.space},{" "}
          <Time at={execution.createdAt} /> ·{" "}
          <Link to="/activity" search={{ open: execution.ref }} className="link">
            {execution.ref}
          </Link>
        </p>
      </header>
      <div className="flex flex-col gap-2">
        {!pending && <Outcome execution={execution} />}
        <Links execution={execution} />
        <UnknownFacts execution={execution} />
        <Glance execution={execution} pending={pending} />
      </div>
      {approval.votes.length > 0 && <Votes votes={approval.votes} />}
      {holding.length > 0 && (
        <Section title={holding.length > 1 ? "The rules that held it" : "The rule that held it"}>
          <Rules rules={holding} />
        </Section>
      )}
      <Facts execution={execution} />
      <History execution={execution} />
      <Claims execution={execution} />
      {pending ? <Answer approval={approval} /> : <div className="h-4" />}
    </>
  );
}

function Line({ icon: Icon, children }: { icon: LucideIcon; children: ReactNode }) {
  return (
    <li className="flex gap-2.5">
      <Icon size={16} className="mt-0.75 shrink-0 text-muted" aria-hidden />
      <span>{children}</span>
    </li>
  );
}

/** One line for each thing that a reviewer weighs. */
function Glance({ execution, pending }: { execution: Approval["execution"]; pending: boolean }) {
  const { facts, actionType, compromise } = execution;
  const [kind, environment, criticality] = describe(facts.resource.inventory).map(({ value }) => value);
  const given = Object.entries(execution.arguments).map(([name, value]) => `${humanize(name)}: ${value}`);
  return (
    <ul className="flex flex-col gap-2 rounded-lg border p-3 text-base">
      <Line icon={Crosshair}>
        <b className="font-semibold">{kind ?? "Unclassified target"}</b>
        {environment && ` in ${environment}`}
        {criticality && `, criticality ${criticality}`}
      </Line>
      {pending && <Line icon={Hourglass}>{execution.explanation}</Line>}
      {compromise && (
        <Line icon={Radar}>
          <b className="font-semibold">{humanize(compromise)}</b>, by{" "}
          {facts.signals.map(({ source, verdict }) => `${source.name} (${verdict})`).join(" and ")}
        </Line>
      )}
      {given.length > 0 && <Line icon={SlidersHorizontal}>{given.join(", ")}</Line>}
      {pending &&
        execution.limits.map(({ used, max, limit }) => (
          <Line key={limit.id} icon={Gauge}>
            <b className={`font-semibold ${used >= max ? "text-warn" : ""}`}>
              {Math.max(max - used, 0)} of {max} remain
            </b>{" "}
            in {limit.id} ({duration(limit.windowSeconds)}){used >= max && !limit.review && ", which no approval overrides"}
          </Line>
        ))}
      {actionType.inverse ? (
        <Line icon={Undo2}>Can be undone, with {actionType.inverse}</Line>
      ) : (
        <Line icon={TriangleAlert}>
          <b className="font-semibold text-warn">Cannot be undone</b>
        </Line>
      )}
    </ul>
  );
}

function Votes({ votes }: Pick<Approval, "votes">) {
  return (
    <Section title="Answers">
      <ul className="divide-y rounded-lg border">
        {votes.map(({ name, approve, comment, at }) => (
          <li key={name} className="px-3 py-2">
            <Badge tone={approve ? "good" : "bad"}>{approve ? "Approved" : "Denied"}</Badge> by {name}, <Time at={at} />
            {comment && <p className="mt-1 whitespace-pre-wrap text-muted">{comment}</p>}
          </li>
        ))}
      </ul>
    </Section>
  );
}
