import { Link } from "@tanstack/react-router";
import { Inbox } from "lucide-react";
import { useState } from "react";
import { graphql, type ResultOf } from "~/api/graphql";
import { useLiveList } from "~/api/live";
import { TargetInBrief } from "~/execution/facts";
import { Summary } from "~/execution/fragments";
import { StateBadge, sentence } from "~/execution/state";
import { useShell } from "~/shell/viewer";
import { Button } from "~/ui/button";
import { type Column, List } from "~/ui/list";
import { Empty, Page } from "~/ui/page";
import { useTabs } from "~/ui/tabs";
import { Countdown, Time } from "~/ui/time";
import { DecideTogether } from "./together";

const Approvals = graphql(
  `
  query Approvals($state: ApprovalState, $after: String) {
    list: approvals(filter: { state: $state }, after: $after) {
      edges { node {
        id state planHash expiresAt
        needs { rule limit }
        votes { name }
        execution { ...Summary origin { by } facts { resource { inventory { role privilegeClass environment criticality } } } }
      } }
      pageInfo { hasNextPage endCursor }
    }
  }
`,
  [Summary],
);

export type Approval = ResultOf<typeof Approvals>["list"]["edges"][number]["node"];

const columns: Column<Approval>[] = [
  {
    header: "Request",
    place: "main",
    cell: (a) => (
      <Link to="/approvals/$id" params={{ id: a.id }} className="row-link">
        {sentence(a.execution)}
      </Link>
    ),
  },
  { header: "Target", cell: (a) => <TargetInBrief inventory={a.execution.facts.resource.inventory} /> },
  { header: "Held by", cell: (a) => a.needs.map((need) => need.rule ?? need.limit).join(", ") },
  { header: "Agent", place: "wide", cell: (a) => a.execution.agent.name },
  { header: "Asked", place: "wide", cell: (a) => <Time at={a.execution.createdAt} /> },
  {
    header: "State",
    place: "end",
    cell: (a) => (a.state === "PENDING" ? <Countdown until={a.expiresAt} /> : <StateBadge execution={a.execution} />),
  },
];

export default function Queue() {
  const { can, viewer } = useShell();
  const [tab, tabs] = useTabs([
    { id: "waiting", label: "Waiting" },
    { id: "all", label: "All" },
  ]);
  const list = useLiveList(Approvals, { state: tab.id === "waiting" ? "PENDING" : null });
  const [ticked, setTicked] = useState<string[]>([]);
  // A copy, so that what the dialog lists is what gets decided, whatever arrives meanwhile.
  const [batch, setBatch] = useState<{ approvals: Approval[]; approve: boolean }>();

  const open = (list.data ?? []).filter(
    (a) =>
      can("HUMAN_APPROVER") &&
      a.state === "PENDING" &&
      ![a.execution.origin?.by, ...a.votes.map((vote) => vote.name)].includes(viewer.email),
  );
  const chosen = open.filter((a) => ticked.includes(a.id));
  const tick: Column<Approval> = {
    header: "Select",
    place: "lead",
    cell: (a) =>
      open.includes(a) && (
        <label className="relative z-10 -m-3 flex p-3">
          <input
            type="checkbox"
            aria-label={`Select ${sentence(a.execution)}`}
            className="size-4 accent-ink"
            checked={ticked.includes(a.id)}
            onChange={({ target }) => setTicked(target.checked ? [...ticked, a.id] : ticked.filter((id) => id !== a.id))}
          />
        </label>
      ),
  };
  return (
    <Page
      title="Approvals"
      about={
        can("HUMAN_APPROVER")
          ? "Requests that wait for a person. Nothing is done until they are approved."
          : "Requests that wait for a person. Only approvers can decide them."
      }
    >
      {tabs}
      <List
        label="Approvals"
        list={list}
        columns={open.length > 0 ? [tick, ...columns] : columns}
        empty={
          <Empty icon={Inbox} title="Nothing is waiting">
            When a rule holds a request for approval, it appears here. You need not reload.
          </Empty>
        }
      />
      {chosen.length > 0 && (
        <div className="floating sticky bottom-4 z-20! flex flex-wrap items-center gap-2 self-center p-2 pl-4">
          <span className="font-medium">{chosen.length} selected</span>
          <Button kind="quiet" onClick={() => setTicked(chosen.length < open.length ? open.map((a) => a.id) : [])}>
            {chosen.length < open.length ? "Select all" : "Clear"}
          </Button>
          <Button onClick={() => setBatch({ approvals: chosen, approve: false })}>Deny</Button>
          <Button kind="primary" onClick={() => setBatch({ approvals: chosen, approve: true })}>
            Approve
          </Button>
        </div>
      )}
      {batch && <DecideTogether {...batch} onClose={() => setBatch(undefined)} />}
    </Page>
  );
}
