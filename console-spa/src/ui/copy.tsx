import { Copy, KeyRound } from "lucide-react";
import { Button } from "./button";
import { Notice } from "./state";
import { toast } from "./toast";

async function copy(text: string, what: string) {
  try {
    await navigator.clipboard.writeText(text);
    toast(`Copied the ${what}`);
  } catch {
    toast("The browser would not copy. Select the text and copy it yourself.");
  }
}

/** The two ends of an id or hash. One click copies all of it. */
export function CopyId({ value, what = "id" }: { value: string; what?: string }) {
  return (
    <button
      type="button"
      title={value}
      onClick={() => copy(value, what)}
      className="relative inline-flex items-center gap-1.5 font-mono text-muted text-xs hover:text-ink"
    >
      <span className="sr-only">Copy the {what}</span>
      {value.length > 16 ? `${value.slice(0, 8)}…${value.slice(-4)}` : value}
      <Copy size={12} aria-hidden />
    </button>
  );
}

/** Text to read as written. With `what`, it has a button that copies it. */
export function Code({ children, what }: { children: string; what?: string }) {
  return (
    <div className="flex items-start rounded-lg border bg-canvas">
      <pre className="min-w-0 flex-1 whitespace-pre-wrap px-3 py-2.5 font-mono text-xs">{children}</pre>
      {what && (
        <Button kind="quiet" icon={Copy} aria-label={`Copy the ${what}`} className="m-0.5" onClick={() => copy(children, what)} />
      )}
    </div>
  );
}

export function Secret({ value, what }: { value: string; what: string }) {
  return (
    <div className="flex flex-col gap-2">
      <Notice tone="warn" icon={KeyRound}>
        Copy this {what} now. It is never shown again.
      </Notice>
      <Code what={what}>{value}</Code>
    </div>
  );
}
