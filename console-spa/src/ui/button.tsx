import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

const kinds = {
  primary: "border-transparent bg-ink text-surface hover:opacity-85",
  plain: "border-edge bg-surface hover:bg-subtle",
  quiet: "border-transparent text-muted hover:bg-subtle hover:text-ink",
  danger: "border-transparent bg-bad text-surface hover:opacity-85",
};

export type ButtonKind = keyof typeof kinds;

/** A button's classes, for a link that should look like one. */
export const buttonStyle = (kind: ButtonKind = "plain") =>
  `relative inline-flex min-h-10 shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-md border px-3 font-medium disabled:opacity-50 md:min-h-8 ${kinds[kind]}`;

type Props = ComponentProps<"button"> & { kind?: ButtonKind; icon?: LucideIcon };

/** A button with only an icon needs an aria-label. */
export function Button({ kind, icon: Icon, className = "", children, ...rest }: Props) {
  return (
    <button type="button" className={`${buttonStyle(kind)} ${children ? "" : "w-10 px-0! md:w-8"} ${className}`} {...rest}>
      {Icon && <Icon size={children ? 14 : 16} aria-hidden />}
      {children}
    </button>
  );
}
