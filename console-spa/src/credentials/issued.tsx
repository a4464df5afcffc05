import type { ReactNode } from "react";
import { Button } from "~/ui/button";
import { Code, Secret } from "~/ui/copy";
import { Dialog } from "~/ui/dialog";

/** Shows a way to try a new token. */
export type Example = (secret: string) => ReactNode;

export function IssuedDialog({ secret, example, onClose }: { secret: string; example: Example; onClose: () => void }) {
  return (
    <Dialog title="Your new token" onClose={onClose}>
      <Secret what="token" value={secret} />
      {example(secret)}
      <Button kind="primary" className="self-end" onClick={onClose}>
        Done
      </Button>
    </Dialog>
  );
}

/** A command that posts JSON to this gateway. */
export function Curl({ path, secret, body }: { path: string; secret: string; body: object }) {
  const parts = [
    `curl -s ${location.origin}${path}`,
    `-H 'Authorization: Bearer ${secret}'`,
    "-H 'Content-Type: application/json'",
    `-d '${JSON.stringify(body).replaceAll("'", "'\\''")}'`,
  ];
  return <Code what="command">{parts.join(" \\\n  ")}</Code>;
}
