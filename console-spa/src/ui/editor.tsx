import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { EditorViewConfig } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { basicSetup, EditorView } from "codemirror";
import { getNonce } from "get-nonce";
import { type RefObject, useEffect, useEffectEvent, useRef } from "react";

const look = [
  EditorView.theme({
    "&": { minHeight: "20rem" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { fontFamily: "var(--font-mono)", lineHeight: "1.5", minHeight: "inherit" },
    ".cm-gutters": { background: "var(--color-canvas)", color: "var(--color-muted)", border: "none" },
    ".cm-activeLine, .cm-activeLineGutter": { background: "none" },
    ".cm-cursor": { borderColor: "var(--color-ink)" },
    ".cm-selectionBackground": { background: "var(--color-edge) !important" },
    ".cm-tooltip, .cm-panels": {
      background: "var(--color-surface)",
      color: "var(--color-ink)",
      border: "1px solid var(--color-edge)",
    },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.keyword, tags.definition(tags.propertyName)], color: "var(--color-busy)" },
      { tag: tags.meta, color: "var(--color-warn)" },
      { tag: [tags.string, tags.number, tags.bool], color: "var(--color-good)" },
      { tag: [tags.comment, tags.punctuation], color: "var(--color-muted)" },
    ]),
  ),
];

type Props = {
  label: string;
  initial: string;
  language: NonNullable<EditorViewConfig["extensions"]>;
  onChange: (text: string) => void;
  viewRef?: RefObject<EditorView | null>;
};

/** A code editor. It keeps its own text, so give it a new `key` to start again. Import it only from a lazily loaded page. */
export function Editor({ label, initial, language, onChange, viewRef }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const changed = useEffectEvent(onChange);
  const create = useEffectEvent(
    () =>
      new EditorView({
        parent: parent.current ?? undefined,
        doc: initial,
        extensions: [
          language,
          look,
          basicSetup,
          EditorView.lineWrapping,
          EditorView.cspNonce.of(getNonce() ?? ""),
          EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
          EditorView.updateListener.of((update) => update.docChanged && changed(update.state.doc.toString())),
        ],
      }),
  );
  useEffect(() => {
    const view = create();
    if (viewRef) viewRef.current = view;
    return () => view.destroy();
  }, [viewRef]);
  return <div ref={parent} className="min-w-0 overflow-hidden rounded-lg border focus-within:border-busy md:text-xs" />;
}
