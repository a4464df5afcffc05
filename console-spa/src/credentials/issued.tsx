import { Button } from "~/ui/button";
import { Code, Secret } from "~/ui/copy";
import { Dialog } from "~/ui/dialog";
import { Section } from "~/ui/page";

/** A way to try a new token. */
export type Example = (secret: string) => { about: string; command: string };

export function IssuedDialog({ secret, example, onClose }: { secret: string; example: Example; onClose: () => void }) {
  const { about, command } = example(secret);
  return (
    <Dialog title="Your new token" onClose={onClose}>
      <Secret what="token" value={secret} />
      <Section title="Try it" about={about}>
        <Code what="command">{command}</Code>
      </Section>
      <Button kind="primary" className="self-end" onClick={onClose}>
        Done
      </Button>
    </Dialog>
  );
}

/** A curl line that posts JSON to this gateway. */
export const curl = (path: string, secret: string, body: object) =>
  `curl -s ${location.origin}${path} -H 'Authorization: Bearer ${secret}' -H 'Content-Type: application/json' -d '${JSON.stringify(body).replaceAll("'", "'\\''")}'`;
