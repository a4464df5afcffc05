import { createRootRoute, createRoute, createRouter, lazyRouteComponent } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { Crashed, NotFound } from "./shell/problems";
import { Home, Shell } from "./shell/shell";
import { type Params, parseSearch, stringifySearch } from "./url";

const root = createRootRoute({ validateSearch: (search) => search as Params });
const shell = createRoute({ getParentRoute: () => root, id: "shell", component: Shell });

const page = <Path extends string>(path: Path, load: () => Promise<{ default: () => ReactNode }>) =>
  createRoute({ getParentRoute: () => shell, path, component: lazyRouteComponent(load) });

const pages = shell.addChildren([
  createRoute({ getParentRoute: () => shell, path: "/", component: Home }),
  createRoute({ getParentRoute: () => shell, path: "$", component: NotFound }),
  page("/approvals", () => import("./pages/approvals/queue")),
  page("/approvals/$id", () => import("./pages/approvals/review")),
  page("/activity", () => import("./pages/activity/activity")),
  page("/remedies/new", () => import("./pages/remedies/preview")),
  page("/remedies/$id", () => import("./pages/remedies/progress")),
  page("/surges/$id", () => import("./pages/surges/surge")),
  page("/overview", () => import("./pages/overview/overview")),
  page("/impact", () => import("./pages/impact/impact")),
  page("/policies", () => import("./pages/policies/policies")),
  page("/signals", () => import("./pages/signals/signals")),
  page("/inventory", () => import("./pages/inventory/inventory")),
  page("/audit", () => import("./pages/audit/audit")),
  page("/agents", () => import("./pages/agents/agents")),
  page("/connections", () => import("./pages/connections/connections")),
  page("/settings", () => import("./pages/settings/settings")),
  page("/api", () => import("./pages/explorer/explorer")),
]);

const entry = <Path extends string>(path: Path, load: () => Promise<{ default: () => ReactNode }>) =>
  createRoute({ getParentRoute: () => root, path, component: lazyRouteComponent(load) });

export const router = createRouter({
  routeTree: root.addChildren([
    pages,
    entry("/setup", () => import("./pages/entry/setup")),
    entry("/welcome", () => import("./pages/entry/welcome")),
  ]),
  parseSearch,
  stringifySearch,
  defaultPreload: "intent",
  defaultErrorComponent: Crashed,
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
