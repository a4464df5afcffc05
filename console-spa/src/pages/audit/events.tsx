import { Link } from "@tanstack/react-router";
import { SearchX } from "lucide-react";
import { graphql, type ResultOf } from "~/api/graphql";
import { useLive, useLiveList } from "~/api/live";
import { buttonStyle } from "~/ui/button";
import { Code } from "~/ui/copy";
import { betweenDays, Days, useSpan } from "~/ui/days";
import { Drawer } from "~/ui/dialog";
import { Filter, periods, Search } from "~/ui/filters";
import { type Column, List } from "~/ui/list";
import { Details, Empty, Loaded, Section } from "~/ui/page";
import { exactTime, Time } from "~/ui/time";
import { type Params, useUrlParams } from "~/url";
import { humanize } from "~/words";

const Event = graphql(`fragment Event on AuditEvent { id: seq at kind actor { kind name } data }`);
type Event = ResultOf<typeof Event>;

const Log = graphql(
  `
  query Log($filter: AuditEventFilter!, $after: String) {
    list: auditEvents(filter: $filter, after: $after) { edges { node { ...Event } } pageInfo { hasNextPage endCursor } }
  }
`,
  [Event],
);
const One = graphql(`query Event($before: Int!) { auditEventsAfter(seq: $before, first: 1) { ...Event text } }`, [Event]);

const title = ({ kind }: Event) => humanize(kind.replace(".", " "));
const actor = ({ actor: { kind, name } }: Event) =>
  kind === "system" ? "The gateway" : kind === "person" ? name : `${name} (${kind})`;

const executionOf = ({ data }: Event) => (data.execution && typeof data.number === "number" ? `EB-${data.number}` : undefined);

/** Each kind of event has its own data. These are the places where one may name its subject. */
function subject(event: Event) {
  const { email, name, subject, account, space, hash, operation_ref } = {
    ...event.data,
    ...(event.data.request as Event["data"]),
  };
  const version = typeof hash === "string" && hash.slice(0, 12);
  const names = [executionOf(event), email, name, subject, account, version, space, operation_ref];
  return names.find((name): name is string => typeof name === "string" && name !== "");
}

const columns: Column<Event>[] = [
  { header: "No.", cell: ({ id }) => <span className="whitespace-nowrap tabular-nums">{id}</span> },
  {
    header: "Event",
    place: "main",
    cell: (event) => (
      <Link to="/audit" search={(old: Params) => ({ ...old, open: String(event.id) })} resetScroll={false} className="row-link">
        {title(event)}
      </Link>
    ),
  },
  { header: "About", cell: subject },
  { header: "By", cell: actor },
  {
    header: "When",
    place: "end",
    cell: ({ at }) => (
      <span className="text-muted">
        <Time at={at} />
      </span>
    ),
  },
];

export function Events() {
  const [{ q = "", period, open }, setParams] = useUrlParams();
  const search = q.trim();
  const sought = search.includes(".") ? { kind: search } : { execution: search };
  const list = useLiveList(Log, { filter: { ...sought, ...useSpan() } });
  // Half a name, as it is typed, is no fault.
  const unknown = !!search && (list.error?.code === "NOT_FOUND" || list.error?.code === "INVALID_REQUEST");
  return (
    <div className="flex flex-col gap-3">
      <search className="flex flex-wrap gap-2">
        <Search label="Search events" placeholder="EB-n, or a kind such as bundle.activated" />
        <Filter name="period" label="Time" all="Any time" options={[...periods, betweenDays]} />
        {period === betweenDays.value && <Days />}
      </search>
      <List
        label="Events"
        list={unknown ? { data: [] } : list}
        columns={columns}
        empty={
          <Empty icon={SearchX} title="No event matches">
            Search for an execution, such as EB-7, or for a whole kind, such as bundle.activated.
          </Empty>
        }
      />
      {open && <EventDrawer seq={Number(open)} onClose={() => setParams({ open: undefined })} />}
    </div>
  );
}

function EventDrawer({ seq, onClose }: { seq: number; onClose: () => void }) {
  const live = useLive(One, { before: seq - 1 });
  const shown = live.data?.auditEventsAfter[0];
  return (
    <Drawer title={shown ? title(shown) : "Event"} about={`Event ${seq}`} onClose={onClose}>
      <Loaded live={live}>
        {({ auditEventsAfter: [event] }) =>
          event ? (
            <>
              <div className="flex flex-wrap gap-2">
                {executionOf(event) && (
                  <Link to="/activity" search={{ open: executionOf(event) }} className={buttonStyle()}>
                    Open {executionOf(event)}
                  </Link>
                )}
                <Link to="/audit" search={{ q: event.kind }} className={buttonStyle()}>
                  All of this kind
                </Link>
              </div>
              <Details
                rows={[
                  ["Kind", event.kind],
                  ["By", actor(event)],
                  ["When", exactTime(event.at)],
                ]}
              />
              <Section title="What it records">
                <Code>{JSON.stringify(event.data, null, 2)}</Code>
              </Section>
              <details>
                <summary className="mb-2 font-medium">Exactly as it was hashed</summary>
                <Code what="event">{event.text}</Code>
              </details>
            </>
          ) : (
            <Empty title="The log has no such event" />
          )
        }
      </Loaded>
    </Drawer>
  );
}
