import { Link } from "@tanstack/react-router";
import { RotateCw, Undo2 } from "lucide-react";
import { Notice } from "~/ui/state";
import type { Whole } from "./fragments";

export function RefLink({ to }: { to: string }) {
  return (
    <Link to="/activity" search={{ open: to }} className="link relative whitespace-nowrap">
      {to}
    </Link>
  );
}

/** Makes a whole row of a list open an execution, by its id or its ref. */
export function RowLink({ to, children }: { to: string; children: string }) {
  return (
    <Link to="/activity" search={{ open: to }} className="row-link">
      {children}
    </Link>
  );
}

/** What a person made this execution from, and what they made of it. */
export function Links({ execution: { origin, agent, resubmittedAs, reversedBy } }: { execution: Whole }) {
  return (
    <>
      {origin && (
        <Notice tone="neutral" icon={origin.kind === "UNDO" ? Undo2 : RotateCw}>
          {origin.by} {origin.kind === "UNDO" ? "asked to undo" : `resubmitted the agent ${agent.name}'s`}{" "}
          <RefLink to={origin.original.ref} />: “{origin.reason}”
        </Notice>
      )}
      {resubmittedAs && (
        <Notice tone="neutral" icon={RotateCw}>
          It was resubmitted as <RefLink to={resubmittedAs.ref} />.
        </Notice>
      )}
      {reversedBy && (
        <Notice tone="neutral" icon={Undo2}>
          It was undone by <RefLink to={reversedBy.ref} />.
        </Notice>
      )}
    </>
  );
}
