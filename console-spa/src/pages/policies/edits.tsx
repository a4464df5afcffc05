import { ApiError, type Problem } from "~/api/client";
import { useShell } from "~/shell/viewer";
import { Button } from "~/ui/button";
import { Confirm, FormDialog } from "~/ui/dialog";
import { Notice } from "~/ui/state";
import { toast } from "~/ui/toast";
import { plural } from "~/words";
import { activate, type Bundle, type Files, store } from "./bundle";
import type { Check } from "./check";
import { Diff } from "./diff";

export const failures = (check?: Check) => check?.tests?.filter(({ passed }) => !passed).length ?? 0;

type Props = {
  space: string;
  active: Bundle | null;
  files: Files;
  check?: Check;
  onProblems: (problems: Problem[]) => void;
  onDone: () => void;
};

/** What can be done with edits: discard them, store them as a version, or activate them. */
export function EditActions({ space, active, files, check, onProblems, onDone }: Props) {
  async function activateEdits() {
    try {
      await activate(await store(space, files));
    } catch (error) {
      if (error instanceof ApiError && error.problems.length > 0) onProblems(error.problems);
      throw error;
    }
    onDone();
  }
  return (
    <div className="flex flex-wrap gap-2">
      <Confirm
        trigger={<Button kind="quiet">Discard</Button>}
        verb="Discard"
        object={`your edits to ${space}`}
        about="They cannot be brought back, unless they were saved as a version."
        onSubmit={async () => onDone()}
      />
      {useShell().can("ADMIN") && (
        <>
          <FormDialog
            trigger={<Button>Save as a version</Button>}
            title="Save as a version?"
            about="Others can then read it and try it under Versions. It decides nothing until it is activated."
            submit="Save"
            onSubmit={async () => toast(`Saved as ${(await store(space, files)).shortHash}`)}
          />
          <FormDialog
            trigger={<Button kind="primary">Activate</Button>}
            title={`Activate your edits in ${space}?`}
            about={`They decide every request from then on.${active ? ` You can roll back to ${active.shortHash}.` : ""}`}
            submit="Activate"
            onSubmit={activateEdits}
          >
            {failures(check) > 0 && <Notice tone="warn">This bundle has {plural(failures(check), "failing test")}.</Notice>}
            {active && <Diff before={active.files} after={files} />}
          </FormDialog>
        </>
      )}
    </div>
  );
}
