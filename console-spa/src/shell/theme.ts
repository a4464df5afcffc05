import { createStore } from "~/store";

const key = "interlock.theme";

/** "light", "dark" or "system". The style sheet follows the system unless told otherwise. */
export const theme = createStore("system");

theme.subscribe(() => {
  document.documentElement.dataset.theme = theme.get();
  localStorage.setItem(key, theme.get());
});
theme.set(localStorage.getItem(key) ?? "system");
