import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { type ButtonKind, buttonStyle } from "./button";

/** A file that the gateway streams, which the browser saves without holding it in memory. */
export function DownloadLink({ href, kind, children }: { href: string; kind?: ButtonKind; children: ReactNode }) {
  return (
    <a href={href} download className={buttonStyle(kind)}>
      <Download size={14} aria-hidden /> {children}
    </a>
  );
}

/** Saves text as a file, byte for byte. */
export function save(name: string, text: string) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
