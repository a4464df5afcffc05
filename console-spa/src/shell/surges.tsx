import { Link, useLocation } from "@tanstack/react-router";
import { ChevronsUp } from "lucide-react";
import { nodes } from "~/api/live";
import { buttonStyle } from "~/ui/button";
import { Notice } from "~/ui/state";
import { Time } from "~/ui/time";
import { useShell } from "./viewer";

/** A raised limit, or one that waits to be, is on every page but its own. */
export function SurgeBanners() {
  const { pathname } = useLocation();
  return nodes(useShell().surges)
    .filter(({ id }) => !pathname.endsWith(id))
    .map(({ id, state, limit, max, usualMax, proposedBy, lapsesAt }) => (
      <Notice
        key={id}
        tone={state === "ACTIVE" ? "busy" : "warn"}
        icon={ChevronsUp}
        title={
          state === "ACTIVE" ? `${limit} is raised to ${max.toLocaleString()}` : `A surge of ${limit} waits for a second person`
        }
        action={
          <Link to="/surges/$id" params={{ id }} className={`${buttonStyle()} text-ink`}>
            Open
          </Link>
        }
      >
        {state === "ACTIVE" ? (
          <>
            It goes back to {usualMax.toLocaleString()} <Time at={lapsesAt} />.
          </>
        ) : (
          `${proposedBy} asks for ${max.toLocaleString()} instead of ${usualMax.toLocaleString()}.`
        )}
      </Notice>
    ));
}
