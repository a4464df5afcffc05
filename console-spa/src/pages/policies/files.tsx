import { Link } from "@tanstack/react-router";
import { CircleX, Plus } from "lucide-react";
import { ApiError, type Problem } from "~/api/client";
import { Button } from "~/ui/button";
import { Confirm, FormDialog } from "~/ui/dialog";
import { TextField, type Values } from "~/ui/form";
import { Notice } from "~/ui/state";
import { type Params, useUrlParams } from "~/url";
import { contentOf, type Files, manifestFile, testsFile, withFile } from "./bundle";
import { Source } from "./source";

/** Leads to a line in the editor. */
export const atLine = (file: string, line?: number) => (old: Params) => ({
  space: old.space,
  file,
  line: line ? String(line) : undefined,
});

export function Problems({ problems }: { problems: Problem[] }) {
  if (problems.length === 0) return null;
  return (
    <Notice tone="bad">
      <ul className="flex flex-col gap-1">
        {problems.map(({ file, line, message }) => (
          <li key={`${file}:${line}:${message}`}>
            {file && (
              <Link to="/policies" search={atLine(file, line)} resetScroll={false} className="link mr-2 font-medium">
                {line ? `${file}:${line}` : file}
              </Link>
            )}
            {message}
          </li>
        ))}
      </ul>
    </Notice>
  );
}

type Props = { files: Files; edited: string[]; problems?: Problem[]; onChange: (files: Files) => void };

export function FileEditor({ files, edited, problems, onChange }: Props) {
  const [params, setParams] = useUrlParams();
  const open = files.find(({ name }) => name === params.file) ?? files.find(({ name }) => name.endsWith(".cedar")) ?? files[0];
  async function add(values: Values) {
    const name = values.text("name");
    const fault = (message: string) => new ApiError(message, "INVALID_REQUEST", "name");
    if (!name.endsWith(".cedar") && name !== testsFile && name !== manifestFile)
      throw fault(`must end in .cedar, or be ${testsFile}`);
    if (contentOf(files, name) !== undefined) throw fault("the bundle already has that file");
    onChange(withFile(files, name, ""));
    setParams({ file: name, line: undefined });
  }
  return (
    <div className="grid items-start gap-3 lg:grid-cols-[11rem_minmax(0,1fr)]">
      <nav aria-label="Files" className="flex flex-wrap gap-0.5 lg:flex-col">
        {files.map(({ name }) => (
          <Link
            key={name}
            to="/policies"
            search={atLine(name)}
            resetScroll={false}
            className={`flex min-h-10 items-center gap-2 rounded-md px-2 hover:bg-subtle md:min-h-8 ${name === open?.name ? "bg-subtle font-medium" : "text-muted"}`}
          >
            {name}
            {problems?.some(({ file }) => file === name) ? (
              <CircleX size={13} className="ml-auto shrink-0 text-bad" aria-label="has problems" />
            ) : (
              edited.includes(name) && (
                <span
                  role="img"
                  aria-label="edited"
                  title="Edited"
                  className="mr-1 ml-auto size-1.5 shrink-0 rounded-full bg-ink"
                />
              )
            )}
          </Link>
        ))}
        <FormDialog
          trigger={
            <Button kind="quiet" icon={Plus} className="justify-start! px-2!">
              New file
            </Button>
          }
          title="New file"
          submit="Add file"
          onSubmit={add}
        >
          <TextField name="name" label="Name" hint={`Such as servers.cedar, or ${testsFile}.`} required />
        </FormDialog>
      </nav>
      {open && (
        <div className="flex min-w-0 flex-col gap-2">
          <Source
            key={open.name}
            {...open}
            problems={problems}
            line={Number(params.line)}
            onChange={(content) => onChange(withFile(files, open.name, content))}
          />
          <Problems problems={problems ?? []} />
          {open.name !== manifestFile && (
            <Confirm
              trigger={
                <Button kind="quiet" className="self-end">
                  Remove this file
                </Button>
              }
              verb="Remove"
              object={open.name}
              about="Any edits to it are lost. The active bundle keeps the file until you activate."
              onSubmit={async () => onChange(withFile(files, open.name))}
            />
          )}
        </div>
      )}
    </div>
  );
}
