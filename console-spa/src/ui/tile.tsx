import { Link, type LinkProps } from "@tanstack/react-router";
import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

type Props = Pick<LinkProps, "to" | "search"> & { label: string; count: number; worrying?: boolean; children: ReactNode };

/** A count that leads to what it counts. A worrying one stands out unless it is zero. */
export function Tile({ label, count, worrying = true, children, ...where }: Props) {
  const alarmed = worrying && count > 0;
  return (
    <Link {...where} className="flex min-w-0 flex-col rounded-lg border p-3 hover:bg-canvas md:p-4">
      <span className="font-medium max-md:text-xs">{label}</span>
      <span
        className={`mt-auto flex items-center gap-1.5 font-semibold text-xl tabular-nums md:mt-1 ${alarmed ? "text-warn" : ""}`}
      >
        {count.toLocaleString()} {alarmed && <TriangleAlert size={15} aria-hidden />}
      </span>
      <span className="line-clamp-2 text-muted text-xs max-md:hidden">{children}</span>
    </Link>
  );
}
