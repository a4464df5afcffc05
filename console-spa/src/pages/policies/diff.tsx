import { structuredPatch } from "diff";
import { useMemo } from "react";
import { Empty } from "~/ui/page";
import { changed, contentOf, type Files } from "./bundle";

const looks: Record<string, string> = { "+": "bg-good-soft", "-": "bg-bad-soft" };

export function Diff({ before, after }: { before: Files; after: Files }) {
  const names = changed(before, after);
  if (names.length === 0) return <Empty title="Nothing differs from the active bundle" />;
  return names.map((name) => <FileDiff key={name} name={name} before={contentOf(before, name)} after={contentOf(after, name)} />);
}

function FileDiff({ name, before, after }: { name: string; before?: string; after?: string }) {
  const patch = useMemo(() => structuredPatch("", "", before ?? "", after ?? "", "", "", { timeout: 500 }), [before, after]);
  return (
    <div className="shrink-0 overflow-hidden rounded-lg border">
      <p className="bg-canvas px-3 py-2 font-medium">
        {name} <span className="font-normal text-muted">{before === undefined ? "added" : after === undefined && "removed"}</span>
      </p>
      {!patch && <p className="border-t p-3 text-muted">It differs in too many places to show.</p>}
      {patch?.hunks.map(({ oldStart, newStart, lines }) => (
        <div key={oldStart} className="border-t py-1 font-mono text-xs">
          <p className="px-3 font-sans text-muted">From line {Math.max(newStart, 1)}</p>
          {lines.map(
            (line, i) =>
              !line.startsWith("\\") && (
                // biome-ignore lint/suspicious/noArrayIndexKey: a line has no identity but its place
                <p key={i} className={`flex whitespace-pre-wrap px-3 ${looks[line.charAt(0)] ?? "text-muted"}`}>
                  <span className="w-4 shrink-0 select-none">{line.charAt(0)}</span>
                  {line.slice(1)}
                </p>
              ),
          )}
        </div>
      ))}
    </div>
  );
}
