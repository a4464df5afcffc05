import { useParams } from "@tanstack/react-router";
import { Check, X } from "lucide-react";
import { mutate } from "~/api/client";
import { graphql, type ResultOf } from "~/api/graphql";
import { useLive } from "~/api/live";
import { RemedyLink } from "~/execution/remedy";
import { terms, Usage } from "~/pages/impact/usage";
import { exactSince } from "~/pages/remedies/choices";
import { useShell } from "~/shell/viewer";
import { Button } from "~/ui/button";
import { Meter } from "~/ui/chart";
import { Confirm } from "~/ui/dialog";
import { Form, Submit, type Values } from "~/ui/form";
import { Details, DocumentTitle, Loaded } from "~/ui/page";
import { Notice } from "~/ui/state";
import { Countdown, Time } from "~/ui/time";
import { duration } from "~/words";
import { SurgeBadge, surgeSentence } from "./state";

const One = graphql(
  `
  query Surge($id: ID!) {
    surge(id: $id) {
      id state limit usualMax max seconds reason proposedBy proposedAt confirmedBy confirmedAt lapsesAt endedBy endedAt
      usage { ...Usage }
    }
  }
`,
  [Usage],
);
const Raise = graphql(`mutation ConfirmSurge($id: ID!) { confirmSurge(id: $id) { id } }`);
const End = graphql(`mutation EndSurge($id: ID!) { endSurge(id: $id) { id } }`);

type Surge = ResultOf<typeof One>["surge"];

export default function SurgePage() {
  const { id } = useParams({ from: "/shell/surges/$id" });
  return (
    <div className="mx-auto flex max-w-3xl flex-col gap-5 p-4 md:p-8">
      <DocumentTitle>Surge</DocumentTitle>
      <Loaded live={useLive(One, { id })}>{({ surge }) => <Body surge={surge} />}</Loaded>
    </div>
  );
}

function Body({ surge }: { surge: Surge }) {
  const { state, usage, confirmedAt, endedAt } = surge;
  const open = state === "PROPOSED" || state === "ACTIVE";
  const when = (name: string | null, at: string | null) =>
    at && (
      <>
        {name && `${name}, `}
        <Time at={at} />
      </>
    );
  return (
    <>
      <header className="flex flex-col gap-3">
        <div className="flex items-center justify-between text-base">
          <SurgeBadge state={state} />
          {open && <Countdown until={surge.lapsesAt} />}
        </div>
        <h1 className="font-semibold text-xl tracking-tight">
          {surgeSentence(surge)} for {duration(surge.seconds)}
        </h1>
      </header>
      <blockquote className="border-l-2 pl-3 text-base">{surge.reason}</blockquote>
      {open && !usage && <Notice tone="warn">The limit has been edited or removed since, so this surge has no effect.</Notice>}
      {open && usage && (
        <div className="flex flex-col gap-1.5 rounded-lg border p-3">
          <p className="text-base">
            <b className="font-semibold">
              {usage.used.toLocaleString()} of {usage.max.toLocaleString()}
            </b>{" "}
            are used now.
          </p>
          <Meter value={usage.used} of={usage.max} />
          <p className="text-muted">
            It counts {usage.limit.actions.join(", ")}. Usually it allows {terms(usage.limit)}. Every rule and every other limit
            still applies.
          </p>
        </div>
      )}
      <Details
        rows={[
          ["Proposed by", when(surge.proposedBy, surge.proposedAt)],
          ["Confirmed by", when(surge.confirmedBy, confirmedAt)],
          [surge.endedBy ? "Ended by" : "Lapsed", when(surge.endedBy, endedAt)],
        ]}
      />
      {state === "PROPOSED" && <Answer surge={surge} />}
      {state === "ACTIVE" && <WhileActive surge={surge} />}
    </>
  );
}

const thumb = "max-md:h-12 max-md:flex-1 max-md:text-lg md:w-28";

function Answer({ surge: { id, proposedBy } }: { surge: Surge }) {
  const { can, viewer } = useShell();
  const own = viewer.email === proposedBy;
  const mayConfirm = can("HUMAN_APPROVER") && !own;
  const answer = (values: Values) => (values.text("answer") === "confirm" ? mutate(Raise, { id }) : mutate(End, { id }));
  const buttons = can("ADMIN", "HUMAN_APPROVER") && (
    <>
      <Submit kind="plain" icon={X} name="answer" value="end" className={thumb}>
        {own ? "Withdraw" : "Decline"}
      </Submit>
      {mayConfirm && (
        <Submit icon={Check} name="answer" value="confirm" className={thumb}>
          Confirm
        </Submit>
      )}
    </>
  );
  return (
    <Form onSubmit={answer} footer={buttons}>
      {!mayConfirm && (
        <Notice tone="warn" title="It waits for a second person">
          Any approver but {own ? "you" : proposedBy} can confirm it on this page. They see a link to it when they sign in.
        </Notice>
      )}
    </Form>
  );
}

function WhileActive({ surge: { id, limit, usualMax, proposedAt } }: { surge: Surge }) {
  if (!useShell().can("ADMIN", "HUMAN_APPROVER")) return null;
  // The denials came before the proposal, however long ago that now is.
  const since = exactSince(Date.parse(proposedAt) - 3_600_000);
  return (
    <div className="flex flex-wrap gap-2">
      <RemedyLink kind="resubmit" filters={{ since }}>
        Resubmit what was denied
      </RemedyLink>
      <Confirm
        trigger={<Button>End it now</Button>}
        verb="End"
        object={`the surge of ${limit}`}
        about={`The maximum goes back to ${usualMax.toLocaleString()} at once.`}
        onSubmit={() => mutate(End, { id })}
      />
    </div>
  );
}
