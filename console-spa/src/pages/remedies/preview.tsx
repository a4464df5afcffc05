import { useNavigate } from "@tanstack/react-router";
import { SearchX } from "lucide-react";
import { useMemo, useState } from "react";
import { mutate, query } from "~/api/client";
import { graphql, type ResultOf, type VariablesOf } from "~/api/graphql";
import { useWatched } from "~/api/live";
import { RefLink } from "~/execution/links";
import { Filters, useFilter } from "~/pages/activity/filters";
import { Button } from "~/ui/button";
import { Confirm } from "~/ui/dialog";
import { Select, TextField, type Values } from "~/ui/form";
import { type Column, List } from "~/ui/list";
import { Empty, Loaded, Page } from "~/ui/page";
import { Badge, Notice } from "~/ui/state";
import { Time } from "~/ui/time";
import { useUrlParams } from "~/url";
import { humanize, plural } from "~/words";
import { type Arguments, ExactSince, InverseArguments, useExactSince } from "./choices";

const Preview = graphql(`
  query RemedyPreview($kind: RemedyKind!, $filter: ExecutionFilter!, $arguments: JSON) {
    preview: remedyPreview(kind: $kind, filter: $filter, arguments: $arguments) {
      more
      rows { id: ref createdAt agent action target standing why }
    }
  }
`);
const Resubmit = graphql(`
  mutation Resubmit($filter: ExecutionFilter!, $only: [ID!]!, $reason: String!) {
    remedy: resubmit(filter: $filter, only: $only, reason: $reason) { id }
  }
`);
const Undo = graphql(`
  mutation Undo($filter: ExecutionFilter!, $only: [ID!]!, $reason: String!, $arguments: JSON) {
    remedy: undo(filter: $filter, only: $only, reason: $reason, arguments: $arguments) { id }
  }
`);

type Scope = VariablesOf<typeof Preview>;
type Row = ResultOf<typeof Preview>["preview"]["rows"][number];

const words = {
  RESUBMIT: {
    verb: "Resubmit",
    noun: "request",
    about: "Send denied or expired requests again. Each is decided afresh, for the same agent.",
    none: "Nothing that matches was denied or has expired",
  },
  UNDO: {
    verb: "Undo",
    noun: "action",
    about: "Ask for the inverse of what was done. Rules and limits apply, and stops do not.",
    none: "Nothing that matches took effect",
  },
};

const standings = {
  READY: <Badge tone="good">Ready</Badge>,
  UNSURE: <Badge tone="warn">Unsure</Badge>,
  LEFT_OUT: <Badge tone="neutral">Left out</Badge>,
};

const views = [{ value: "", label: "Every row" }, ...Object.keys(standings).map((value) => ({ value, label: humanize(value) }))];

const pageSize = 100;

