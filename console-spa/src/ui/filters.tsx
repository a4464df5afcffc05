import { useEffect, useMemo, useState } from "react";
import { now } from "~/api/clock";
import { useUrlParams } from "~/url";
import { type Option, Select } from "./form";

export const periods = [
  { value: "1h", label: "Last hour", hours: 1 },
  { value: "24h", label: "Last 24 hours", hours: 24 },
  { value: "7d", label: "Last 7 days", hours: 7 * 24 },
  { value: "30d", label: "Last 30 days", hours: 30 * 24 },
];

export const hoursAgo = (hours: number) => new Date(now() - hours * 3_600_000).toISOString();

/** When a period began. It stays where it was when the period was chosen, so rows never drop out of view. */
export function useSince(period?: string) {
  const hours = periods.find(({ value }) => value === period)?.hours;
  return useMemo(() => (hours ? hoursAgo(hours) : undefined), [hours]);
}

/** A select whose choice is the URL parameter `name`. With nothing chosen it shows `all`. */
export function Filter({ name, label, all, options }: { name: string; label: string; all: string; options: Option[] }) {
  const [params, setParams] = useUrlParams();
  const value = params[name] ?? "";
  const unlisted = value && !options.some((option) => option.value === value) ? [{ value, label: value }] : [];
  return (
    <Select
      aria-label={label}
      value={value}
      options={[{ value: "", label: all }, ...options, ...unlisted]}
      className={`flex-[1_1_30%] truncate max-md:pl-2 md:w-auto md:min-w-28 md:max-w-40 md:flex-none ${value ? "border-ink" : "text-muted"}`}
      onChange={({ target }) => setParams({ [name]: target.value })}
    />
  );
}

/** A search box whose text is the URL parameter `q`. */
export function Search({ label, placeholder }: { label: string; placeholder: string }) {
  const [{ q = "" }, setParams] = useUrlParams();
  const [draft, setDraft] = useState<string>();
  useEffect(() => {
    if (draft === undefined) return;
    const timer = setTimeout(() => (draft === q ? setDraft(undefined) : setParams({ q: draft }, { replace: true })), 250);
    return () => clearTimeout(timer);
  });
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={placeholder}
      maxLength={254}
      className="control md:w-56 md:flex-auto"
      value={draft ?? q}
      onChange={({ target }) => setDraft(target.value)}
    />
  );
}
