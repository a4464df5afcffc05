import type { LinkProps } from "@tanstack/react-router";
import {
  Activity,
  Bot,
  Gauge,
  Inbox,
  LayoutDashboard,
  type LucideIcon,
  Plug,
  Radar,
  Scale,
  ScrollText,
  Server,
  Settings,
  SquareTerminal,
} from "lucide-react";
import { type Role, useShell } from "./viewer";

type Destination = {
  to: NonNullable<LinkProps["to"]>;
  label: string;
  icon: LucideIcon;
  /** Who sees it. Everyone, if left out. */
  roles?: Role[];
  /** The count of things on it that need a person. */
  count?: "approvals" | "attention";
};

const readers: Role[] = ["ADMIN", "ANALYST"];

/** The sidebar and the search box list these, in this order. The first that a person may see is their home. */
const destinations: Destination[] = [
  { to: "/overview", label: "Overview", icon: LayoutDashboard, roles: readers },
  { to: "/approvals", label: "Approvals", icon: Inbox, count: "approvals" },
  { to: "/activity", label: "Activity", icon: Activity, count: "attention" },
  { to: "/impact", label: "Impact", icon: Gauge, roles: readers },
  { to: "/policies", label: "Policies", icon: Scale, roles: readers },
  { to: "/signals", label: "Signals", icon: Radar, roles: readers },
  { to: "/inventory", label: "Inventory", icon: Server, roles: readers },
  { to: "/agents", label: "Agents", icon: Bot, roles: readers },
  { to: "/connections", label: "Connections", icon: Plug, roles: readers },
  { to: "/audit", label: "Audit", icon: ScrollText, roles: readers },
  { to: "/settings", label: "Settings", icon: Settings },
  { to: "/api", label: "API", icon: SquareTerminal },
];

export function useDestinations() {
  const { can } = useShell();
  return destinations.filter(({ roles }) => !roles || can(...roles));
}

/** The page at this path, if the viewer's roles keep them from it. */
export function useBarred(path: string) {
  const open = useDestinations();
  return destinations.find((page) => page.to === path && !open.includes(page));
}
