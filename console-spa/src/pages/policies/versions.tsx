import { Link } from "@tanstack/react-router";
import { graphql, type ResultOf } from "~/api/graphql";
import { useLive, useLiveList } from "~/api/live";
import { useShell } from "~/shell/viewer";
import { Button } from "~/ui/button";
import { Confirm, Drawer } from "~/ui/dialog";
import { type Column, List } from "~/ui/list";
import { Details, Empty, Loaded, Section } from "~/ui/page";
import { Badge } from "~/ui/state";
import { Time } from "~/ui/time";
import { type Params, useUrlParams } from "~/url";
import { activate, Bundle, type Files } from "./bundle";
import { Diff } from "./diff";
import { WhatIf } from "./what-if";

const All = graphql(`
  query Bundles($space: ID!, $after: String) {
    list: bundles(space: $space, after: $after) {
      edges { node { id shortHash state createdBy createdAt activatedAt } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);
const One = graphql(`query Bundle($id: ID!, $space: ID!) { bundle(id: $id, space: $space) { ...Bundle } }`, [Bundle]);

type Version = ResultOf<typeof All>["list"]["edges"][number]["node"];

function State({ state, activatedAt }: Version) {
  if (state === "ACTIVE") return <Badge tone="good">Active</Badge>;
  return <Badge tone="neutral">{activatedAt ? "Replaced" : state === "DRAFT" ? "Draft" : "Validated"}</Badge>;
}

const columns: Column<Version>[] = [
  {
    header: "Version",
    place: "main",
    cell: ({ shortHash }) => (
      <Link
        to="/policies"
        search={(old: Params) => ({ ...old, open: shortHash })}
        resetScroll={false}
        className="row-link font-mono"
      >
        {shortHash}
      </Link>
    ),
  },
  { header: "By", cell: (version) => version.createdBy },
  { header: "Stored", cell: (version) => <Time at={version.createdAt} /> },
  { header: "Last activated", place: "wide", cell: ({ activatedAt }) => (activatedAt ? <Time at={activatedAt} /> : "Never") },
  { header: "State", place: "end", cell: (version) => <State {...version} /> },
];

type Props = { space: string; active: Bundle | null; editing: boolean; onEdit: (files: Files) => void };

export function Versions(props: Props) {
  const [{ open }, setParams] = useUrlParams();
  const list = useLiveList(All, { space: props.space });
  return (
    <>
      <List label="Versions" list={list} columns={columns} empty={<Empty title="No version has been stored in this space" />} />
      {open && <VersionDrawer {...props} id={open} onClose={() => setParams({ open: undefined })} />}
    </>
  );
}

function VersionDrawer({ id, space, active, editing, onEdit, onClose }: Props & { id: string; onClose: () => void }) {
  const live = useLive(One, { id, space });
  const admin = useShell().can("ADMIN");
  const edit = "Open in the editor";
  return (
    <Drawer title={`Version ${id}`} about={`A bundle of the space ${space}`} onClose={onClose}>
      <Loaded live={live}>
        {({ bundle }) => (
          <>
            <div className="flex flex-wrap gap-2">
              {admin && bundle.state !== "ACTIVE" && (
                <Confirm
                  trigger={<Button kind="primary">{bundle.activatedAt ? "Roll back to this" : "Activate"}</Button>}
                  verb={bundle.activatedAt ? "Roll back" : "Activate"}
                  object={`${bundle.activatedAt ? "to " : ""}${bundle.shortHash} in ${space}`}
                  danger={false}
                  about="It decides every request from then on, including held ones when they are approved."
                  onSubmit={() => activate(bundle)}
                />
              )}
              {editing ? (
                <Confirm
                  trigger={<Button>{edit}</Button>}
                  verb="Replace"
                  object={`your edits with ${bundle.shortHash}`}
                  about="The editor has changes, which will be lost."
                  onSubmit={async () => onEdit(bundle.files)}
                />
              ) : (
                <Button onClick={() => onEdit(bundle.files)}>{edit}</Button>
              )}
            </div>
            <Details
              rows={[
                ["State", <State key="state" {...bundle} />],
                ["By", bundle.createdBy],
                ["Stored", <Time key="stored" at={bundle.createdAt} />],
                ["Last activated", bundle.activatedAt && <Time key="activated" at={bundle.activatedAt} />],
                ["Git commit", bundle.gitCommit],
              ]}
            />
            {bundle.state !== "ACTIVE" && (
              <>
                <Section title="Against the active bundle">
                  <Diff before={active?.files ?? []} after={bundle.files} />
                </Section>
                <WhatIf space={space} files={bundle.files} />
              </>
            )}
          </>
        )}
      </Loaded>
    </Drawer>
  );
}
