/** `look` is a colour and a fill, so that either alone tells the series from the others. */
export type Series = { label: string; look: string };

/** One step of time, with a value for each series. */
export type Step = { at: number; values: number[] };

const moment = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

const inWords = (series: Series[], values: number[]) => series.map(({ label }, i) => `${label}: ${values[i]}`).join(", ");

function Parts({ series, values }: { series: Series[]; values: number[] }) {
  return series.map(
    ({ label, look }, i) =>
      !!values[i] && <div key={label} className={`min-h-0.5 min-w-px ${look}`} style={{ flex: values[i] }} />,
  );
}

export function Legend({ series, values }: { series: Series[]; values: number[] }) {
  return (
    <ul className="flex flex-wrap gap-x-4 gap-y-1">
      {series.map(({ label, look }, i) => (
        <li key={label} className="flex items-center gap-1.5 text-muted">
          <span className={`size-2.5 rounded-xs ${look}`} />
          {label} <b className="font-medium text-ink tabular-nums">{values[i]?.toLocaleString()}</b>
        </li>
      ))}
    </ul>
  );
}

/** One stacked bar, whose full width stands for `of`. */
export function Bar({ series, values, of }: { series: Series[]; values: number[]; of: number }) {
  return (
    <div
      role="img"
      aria-label={inWords(series, values)}
      className="flex h-2 gap-px"
      style={{ width: `${(sum(values) / of) * 100}%` }}
    >
      <Parts series={series} values={values} />
    </div>
  );
}

type Props = { label: string; series: Series[]; steps: Step[]; ceiling?: number };

/** Stacked columns over time, with the same numbers in a table beneath. */
export function Columns({ label, series, steps, ceiling }: Props) {
  const busy = steps.filter(({ values }) => sum(values) > 0);
  const peak = Math.max(0, ...busy.map(({ values }) => sum(values)));
  const top = Math.max(peak, ceiling ?? 0, 1);
  const height = (value: number) => `${(value / top) * 100}%`;
  return (
    <div className="flex flex-col gap-1 text-muted text-xs">
      <div
        role="img"
        aria-label={`${label}. The highest is ${peak}.`}
        className={`relative mt-5 flex h-24 items-end border-edge border-b ${steps.length > 60 ? "" : "gap-px md:gap-0.5"}`}
      >
        <div className="absolute inset-x-0 border-edge border-b border-dashed" style={{ bottom: height(ceiling ?? top) }}>
          {ceiling === undefined ? top.toLocaleString() : `Ceiling ${ceiling.toLocaleString()}`}
        </div>
        {steps.map(({ at, values }) => (
          <div
            key={at}
            title={`${moment.format(at)}\n${inWords(series, values)}`}
            className="relative flex h-full min-w-0 flex-1 items-end hover:bg-subtle"
          >
            <div className="flex w-full flex-col-reverse gap-px" style={{ height: height(sum(values)) }}>
              <Parts series={series} values={values} />
            </div>
          </div>
        ))}
      </div>
      <div className="flex justify-between">
        <span>{steps[0] && moment.format(steps[0].at)}</span>
        <span>Now</span>
      </div>
      {busy.length > 0 && <Figures label={label} series={series} steps={busy} />}
    </div>
  );
}

function Figures({ label, series, steps }: Props) {
  return (
    <details>
      <summary className="w-fit py-1">As a table</summary>
      <table aria-label={label} className="w-full text-right tabular-nums">
        <thead>
          <tr className="*:font-medium">
            <th className="text-left">From</th>
            {series.map(({ label }) => (
              <th key={label}>{label}</th>
            ))}
          </tr>
        </thead>
        <tbody className="text-ink">
          {steps.toReversed().map(({ at, values }) => (
            <tr key={at} className="border-t *:py-1">
              <td className="text-left">{moment.format(at)}</td>
              {series.map(({ label }, i) => (
                <td key={label}>{values[i]?.toLocaleString()}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </details>
  );
}

/** How much of a whole is used or done. The numbers belong beside it, in text. */
export function Meter({ value, of, look = "bg-muted" }: { value: number; of: number; look?: string }) {
  return (
    <div aria-hidden className="h-1.5 overflow-hidden rounded-full bg-subtle">
      <div className={`h-full rounded-full ${look}`} style={{ width: `${of ? Math.min(value / of, 1) * 100 : 100}%` }} />
    </div>
  );
}
