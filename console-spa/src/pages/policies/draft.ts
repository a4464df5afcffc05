import { useMemo } from "react";
import { useShell } from "~/shell/viewer";
import { createStore } from "~/store";
import type { Files } from "./bundle";

/** Edits that have not been activated. `base` is the bundle that was active when they began. */
type Draft = { base?: string; files: Files };

// Edits live in the browser's storage, so no refresh, link or ended sign-in loses them, and two tabs share one draft.
// What the storage had no room for is held here instead.
const overflow = new Map<string, string>();
const writes = createStore(0);
const written = () => writes.set(writes.get() + 1);
addEventListener("storage", written);
addEventListener("beforeunload", (event) => overflow.size > 0 && event.preventDefault());

export function useDraft(space: string) {
  const key = `interlock.draft.${useShell().viewer.id}.${space}`;
  writes.useValue();
  const text = overflow.get(key) ?? localStorage.getItem(key);
  const draft = useMemo(() => (text ? (JSON.parse(text) as Draft) : undefined), [text]);
  function setDraft(next?: Draft) {
    overflow.delete(key);
    try {
      next ? localStorage.setItem(key, JSON.stringify(next)) : localStorage.removeItem(key);
    } catch {
      overflow.set(key, JSON.stringify(next));
    }
    written();
  }
  return [draft, setDraft] as const;
}
