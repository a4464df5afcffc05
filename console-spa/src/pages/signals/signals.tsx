import { Link } from "@tanstack/react-router";
import { Plus, Radar } from "lucide-react";
import { useState } from "react";
import { mutate } from "~/api/client";
import { graphql } from "~/api/graphql";
import { useLiveList } from "~/api/live";
import { useShell } from "~/shell/viewer";
import { Button } from "~/ui/button";
import { FormDialog } from "~/ui/dialog";
import { SelectField, TextField, type Values } from "~/ui/form";
import { type Column, List } from "~/ui/list";
import { Empty, Page } from "~/ui/page";
import { useTabs } from "~/ui/tabs";
import { Time } from "~/ui/time";
import { useUrlParams } from "~/url";
import { duration } from "~/words";
import { SourceDrawer } from "./drawer";
import { Records } from "./records";
import { Freshness, type Kind, kinds, Source, SourceFields, sourceInput } from "./source";
import { SourceToken } from "./token";

const Sources = graphql(
  `query Sources($after: String) { list: sources(after: $after) { edges { node { ...Source } } pageInfo { hasNextPage endCursor } } }`,
  [Source],
);
const Register = graphql(`
  mutation RegisterSource($name: String!, $kind: SourceKind!, $input: SourceInput!) {
    registerSource(name: $name, kind: $kind, input: $input) { secret }
  }
`);

const columns: Column<Source>[] = [
  {
    header: "Source",
    place: "main",
    cell: ({ name }) => (
      <Link to="/signals" search={{ open: name }} resetScroll={false} className="row-link">
        {name}
      </Link>
    ),
  },
  { header: "Writes", cell: ({ kind }) => kinds[kind].label },
  { header: "Last wrote", cell: ({ lastWroteAt }) => lastWroteAt && <Time at={lastWroteAt} /> },
  { header: "Fresh for", place: "wide", cell: ({ freshSeconds }) => (freshSeconds ? duration(freshSeconds) : "Until changed") },
  { header: "Token expires", place: "wide", cell: ({ tokenExpiresAt }) => tokenExpiresAt && <Time at={tokenExpiresAt} /> },
  { header: "State", place: "end", cell: (source) => <Freshness {...source} /> },
];

export default function SignalsPage() {
  const [params, setParams] = useUrlParams();
  const list = useLiveList(Sources, {});
  const [tab, tabs] = useTabs([
    { id: "sources", label: "Sources" },
    { id: "records", label: "Records" },
  ]);
  const empty = (
    <Empty icon={Radar} title="No sources yet">
      Register your EDR, CMDB or case system, so that rules can go by what it says.
    </Empty>
  );
  return (
    <Page
      title="Signals"
      about="The trusted sources of facts, and what they last said."
      actions={useShell().can("ADMIN") && <NewSource />}
    >
      {tabs}
      {tab.id === "records" ? (
        <Records sources={list.data ?? []} />
      ) : (
        <List label="Sources" list={list} columns={columns} empty={empty} />
      )}
      {params.open && <SourceDrawer name={params.open} onClose={() => setParams({ open: undefined })} />}
    </Page>
  );
}

function NewSource() {
  const [kind, setKind] = useState<Kind>("SIGNAL");
  const [secret, setSecret] = useState<string>();
  async function register(values: Values) {
    setSecret(
      (await mutate(Register, { name: values.text("name"), kind, input: sourceInput(kind, values) })).registerSource.secret,
    );
  }
  return (
    <>
      <FormDialog
        trigger={
          <Button kind="primary" icon={Plus}>
            New source
          </Button>
        }
        title="New source"
        about="It gets its token at once."
        submit="Register"
        onSubmit={register}
      >
        <TextField name="name" label="Name" hint="Contracts know it by this name, which never changes." required />
        <SelectField
          name="kind"
          label="Writes"
          hint={kinds[kind].hint}
          options={Object.entries(kinds).flatMap(([value, { label, path }]) => (path ? { value, label } : []))}
          value={kind}
          onChange={({ target }) => setKind(target.value as Kind)}
        />
        <SourceFields kind={kind} />
      </FormDialog>
      {secret && <SourceToken kind={kind} secret={secret} onClose={() => setSecret(undefined)} />}
    </>
  );
}
