import { Upload } from "lucide-react";
import { useEffect, useState } from "react";
import type { ApiError } from "~/api/client";
import { Button, type ButtonKind } from "~/ui/button";
import { Meter } from "~/ui/chart";
import { Dialog } from "~/ui/dialog";
import { Form, SelectField, Submit, TextField } from "~/ui/form";
import { Notice } from "~/ui/state";
import { toast } from "~/ui/toast";
import { capitalize, plural } from "~/words";
import { accountOptions, type Holding } from "./accounts";
import { type Report, upload } from "./upload";

export function ImportFile({ accounts, kind }: { accounts: Holding[]; kind?: ButtonKind }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button kind={kind} icon={Upload} onClick={() => setOpen(true)}>
        Import a file
      </Button>
      {open && <ImportDialog accounts={accounts} onClose={() => setOpen(false)} />}
    </>
  );
}

function ImportDialog({ accounts, onClose }: { accounts: Holding[]; onClose: () => void }) {
  const [account, setAccount] = useState(accounts[0]?.name ?? "");
  const [file, setFile] = useState<File>();
  const [retireMissing, setRetireMissing] = useState(false);
  const [preview, setPreview] = useState<Report & { error?: ApiError }>({});
  const [importing, setImporting] = useState<Report>();
  // Every choice starts a dry run, so the preview is always of what the button would do.
  useEffect(() => {
    setPreview({});
    if (!file) return;
    const run = new AbortController();
    const show = (next: typeof preview) => run.signal.aborted || setPreview(next);
    upload(file, { account, retireMissing, dryRun: true, signal: run.signal }, show).catch((error) => show({ error }));
    return () => run.abort();
  }, [file, account, retireMissing]);
  async function commit() {
    if (!file) return;
    setImporting({});
    const { total = 0 } = await upload(file, { account, retireMissing, dryRun: false }, setImporting).finally(() =>
      setImporting(undefined),
    );
    toast(`Imported ${plural(total, "resource")}`);
    onClose();
  }
  const footer = (
    <>
      <Button onClick={onClose} disabled={!!importing}>
        Cancel
      </Button>
      <Submit disabled={!preview.summary}>Import</Submit>
    </>
  );
  return (
    <Dialog
      title="Import inventory"
      about="You see what would change before anything does."
      onClose={() => importing || onClose()}
    >
      <Form onSubmit={commit} footer={footer}>
        <fieldset disabled={!!importing} className="flex min-w-0 flex-col gap-4">
          <SelectField
            name="account"
            label="Account"
            options={accountOptions(accounts)}
            value={account}
            onChange={({ target }) => setAccount(target.value)}
          />
          <TextField
            name="file"
            label="File"
            type="file"
            className="w-full text-muted file:mr-3 file:min-h-8 file:cursor-pointer file:rounded-md file:border file:border-edge file:px-3 file:font-medium file:text-ink"
            hint="A Defender or Falcon export, JSON Lines, or CSV with the columns provider_id, hostname or username, and any of role, privilege_class, environment, criticality and tags."
            // Without this, choosing the same file again after mending it would go unnoticed.
            onClick={({ currentTarget }) => {
              currentTarget.value = "";
              setFile(undefined);
            }}
            onChange={({ target }) => setFile(target.files?.[0])}
          />
          <label className="flex gap-2">
            <input
              type="checkbox"
              checked={retireMissing}
              onChange={({ target }) => setRetireMissing(target.checked)}
              className="mt-0.5 size-4 shrink-0 accent-ink"
            />
            Retire what was imported or entered before, and this file leaves out
          </label>
        </fieldset>
        {importing ? <Progress verb="Importing" {...importing} /> : file && <Preview {...preview} />}
      </Form>
    </Dialog>
  );
}

function Progress({ verb, done = 0, total }: Report & { verb: string }) {
  return (
    <div role="status" aria-busy className="flex flex-col gap-1.5 text-muted tabular-nums">
      {total ? `${verb} ${done.toLocaleString()} of ${total.toLocaleString()}` : "Sending the file…"}
      <Meter value={done} of={total || 1} />
    </div>
  );
}

function Preview({ error, ...report }: Report & { error?: ApiError }) {
  if (error) {
    return (
      <Notice tone="bad" title="This file cannot be imported">
        {error.problems.length === 0 && capitalize(error.message)}
        {error.problems.map(({ line, message }) => (
          <p key={`${line} ${message}`}>
            {line > 0 && <b className="font-medium">Line {line}: </b>}
            {message}
          </p>
        ))}
      </Notice>
    );
  }
  const { summary, total = 0, format, notes } = report;
  if (!summary) return <Progress verb="Checking" {...report} />;
  return (
    <div role="status" className="flex flex-col gap-2 rounded-lg border p-3">
      <p>
        {plural(total, "resource")}, in the {format} format. Nothing has changed yet.
      </p>
      <dl className="grid grid-cols-4 gap-2">
        {(["added", "changed", "unchanged", "retired"] as const).map((name) => (
          <div key={name} className={name === "retired" && summary.retired > 0 ? "text-warn" : ""}>
            <dt className="text-muted text-xs">{capitalize(name)}</dt>
            <dd className="font-semibold text-lg tabular-nums">{summary[name].toLocaleString()}</dd>
          </div>
        ))}
      </dl>
      {notes?.map((note) => (
        <p key={note} className={summary.cleared ? "font-medium text-warn" : "text-muted text-xs"}>
          {capitalize(note)}
        </p>
      ))}
    </div>
  );
}
