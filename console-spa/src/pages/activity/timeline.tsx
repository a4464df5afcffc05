import { graphql, type ResultOf } from "~/api/graphql";
import { states } from "~/execution/state";
import { Time } from "~/ui/time";
import { humanize } from "~/words";

export const Step = graphql(`fragment Step on TimelineStep { seq at kind actor transitions note }`);

const kinds: Record<string, string> = {
  "execution.admitted": "Requested",
  "execution.joined": "Requested again",
  "execution.decided": "Reviewed",
  "execution.resumed": "Approval used",
  "execution.followed": "Effect recorded",
  "execution.linked": "Followed up",
  "execution.expired": "Deadline passed",
  "execution.settled": "Outcome recorded",
};

export function Timeline({ steps }: { steps: ResultOf<typeof Step>[] }) {
  return (
    <ol className="ml-1 flex flex-col gap-3 border-l">
      {steps.map(({ seq, at, kind, actor, transitions, note }) => (
        <li
          key={seq}
          className="relative pl-4 before:absolute before:top-1.5 before:-left-1 before:size-1.75 before:rounded-full before:bg-muted"
        >
          <div className="flex justify-between gap-3 text-muted">
            <p>
              <span className="font-medium text-ink">{kinds[kind] ?? humanize(kind.replace("execution.", ""))}</span>
              {actor && ` · ${actor}`}
            </p>
            <Time at={at} />
          </div>
          <p className="text-muted text-xs">{transitions.map((state) => states[state].label).join(" → ")}</p>
          {note && <p className="whitespace-pre-wrap text-muted text-xs">“{note}”</p>}
        </li>
      ))}
    </ol>
  );
}
