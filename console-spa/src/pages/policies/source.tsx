import { yaml } from "@codemirror/lang-yaml";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorView } from "@codemirror/view";
import { useEffect, useRef } from "react";
import type { Problem } from "~/api/client";
import { Editor } from "~/ui/editor";
import { cedar } from "./cedar";

type Props = { name: string; content: string; problems?: Problem[]; line?: number; onChange: (content: string) => void };

const lineOf = ({ state: { doc } }: EditorView, line: number) => doc.line(Math.min(Math.max(line, 1), doc.lines));

/** One file in the editor, with its problems marked on their lines. Give it the file's name as its key. */
export function Source({ name, content, problems, line, onChange }: Props) {
  const viewRef = useRef<EditorView>(null);
  const replacing = useRef(false);
  // The text changes from outside when edits are discarded, or made in another tab.
  useEffect(() => {
    const view = viewRef.current;
    if (!view || view.state.doc.toString() === content) return;
    replacing.current = true;
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: content } });
    replacing.current = false;
  }, [content]);
  useEffect(() => {
    const view = viewRef.current;
    if (!view) return;
    const marks = (problems ?? []).flatMap(({ file, line, message }) => {
      const { from, to } = lineOf(view, line);
      return file === name ? { from, to, message, severity: "error" as const } : [];
    });
    view.dispatch(setDiagnostics(view.state, marks));
  }, [problems, name]);
  useEffect(() => {
    const view = viewRef.current;
    if (!view || !line) return;
    view.dispatch({ selection: { anchor: lineOf(view, line).from }, scrollIntoView: true });
    view.focus();
  }, [line]);
  const tall = EditorView.theme({ "&": { maxHeight: "max(20rem, 100dvh - 20rem)" } });
  return (
    <Editor
      label={name}
      initial={content}
      language={[name.endsWith(".cedar") ? cedar : yaml(), lintGutter(), tall]}
      viewRef={viewRef}
      onChange={(text) => replacing.current || onChange(text)}
    />
  );
}
