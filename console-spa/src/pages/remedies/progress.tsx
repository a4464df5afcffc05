import { useParams } from "@tanstack/react-router";
import { mutate } from "~/api/client";
import { graphql, type ResultOf } from "~/api/graphql";
import { useLive, useLiveList } from "~/api/live";
import { RefLink } from "~/execution/links";
import { StateBadge } from "~/execution/state";
import { useShell } from "~/shell/viewer";
import { Button } from "~/ui/button";
import { Bar, Legend } from "~/ui/chart";
import { Confirm } from "~/ui/dialog";
import { type Column, List } from "~/ui/list";
import { Empty, Loaded, Page } from "~/ui/page";
import { Badge } from "~/ui/state";
import { useTabs } from "~/ui/tabs";
import { Time } from "~/ui/time";
import { capitalize, plural } from "~/words";
import { parts, partsOf, Remedy, RemedyBadge, titleOf } from "./remedy";

const One = graphql(`query Remedy($id: ID!) { remedy(id: $id) { ...Remedy } }`, [Remedy]);
const Items = graphql(`
  query RemedyItems($id: ID!, $unexecuted: Boolean!, $after: String) {
    list: remedyItems(remedy: $id, unexecuted: $unexecuted, after: $after) {
      edges { node { id: original target waiting ref state note } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);
const Cancel = graphql(`mutation CancelRemedy($id: ID!) { cancelRemedy(id: $id) { id } }`);

const columns: Column<ResultOf<typeof Items>["list"]["edges"][number]["node"]>[] = [
  { header: "Original", cell: (i) => <RefLink to={i.id} /> },
  { header: "Target", place: "main", cell: (i) => i.target },
  { header: "Became", cell: (i) => (i.ref ? <RefLink to={i.ref} /> : capitalize(i.note ?? "")) },
  {
    header: "State",
    place: "end",
    cell: ({ state, waiting }) =>
      state ? (
        <StateBadge execution={{ state, attention: null }} />
      ) : (
        <Badge tone={waiting ? "busy" : "neutral"}>{waiting ? "Waiting" : "Skipped"}</Badge>
      ),
  },
];

export default function ProgressPage() {
  const { id } = useParams({ from: "/shell/remedies/$id" });
  const live = useLive(One, { id });
  const remedy = live.data?.remedy;
  return (
    <Page
      title={remedy ? titleOf(remedy) : "Resubmit or undo"}
      about={
        remedy && (
          <>
            {remedy.by}, <Time at={remedy.createdAt} />: “{remedy.reason}”
          </>
        )
      }
      actions={useShell().can("ADMIN", "HUMAN_APPROVER") && !!remedy?.progress.waiting && <CancelRest remedy={remedy} />}
    >
      <Loaded live={live}>{({ remedy }) => <Body remedy={remedy} />}</Loaded>
    </Page>
  );
}

function Body({ remedy }: { remedy: Remedy }) {
  const { id, by, progress } = remedy;
  const values = [...partsOf(remedy)];
  const [tab, tabs] = useTabs([
    { id: "all", label: "All" },
    { id: "rest", label: "Not executed" },
  ]);
  const list = useLiveList(Items, { id, unexecuted: tab.id === "rest" });
  return (
    <>
      <div className="flex flex-col gap-3 rounded-lg border p-4">
        <div className="flex flex-wrap items-center justify-between gap-2">
          <Legend series={parts} values={values} />
          <RemedyBadge remedy={remedy} />
        </div>
        <Bar series={parts} values={values} of={progress.total} />
        <p className="text-muted empty:hidden">
          {progress.waiting > 0 && "It goes at each account's send rate, and goes on if you leave this page. "}
          {progress.held > 0 && `Those that are held need an approver other than ${by}.`}
        </p>
      </div>
      {tabs}
      <List label="Items" list={list} columns={columns} empty={<Empty title="Every one was executed" />} />
    </>
  );
}

function CancelRest({ remedy: { id, progress } }: { remedy: Remedy }) {
  return (
    <Confirm
      trigger={<Button>Drop the rest</Button>}
      verb="Drop"
      object={`the ${plural(progress.waiting, "item")} still waiting`}
      about="What has been sent or held stays as it is."
      onSubmit={() => mutate(Cancel, { id })}
    />
  );
}
