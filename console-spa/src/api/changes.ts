import { changes } from "./client";

const soonest = 1000; // a busy tenant's log moves all the time
const firstRetry = 1000;
const backstop = 15_000; // for what changes with no event, such as a limit's window rolling on

let listeners = 0;
let stream: AbortController | undefined;
let due = false;
let announced = 0;

function announce() {
  if (due) return;
  due = true;
  const wait = Math.max(announced + soonest - Date.now(), 0);
  setTimeout(() => {
    due = false;
    announced = Date.now();
    changes.set(changes.get() + 1);
  }, wait);
}

async function listen(signal: AbortSignal) {
  const { body } = await fetch("/graphql", {
    method: "POST",
    headers: { "Content-Type": "application/json", Accept: "text/event-stream" },
    body: JSON.stringify({ query: "subscription { changes }" }),
    signal,
  });
  const reader = body?.getReader();
  // What an event says does not matter, only that one came.
  while (reader && !(await reader.read()).done) announce();
}

/** A stream that ends or fails counts as a change, so the queries find out why, and with no stream this is polling. */
async function follow(signal: AbortSignal) {
  const timer = setInterval(announce, backstop);
  signal.addEventListener("abort", () => clearInterval(timer));
  for (let wait = firstRetry; !signal.aborted; wait = Math.min(wait * 2, backstop)) {
    const opened = Date.now();
    await listen(signal).catch(() => {});
    if (!signal.aborted) announce();
    if (Date.now() - opened > backstop) wait = firstRetry;
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
}

/** Holds one stream, and only while it is of use: browsers allow an origin few connections. */
function adjust() {
  const wanted = listeners > 0 && !document.hidden;
  if (wanted && !stream) {
    stream = new AbortController();
    follow(stream.signal);
  } else if (!wanted) {
    stream?.abort();
    stream = undefined;
  }
}

document.addEventListener("visibilitychange", adjust);

/** Calls back whenever the gateway's data may have changed. This file is the only code that knows how we find out. */
export function onChange(refetch: () => void) {
  const unsubscribe = changes.subscribe(refetch);
  listeners++;
  adjust();
  return () => {
    unsubscribe();
    listeners--;
    adjust();
  };
}
