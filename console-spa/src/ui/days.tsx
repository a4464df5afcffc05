import { useUrlParams } from "~/url";
import { useSince } from "./filters";

/** The choice of period under which the URL's `from` and `to` count. */
export const betweenDays = { value: "days", label: "Between dates" };

/** The reader's own midnight, some days after a date such as 2027-01-31. */
function midnight(date: string | undefined, daysLater: number) {
  const at = new Date(`${date}T00:00`);
  at.setDate(at.getDate() + daysLater);
  return Number.isNaN(at.getTime()) ? undefined : at.toISOString();
}

/** Both days are included whole, and either may be left open. */
const spanOfDays = (from?: string, to?: string) => ({ since: midnight(from, 0), until: midnight(to, 1) });

export function Days() {
  return (
    <div className="flex w-full flex-wrap gap-x-3 gap-y-2">
      <Day name="from" label="From" />
      <Day name="to" label="To" />
    </div>
  );
}

function Day({ name, label }: { name: string; label: string }) {
  const [params, setParams] = useUrlParams();
  return (
    <label className="flex items-center gap-2">
      <span className="shrink-0 text-muted max-md:w-10">{label}</span>
      <input
        type="date"
        max="9999-12-30"
        className="control w-auto"
        // Were the URL to drive it, a half-typed date would be wiped.
        defaultValue={params[name]}
        onChange={({ target }) => setParams({ [name]: target.value }, { replace: true })}
      />
    </label>
  );
}

/** The span of time that the URL chooses, as the API's filters take it. */
export function useSpan(): { since?: string; until?: string } {
  const [{ period, from, to }] = useUrlParams();
  const since = useSince(period);
  return period === betweenDays.value ? spanOfDays(from, to) : { since };
}
