import { lazy, Suspense, useEffect } from "react";
import { createStore } from "~/store";

export const searching = createStore(false);

const Palette = lazy(() => import("./palette"));

/** The one search box. It opens on "/", Ctrl-K or Cmd-K. */
export function SearchBox() {
  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      const typing = (event.target as HTMLElement).closest("input, textarea, select, [contenteditable]");
      if ((event.key === "k" && (event.metaKey || event.ctrlKey)) || (event.key === "/" && !typing)) {
        event.preventDefault();
        searching.set(true);
      }
    }
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  }, []);
  return <Suspense>{searching.useValue() && <Palette onClose={() => searching.set(false)} />}</Suspense>;
}
