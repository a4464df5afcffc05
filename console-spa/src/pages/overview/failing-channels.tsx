import { Link } from "@tanstack/react-router";
import { buttonStyle } from "~/ui/button";
import { Notice } from "~/ui/state";
import { plural } from "~/words";

export function FailingChannels({ channels }: { channels: { name: string; failing: number }[] }) {
  return channels
    .filter(({ failing }) => failing > 0)
    .map(({ name, failing }) => (
      <Notice
        key={name}
        tone="bad"
        action={
          <Link to="/connections" search={{ channel: name }} className={`${buttonStyle()} text-ink`}>
            See why
          </Link>
        }
      >
        {plural(failing, "notice")} could not be delivered to {name}.
      </Notice>
    ));
}
