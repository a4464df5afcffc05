/** Turns a code such as TARGET_NOT_FOUND into "Target not found". */
export const humanize = (code: string) => capitalize(code.toLowerCase().replaceAll("_", " "));

export const capitalize = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export const plural = (count: number, noun: string) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

/** A length of time in its largest unit, such as "5 min". */
export function duration(seconds: number) {
  if (seconds < 60) return `${Math.floor(seconds)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 86400) return `${Math.floor(seconds / 3600)} h`;
  return plural(Math.round(seconds / 86400), "day");
}
