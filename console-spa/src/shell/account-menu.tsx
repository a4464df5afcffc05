import { Link } from "@tanstack/react-router";
import { Check, ChevronsUpDown, LogOut, Monitor, Moon, Sun, UserRound } from "lucide-react";
import { DropdownMenu as Menu } from "radix-ui";
import { post, session } from "~/api/client";
import { toast } from "~/ui/toast";
import { theme } from "./theme";
import { useShell } from "./viewer";

const themes = [
  { value: "light", label: "Light", Icon: Sun },
  { value: "dark", label: "Dark", Icon: Moon },
  { value: "system", label: "Match system", Icon: Monitor },
];

const item = "flex h-10 cursor-pointer items-center gap-2 rounded px-2 outline-none data-highlighted:bg-subtle md:h-8";

const signOut = () =>
  post("/auth/logout").then(
    () => session.set("none"),
    (error: Error) => toast(`You are still signed in. ${error.message}`),
  );

export function AccountMenu() {
  const { viewer } = useShell();
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger className="flex items-center gap-2 rounded-md p-2 text-left hover:bg-subtle">
        <span className="min-w-0 flex-1">
          <span className="block truncate font-medium">{viewer.person.name}</span>
          {viewer.email !== viewer.person.name && <span className="block truncate text-muted text-xs">{viewer.email}</span>}
        </span>
        <ChevronsUpDown size={14} className="text-muted" aria-hidden />
      </Menu.Trigger>
      <Menu.Portal>
        <Menu.Content sideOffset={4} className="floating w-(--radix-dropdown-menu-trigger-width) p-1">
          <Menu.Item asChild className={item}>
            <Link to="/settings" search={{ tab: "account" }}>
              <UserRound size={14} aria-hidden /> Your account
            </Link>
          </Menu.Item>
          <Menu.RadioGroup aria-label="Theme" value={theme.useValue()} onValueChange={theme.set} className="my-1 border-y py-1">
            {themes.map(({ value, label, Icon }) => (
              <Menu.RadioItem key={value} value={value} className={item}>
                <Icon size={14} aria-hidden /> {label}
                <Menu.ItemIndicator className="ml-auto">
                  <Check size={14} aria-hidden />
                </Menu.ItemIndicator>
              </Menu.RadioItem>
            ))}
          </Menu.RadioGroup>
          <Menu.Item className={item} onSelect={signOut}>
            <LogOut size={14} aria-hidden /> Sign out
          </Menu.Item>
        </Menu.Content>
      </Menu.Portal>
    </Menu.Root>
  );
}
