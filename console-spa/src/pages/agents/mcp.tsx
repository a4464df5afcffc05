import { useState } from "react";
import { Code } from "~/ui/copy";
import { SelectField } from "~/ui/form";
import { Section } from "~/ui/page";
import type { Agent } from "./agent";

const url = `${location.origin}/mcp`;

const file = (key: string) => (token: string) =>
  JSON.stringify({ [key]: { interlock: { type: "http", url, headers: { Authorization: `Bearer ${token}` } } } }, null, 2);

const clients = [
  {
    value: "claude",
    label: "Claude Code",
    setup: (token: string) => `claude mcp add --transport http interlock ${url} \\\n  --header 'Authorization: Bearer ${token}'`,
  },
  { value: "vscode", label: "VS Code (mcp.json)", setup: file("servers") },
  { value: "other", label: "Cursor and others (mcp.json)", setup: file("mcpServers") },
];

/** What to paste into an MCP client. Only a token that has just been issued can be filled in. */
export function McpSetup({ agent, secret }: { agent: Agent; secret?: string }) {
  const [chosen, choose] = useState("claude");
  // A model holds no vendor's credential, so a grant is of no use to it.
  if (!agent.paths.includes("EXECUTE")) return null;
  const about = secret ? "This holds the token, so keep it out of git." : `Put a token of ${agent.name} in place of TOKEN.`;
  return (
    <Section title="Use it over MCP" about={`A model gets this agent's operations as tools. ${about}`}>
      <SelectField
        name="client"
        label="MCP client"
        options={clients}
        value={chosen}
        onChange={({ target }) => choose(target.value)}
      />
      <Code what="MCP set-up">{clients.find(({ value }) => value === chosen)?.setup(secret ?? "TOKEN") ?? ""}</Code>
    </Section>
  );
}
