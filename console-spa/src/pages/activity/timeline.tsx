import { graphql, type ResultOf } from "~/api/graphql";
import { states } from "~/execution/state";
import { Time } from "~/ui/time";
import { humanize } from "~/words";

export const Step = graphql(`fragment Step on TimelineStep { seq at kind actor transitions note }`);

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
              <span className="font-medium text-ink">{humanize(kind.replace("execution.", ""))}</span>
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
