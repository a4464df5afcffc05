import { Link, useNavigate } from "@tanstack/react-router";
import { Pencil, Scale } from "lucide-react";
import { useEffect } from "react";
import { useWatched } from "~/api/live";
import { useAccounts } from "~/pages/inventory/accounts";
import { useSpaceOptions } from "~/shell/viewer";
import { Button, type ButtonKind } from "~/ui/button";
import { Select } from "~/ui/form";
import { Empty, Loaded, Loading, Page } from "~/ui/page";
import { Badge, Notice } from "~/ui/state";
import { useTabs } from "~/ui/tabs";
import { Time } from "~/ui/time";
import { useUrlParams } from "~/url";
import { plural } from "~/words";
import { activeBundle, type Bundle, changed, type Files } from "./bundle";
import { type Check, useCheck } from "./check";
import { Diff } from "./diff";
import { useDraft } from "./draft";
import { EditActions, failures } from "./edits";
import { FileEditor, Problems } from "./files";
import { StarterDialog } from "./starter";
import { TestResults } from "./tests";
import { TryRequest } from "./try";
import { Versions } from "./versions";
import { WhatIf } from "./what-if";

export default function PoliciesPage() {
  const [{ space = "default" }, setParams] = useUrlParams();
  const spaces = useSpaceOptions();
  const live = useWatched(space, async () => ({ active: await activeBundle(space) }));
  return (
    <Page
      title="Policies"
      about="What agents may ask for, what needs a person, and how much may happen."
      actions={
        spaces.length > 1 && (
          <Select
            aria-label="Space"
            options={spaces}
            value={space}
            onChange={({ target }) => setParams({ space: target.value })}
          />
        )
      }
    >
      <Loaded live={live}>{({ active }) => <Workbench key={space} space={space} active={active} />}</Loaded>
    </Page>
  );
}

/** Every tab works on the same files: the person's edits if there are any, and otherwise the active bundle's. */
function Workbench({ space, active }: { space: string; active: Bundle | null }) {
  const [params] = useUrlParams();
  const navigate = useNavigate();
  const [draft, setDraft] = useDraft(space);
  const before = active?.files ?? [];
  const files = draft?.files ?? before;
  const edited = changed(before, files);
  const editing = edited.length > 0;
  // Edits that have become the active bundle are done with. A hidden tab may not know which is active.
  useEffect(() => {
    if (draft && !editing && !document.hidden) setDraft(undefined);
  });
  const { check, current, report } = useCheck(files);
  const [tab, tabs] = useTabs(
    [
      { id: "files", label: "Files" },
      { id: "try", label: "Try a request" },
      { id: "tests", label: "Tests" },
      { id: "diff", label: "Diff" },
      { id: "what-if", label: "What-if" },
      { id: "versions", label: "Versions" },
    ],
    { space: params.space, file: params.file },
  );
  const edit = (next: Files) =>
    setDraft(changed(before, next).length > 0 ? { base: editing ? draft?.base : active?.shortHash, files: next } : undefined);
  function load(next: Files) {
    edit(next);
    navigate({ to: "/policies", search: { space: params.space } });
  }
  function content() {
    if (tab.id === "versions") return <Versions space={space} active={active} editing={editing} onEdit={load} />;
    if (files.length === 0) return <NoBundle onFiles={load} />;
    if (tab.id === "files") return <FileEditor files={files} edited={edited} problems={check?.problems} onChange={edit} />;
    if (tab.id === "diff") return <Diff before={before} after={files} />;
    if (!check || !current) return <Loading />;
    if (tab.id === "tests") return <TestResults check={check} />;
    if (!check.operations) return <Problems problems={check.problems} />;
    return tab.id === "try" ? (
      <TryRequest space={space} files={files} operations={check.operations} />
    ) : (
      <WhatIf space={space} files={files} />
    );
  }
  return (
    <div className="flex flex-col gap-4">
      {files.length > 0 && (
        <div className="flex flex-wrap items-center justify-between gap-2 rounded-lg border bg-canvas py-2 pr-2 pl-3">
          <p className="flex flex-wrap items-center gap-x-2 gap-y-1 text-muted">
            <Standing active={active} edited={edited.length} />
            <span aria-busy={!current} className="inline-flex">
              {check && <Health check={check} />}
            </span>
          </p>
          {editing ? (
            <EditActions {...{ space, active, files, check }} onProblems={report} onDone={() => setDraft(undefined)} />
          ) : (
            <FromStarter kind="quiet" onFiles={load} />
          )}
        </div>
      )}
      {editing && active && draft?.base !== active.shortHash && (
        <Notice tone="warn" title={`${active.shortHash} was activated after you began these edits`}>
          Activating yours would undo what it changed. The diff shows both.
        </Notice>
      )}
      {tabs}
      {content()}
    </div>
  );
}

function Standing({ active, edited }: { active: Bundle | null; edited: number }) {
  return edited > 0 ? (
    <>
      <Badge tone="busy" icon={Pencil}>
        Not active yet
      </Badge>
      {plural(edited, "file")} edited, and kept in this browser
    </>
  ) : (
    <>
      <Badge tone="good">Active</Badge>
      <code className="text-ink text-xs">{active?.shortHash}</code>
      {active?.activatedAt && (
        <span>
          activated <Time at={active.activatedAt} />
        </span>
      )}
    </>
  );
}

function Health({ check }: { check: Check }) {
  if (check.problems.length > 0) return <Badge tone="bad">{plural(check.problems.length, "problem")}</Badge>;
  if (failures(check) > 0) return <Badge tone="warn">{plural(failures(check), "failing test")}</Badge>;
  return <Badge tone="good">{check.tests ? plural(check.tests.length, "passing test") : "Compiles"}</Badge>;
}

function FromStarter({ kind, onFiles }: { kind: ButtonKind; onFiles: (files: Files) => void }) {
  const accounts = useAccounts().data;
  if (accounts?.length === 0) {
    return (
      <Link to="/connections" className="link text-ink">
        Connect an account first
      </Link>
    );
  }
  return (
    <StarterDialog
      accounts={accounts ?? []}
      trigger={
        <Button kind={kind} disabled={!accounts}>
          Start from a template
        </Button>
      }
      submit="Open in the editor"
      about="Nothing changes until you activate it."
      onFiles={onFiles}
    />
  );
}

function NoBundle({ onFiles }: { onFiles: (files: Files) => void }) {
  return (
    <Empty icon={Scale} title="This space has no active bundle">
      <p className="mb-3">Until it has one, every request from its agents is turned away.</p>
      <FromStarter kind="primary" onFiles={onFiles} />
    </Empty>
  );
}
