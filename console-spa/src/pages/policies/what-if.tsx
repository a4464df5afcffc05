import { useEffect, useState } from "react";
import { type ApiError, query } from "~/api/client";
import { graphql, type ResultOf } from "~/api/graphql";
import type { Live } from "~/api/live";
import { RowLink } from "~/execution/links";
import { hoursAgo, periods } from "~/ui/filters";
import { Select } from "~/ui/form";
import { type Column, List } from "~/ui/list";
import { Loaded, Section } from "~/ui/page";
import { Notice } from "~/ui/state";
import { exactTime, Time } from "~/ui/time";
import { capitalize, plural } from "~/words";
import type { Files } from "./bundle";
import { Shift } from "./verdict";

const Replay = graphql(`
  query WhatIf($input: WhatIfInput!) {
    whatIf(input: $input) {
      decisions changed notRecorded refusals truncated through
      totals { from to cause count }
      changes { id: ref at agent operation target from to }
    }
  }
`);
type Trial = ResultOf<typeof Replay>["whatIf"];

const columns: Column<Trial["changes"][number]>[] = [
  {
    header: "Target",
    place: "main",
    cell: ({ id, target }) => <RowLink to={id}>{target}</RowLink>,
  },
  { header: "Operation", cell: (change) => change.operation },
  { header: "Agent", cell: (change) => change.agent },
  { header: "When", cell: (change) => <Time at={change.at} /> },
  { header: "Change", place: "end", cell: (change) => <Shift {...change} /> },
];

/** Replays history under some files. That is costly, so it runs once for each text and period, and is not live. */
export function WhatIf({ space, files }: { space: string; files: Files }) {
  const [period, setPeriod] = useState("30d");
  const [trial, setTrial] = useState<Live<Trial>>({});
  const text = JSON.stringify(files);
  useEffect(() => {
    let wanted = true;
    setTrial({});
    const since = hoursAgo(periods.find(({ value }) => value === period)?.hours ?? 0);
    query(Replay, { input: { space, since, files: JSON.parse(text) } })
      .then(
        ({ whatIf }) => ({ data: whatIf }),
        (error: ApiError) => ({ error }),
      )
      .then((answer) => wanted && setTrial(answer));
    return () => {
      wanted = false;
    };
  }, [space, text, period]);
  return (
    <Section
      title="Past requests, decided again"
      about="Nothing is changed or sent."
      actions={
        <Select
          aria-label="Period"
          className="w-36! shrink-0"
          options={periods}
          value={period}
          onChange={({ target }) => setPeriod(target.value)}
        />
      }
    >
      <Loaded live={trial}>{(data) => <Findings {...data} />}</Loaded>
    </Section>
  );
}

function Findings({ decisions, changed, notRecorded, refusals, truncated, through, totals, changes }: Trial) {
  const headline = `${changed ? changed.toLocaleString() : "None"} of ${plural(decisions, "decision")} would change`;
  return (
    <>
      <Notice
        tone={totals.length > 0 || truncated ? "warn" : decisions ? "good" : "neutral"}
        title={decisions ? headline : "Nothing was decided in that time"}
      >
        {totals.some(({ to }) => to === "REQUIRE_APPROVAL") && "A request that would now be held is taken to get no approval. "}
        {notRecorded > 0 && `${plural(notRecorded, "decision")} cannot be made again, for want of facts that were not recorded. `}
        {refusals > 0 && `It leaves out ${plural(refusals, "refused request")}. `}
        {truncated &&
          through &&
          `It stopped at ${exactTime(through)}. Choose a shorter time, or run interlock replay --bundle on an export.`}
      </Notice>
      <ul aria-label="Causes" className="divide-y rounded-lg border empty:hidden">
        {totals.map((total) => (
          <li key={total.from + total.to + total.cause} className="flex flex-wrap items-center gap-x-3 gap-y-1 p-3">
            <b className="min-w-6 font-semibold tabular-nums">{total.count.toLocaleString()}</b>
            <Shift {...total} /> {capitalize(total.cause)}
          </li>
        ))}
      </ul>
      <List label="Decisions that change" list={{ data: changes }} columns={columns} empty={null} />
      {changes.length < changed + notRecorded && <p className="text-muted">These are the oldest {changes.length}.</p>}
    </>
  );
}
