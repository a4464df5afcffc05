import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Live } from "~/api/live";
import { capitalize } from "~/words";
import { Notice } from "./state";

type Props = { title: string; about?: ReactNode; actions?: ReactNode; children?: ReactNode };

export function DocumentTitle({ children }: { children: string }) {
  return <title>{`${children} · Interlock`}</title>;
}

/** A page's header, and the column that holds its parts. */
export function Page({ title, about, actions, children }: Props) {
  return (
    <div className="mx-auto flex max-w-6xl flex-col gap-6 p-4 md:p-8">
      <DocumentTitle>{title}</DocumentTitle>
      <header className="flex flex-wrap items-start justify-between gap-3">
        <div className="min-w-0 flex-[1_1_11rem]">
          <h1 className="font-semibold text-xl tracking-tight">{title}</h1>
          {about && <p className="mt-0.5 text-muted">{about}</p>}
        </div>
        {actions && <div className="flex shrink-0 flex-wrap gap-2 max-md:max-w-full">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

export function Section({ title, about, actions, children }: Props) {
  return (
    <section className="flex min-w-0 flex-col gap-2">
      <div className="flex items-center justify-between gap-3">
        <div>
          <h2 className="font-semibold text-base">{title}</h2>
          {about && <p className="text-muted">{about}</p>}
        </div>
        {actions}
      </div>
      {children}
    </section>
  );
}

/** Named values. A row with no value is left out. */
export function Details({ rows }: { rows: [name: string, value: ReactNode][] }) {
  return (
    <dl className="grid grid-cols-[7rem_minmax(0,1fr)] gap-x-3 gap-y-1.5">
      {rows.map(([name, value]) =>
        value || value === 0 ? (
          <div key={name} className="contents">
            <dt className="text-muted">{name}</dt>
            <dd>{value}</dd>
          </div>
        ) : null,
      )}
    </dl>
  );
}

/** Says why there is nothing here, and what to do next. */
export function Empty({ icon: Icon, title, children }: { icon?: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className={`flex flex-col items-center gap-1 rounded-lg border px-4 text-center ${Icon ? "py-12" : "py-5"}`}>
      {Icon && <Icon size={20} className="mb-1 text-muted" aria-hidden />}
      <p className="font-medium">{title}</p>
      <div className="max-w-sm text-muted">{children}</div>
    </div>
  );
}

export function Loading() {
  return (
    <div role="status" aria-busy aria-label="Loading" className="flex flex-col gap-3 py-3 motion-safe:animate-pulse">
      {["w-2/3", "w-5/6", "w-1/2"].map((width) => (
        <div key={width} className={`h-5 rounded bg-subtle ${width}`} />
      ))}
    </div>
  );
}

/** Draws a live query: loading, failed, or its data, with a warning if that could not be refreshed. */
export function Loaded<Data>({ live: { data, error }, children }: { live: Live<Data>; children: (data: Data) => ReactNode }) {
  return (
    <>
      {error && (
        <Notice tone={data ? "warn" : "bad"} title={data ? "This may be out of date" : "This could not be loaded"}>
          {capitalize(error.message)}
        </Notice>
      )}
      {data ? children(data) : !error && <Loading />}
    </>
  );
}
