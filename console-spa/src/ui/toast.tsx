import { createStore } from "~/store";

const shown = createStore("");
let timer: number | undefined;

/** Says for a moment that something was done. Errors belong where they happened, not here. */
export function toast(message: string) {
  shown.set(message);
  clearTimeout(timer);
  timer = setTimeout(() => shown.set(""), 4000);
}

export function Toasts() {
  const message = shown.useValue();
  return (
    <div aria-live="polite" className="pointer-events-none fixed inset-x-4 bottom-6 z-60 flex justify-center">
      {message && <p className="rounded-lg bg-ink px-3 py-2 font-medium text-surface shadow-lg">{message}</p>}
    </div>
  );
}
