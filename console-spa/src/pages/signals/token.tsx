import { IssuedDialog } from "~/credentials/issued";
import { type Kind, kinds } from "./source";

export function SourceToken({ kind, secret, onClose }: { kind: Kind; secret: string; onClose: () => void }) {
  const use = () => (
    <p className="text-muted">
      The source sends it as a bearer token to{" "}
      <code className="text-ink text-xs">
        POST {location.origin}
        {kinds[kind].path}
      </code>
      . Never give it to an agent: facts are trusted because agents cannot write them.
    </p>
  );
  return <IssuedDialog secret={secret} example={use} onClose={onClose} />;
}
