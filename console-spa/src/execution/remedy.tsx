import { Link } from "@tanstack/react-router";
import { RotateCw, Undo2 } from "lucide-react";
import { useShell } from "~/shell/viewer";
import { buttonStyle } from "~/ui/button";
import type { Params } from "~/url";

type Props = { kind: "resubmit" | "undo"; filters: Params; children?: string };

/** Leads to a remedy's preview, with Activity's filters. Only administrators and approvers see it. */
export function RemedyLink({ kind, filters, children }: Props) {
  const Icon = kind === "undo" ? Undo2 : RotateCw;
  if (!useShell().can("ADMIN", "HUMAN_APPROVER")) return null;
  return (
    <Link to="/remedies/new" search={{ ...filters, open: undefined, tab: undefined, kind }} className={buttonStyle()}>
      <Icon size={14} aria-hidden /> {children ?? (kind === "undo" ? "Undo" : "Resubmit")}
    </Link>
  );
}
