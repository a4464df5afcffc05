import { createStore } from "~/store";

let skew = 0;
const clock = createStore(Date.now());
setInterval(() => clock.set(now()), 1000);

/** The gateway's time. Deadlines are its own, and a phone's clock may be minutes out. */
export const now = () => Date.now() + skew;

/** The gateway's time, redrawn every second. */
export function useNow() {
  clock.useValue();
  return now();
}

/** Takes an answer's Date header, which is only good to a second or two. */
export function setClock(header: string | null) {
  const difference = Date.parse(header ?? "") - Date.now();
  skew = Math.abs(difference) > 3000 ? difference : 0;
}