export default function PreviewPage() {
  const kind = useUrlParams()[0].kind === "undo" ? "UNDO" : "RESUBMIT";
  const { filter } = useFilter();
  const [given, setGiven] = useState<Arguments>({});
  const [round, setRound] = useState(0);
  const scope: Scope = { kind, filter: { ...filter, since: useExactSince() ?? filter.since }, arguments: given };
  const key = JSON.stringify([scope, round]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: it is read once for each key, so that rows hold still while they are ticked
  const once = useMemo(() => query(Preview, scope), [key]);
  const live = useWatched(key, () => once);
  const undoing = kind === "UNDO" ? [...new Set(live.data?.preview.rows.map((row) => row.action))] : [];
  const again = () => setRound(round + 1);
  return (
    <Page title={words[kind].verb} about={words[kind].about} actions={<Button onClick={again}>Preview again</Button>}>
      <div className="flex flex-col gap-3">
        <Filters />
        <div className="flex flex-wrap gap-3">
          <ExactSince />
          <InverseArguments undoing={undoing} given={given} onChange={setGiven} />
        </div>
      </div>
      <Loaded live={live}>{({ preview }) => <Rows key={key} scope={scope} {...preview} />}</Loaded>
    </Page>
  );
}

function Rows({ scope, rows, more }: { scope: Scope; rows: Row[]; more: boolean }) {
  const having = (standing: Row["standing"]) => rows.flatMap((row) => (row.standing === standing ? row.id : []));
  const [ready, unsure, leftOut] = [having("READY"), having("UNSURE"), having("LEFT_OUT")];
  const [ticked, setTicked] = useState(new Set(ready));
  const [shown, setShown] = useState(pageSize);
  const [view, setView] = useState("");
  const listed = view ? rows.filter((row) => row.standing === view) : rows;
  const all = ticked.size === ready.length + unsure.length;
  const toggle = (id: string) =>
    setTicked(new Set(ticked.has(id) ? [...ticked].filter((other) => other !== id) : [...ticked, id]));
  const columns: Column<Row>[] = [
    {
      header: "Select",
      place: "lead",
      cell: ({ id, target, standing }) => (
        <label className="-m-3 flex p-3">
          <input
            type="checkbox"
            aria-label={`Select ${id}, ${target}`}
            className="size-4 accent-ink"
            disabled={standing === "LEFT_OUT"}
            checked={ticked.has(id)}
            onChange={() => toggle(id)}
          />
        </label>
      ),
    },
    {
      header: "Target",
      place: "main",
      cell: ({ target, why }) => (
        <>
          <p className="font-medium">{target}</p>
          {why && <p className="text-muted text-xs">{why}</p>}
        </>
      ),
    },
    { header: "Id", cell: ({ id }) => <RefLink to={id} /> },
    { header: "Action", cell: (row) => row.action },
    { header: "Agent", place: "wide", cell: (row) => row.agent },
    { header: "When", cell: (row) => <Time at={row.createdAt} /> },
    { header: "Standing", place: "end", cell: (row) => standings[row.standing] },
  ];
  if (rows.length === 0) {
    return (
      <Empty icon={SearchX} title={words[scope.kind].none}>
        Try a longer time, or fewer filters.
      </Empty>
    );
  }
  return (
    <>
      {more && (
        <Notice tone="warn">These are the newest {rows.length.toLocaleString()}. Narrow the filters to reach the rest.</Notice>
      )}
      <div className="flex flex-col gap-2">
        <div className="flex flex-wrap items-center justify-between gap-2">
          <p className="text-muted">
            {ready.length.toLocaleString()} ready, {unsure.length.toLocaleString()} unsure, {leftOut.length.toLocaleString()} left
            out.
            {unsure.length > 0 && " The unsure ones start unticked."}
          </p>
          <Select
            aria-label="Show"
            className="w-auto"
            options={views}
            value={view}
            onChange={({ target }) => setView(target.value)}
          />
        </div>
        <List
          label="Preview"
          list={{ data: listed.slice(0, shown), loadMore: shown < listed.length ? () => setShown(shown + pageSize) : undefined }}
          columns={columns}
          empty={<Empty title="No row has that standing" />}
        />
      </div>
      {leftOut.length < rows.length && (
        <div className="floating sticky bottom-4 z-20! flex flex-wrap items-center gap-2 self-center p-2 pl-4">
          <span className="font-medium">{ticked.size.toLocaleString()} selected</span>
          <Button kind="quiet" onClick={() => setTicked(new Set(all ? [] : [...ready, ...unsure]))}>
            {all ? "Clear" : "Select all"}
          </Button>
          <Start scope={scope} only={[...ticked]} />
        </div>
      )}
    </>
  );
}

function Start({ scope: { kind, filter, arguments: given }, only }: { scope: Scope; only: string[] }) {
  const navigate = useNavigate();
  const { verb, noun } = words[kind];
  async function start(values: Values) {
    const input = { filter, only, reason: values.text("reason") };
    const { remedy } = await (kind === "UNDO" ? mutate(Undo, { ...input, arguments: given }) : mutate(Resubmit, input));
    await navigate({ to: "/remedies/$id", params: { id: remedy.id } });
  }
  return (
    <Confirm
      trigger={
        <Button kind="primary" disabled={only.length === 0}>
          {verb}
        </Button>
      }
      verb={verb}
      object={plural(only.length, noun)}
      about="Each is checked again first. If a rule holds one, another person must approve it."
      onSubmit={start}
    >
      <TextField name="reason" label="Reason" hint="It is logged with each, and shown to approvers." maxLength={500} required />
    </Confirm>
  );
}
