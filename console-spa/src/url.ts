import { useNavigate, useSearch } from "@tanstack/react-router";

export type Params = Partial<Record<string, string>>;

/** The page's query string, and a way to change part of it. Filters and open drawers live here, so links can be shared. */
export function useUrlParams() {
  const params: Params = useSearch({ strict: false });
  const navigate = useNavigate();
  const set = (changes: Params, { replace = false } = {}) =>
    navigate({ to: ".", search: (old: Params) => ({ ...old, ...changes }), replace, resetScroll: false });
  return [params, set] as const;
}

export const parseSearch = (text: string): Params => Object.fromEntries(new URLSearchParams(text));

export function stringifySearch(params: Params) {
  const text = new URLSearchParams(Object.entries(params).flatMap(([name, value]) => (value ? [[name, value]] : []))).toString();
  return text && `?${text}`;
}
