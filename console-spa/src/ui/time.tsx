import { Timer } from "lucide-react";
import { useNow } from "~/api/clock";
import { duration } from "~/words";

const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

export const exactTime = (at: string) => exact.format(new Date(at));

/** "5 min ago" or "in 3 days", with the exact time on hover. */
export function Time({ at }: { at: string }) {
  const ago = (useNow() - Date.parse(at)) / 1000;
  const text = Math.abs(ago) < 5 ? "just now" : ago > 0 ? `${duration(ago)} ago` : `in ${duration(-ago)}`;
  return (
    <time dateTime={at} title={exactTime(at)} className="relative whitespace-nowrap tabular-nums">
      {text}
    </time>
  );
}

/** The time left until a deadline. Its last minute is urgent. */
export function Countdown({ until }: { until: string }) {
  const left = Math.max(0, Math.floor((Date.parse(until) - useNow()) / 1000));
  const text =
    left >= 3600
      ? `${Math.floor(left / 3600)} h ${Math.floor(left / 60) % 60} min`
      : `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  return (
    <time
      dateTime={until}
      title={exactTime(until)}
      className={`relative inline-flex items-center gap-1 whitespace-nowrap align-middle font-medium tabular-nums ${left < 60 ? "text-bad" : "text-ink"}`}
    >
      <Timer size={14} aria-hidden />
      {left === 0 ? "Time is up" : `${text} left`}
    </time>
  );
}
