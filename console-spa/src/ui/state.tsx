import { CircleCheck, CircleDashed, CircleMinus, CircleX, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

const tones = {
  good: { style: "bg-good-soft text-good", icon: CircleCheck },
  warn: { style: "bg-warn-soft text-warn", icon: TriangleAlert },
  bad: { style: "bg-bad-soft text-bad", icon: CircleX },
  busy: { style: "bg-busy-soft text-busy", icon: CircleDashed },
  neutral: { style: "bg-subtle text-muted", icon: CircleMinus },
};

export type Tone = keyof typeof tones;

type Props = { tone: Tone; icon?: LucideIcon; children?: ReactNode };

/** A state: an icon, a word and a colour. */
export function Badge({ tone, icon: Icon = tones[tone].icon, children }: Props) {
  return (
    <span
      className={`inline-flex shrink-0 items-center gap-1 whitespace-nowrap rounded px-1.5 py-px align-middle font-medium text-xs ${tones[tone].style}`}
    >
      <Icon size={12} aria-hidden />
      {children}
    </span>
  );
}

/** Labels that are not states, such as groups and roles. */
export function Tags({ values, none = "None" }: { values: readonly string[]; none?: string }) {
  if (values.length === 0) return <span className="text-muted">{none}</span>;
  return (
    <span className="inline-flex flex-wrap gap-1">
      {values.map((value) => (
        <span key={value} className="rounded border px-1.5 text-ink text-xs">
          {value}
        </span>
      ))}
    </span>
  );
}

/** Something that the reader must not miss. */
export function Notice({
  tone,
  icon: Icon = tones[tone].icon,
  title,
  action,
  children,
}: Props & { title?: ReactNode; action?: ReactNode }) {
  return (
    <div
      role={tone === "bad" ? "alert" : "status"}
      className={`flex items-center gap-3 rounded-lg px-3 py-2.5 ${tones[tone].style}`}
    >
      <div className="flex min-w-0 flex-1 gap-2">
        <Icon size={16} className="mt-0.5 shrink-0" aria-hidden />
        <div className="min-w-0">
          {title && <p className="font-semibold">{title}</p>}
          <div className="text-ink">{children}</div>
        </div>
      </div>
      {action}
    </div>
  );
}
