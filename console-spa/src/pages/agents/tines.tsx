import { Download } from "lucide-react";
import { buttonStyle } from "~/ui/button";
import { Code } from "~/ui/copy";
import { Section } from "~/ui/page";
import { Notice } from "~/ui/state";
import type { Agent } from "./agent";

/** A resource or a credential that a story reads. `value` is ready to paste. */
type Need = { kind: "resource" | "credential"; name: string; holds: string; value?: string };

const origin: Need = { kind: "resource", name: "interlock_origin", holds: "This gateway's address", value: location.origin };

const token = (name: string, agent: Agent): Need => ({
  kind: "credential",
  name,
  holds: `A token of ${agent.name}. Restrict it to ${location.hostname}`,
});

// A name can hold a quote or a space.
const quoted = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

function gateNeeds(agent: Agent): Need[] {
  const keyId = `tines-${agent.id.slice(-8)}`;
  return [
    token("interlock_gate_token", agent),
    { kind: "resource", name: "interlock_gate_vendor_url", holds: "Your provider's address, with no final slash" },
    { kind: "credential", name: "interlock_gate_vendor_token", holds: "Its dispatch token. Restrict it to that host" },
    { kind: "resource", name: "interlock_gate_key_id", holds: "The id of the key below", value: keyId },
    {
      kind: "credential",
      name: "interlock_gate_signing_key",
      holds:
        "The tines.key that these commands make. Tines cannot restrict a signing credential to a host, so limit who can use it",
      value: `interlock key generate --algorithm es256 --out tines.key\ninterlock key register tines.key.pub --agent ${quoted(agent.name)} --key-id ${keyId}`,
    },
  ];
}

const stories = [
  { path: "EXECUTE", file: "governed-action", label: "Governed action" },
  { path: "EXECUTE", file: "ai-caller", label: "AI caller" },
  { path: "GATE", file: "gate", label: "Gate" },
] as const;

const local = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);

/** The stories for this agent's paths, and what to create in Tines before they run. */
export function TinesSetup({ agent }: { agent: Agent }) {
  const needs = [
    origin,
    ...(agent.paths.includes("EXECUTE") ? [token("interlock_token", agent)] : []),
    ...(agent.paths.includes("GATE") ? gateNeeds(agent) : []),
  ];
  return (
    <Section title="Use it from Tines" about="Import a story, and create these in the same team. The stories hold no secret.">
      <div className="flex flex-wrap gap-2">
        {stories
          .filter(({ path }) => agent.paths.includes(path))
          .map(({ file, label }) => (
            <a key={file} href={`/tines/interlock-${file}.json`} download className={buttonStyle()}>
              <Download size={14} aria-hidden /> {label} story
            </a>
          ))}
      </div>
      {local && <Notice tone="warn">Tines cannot reach {location.host}. Give it the gateway's public HTTPS address.</Notice>}
      <ul className="divide-y rounded-lg border">
        {needs.map(({ kind, name, holds, value }) => (
          <li key={name} className="flex flex-col gap-1.5 p-3">
            <p>
              Text {kind} <code className="select-all font-medium">{name}</code>
            </p>
            <p className="text-muted text-xs">{holds}.</p>
            {value && <Code what={kind === "resource" ? `value of ${name}` : "commands"}>{value}</Code>}
          </li>
        ))}
      </ul>
    </Section>
  );
}
