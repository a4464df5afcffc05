import { useState } from "react";
import { Curl } from "~/credentials/issued";
import { TextField } from "~/ui/form";
import { Section } from "~/ui/page";
import type { Agent } from "./agent";
import { McpSetup } from "./mcp";

/** No host is chosen for the reader: a line that is pasted unread must isolate nothing. */
export function FirstRequest({ agent, secret }: { agent: Agent; secret: string }) {
  const [host, setHost] = useState("");
  const body = {
    operation_ref: agent.paths.includes("EXECUTE") ? "endpoint.isolate" : "gate.endpoint.isolate",
    target: { kind: "hostname", value: host.trim() || "HOSTNAME" },
    reference: `try-${host.trim() || "HOSTNAME"}`,
  };
  return (
    <>
      <Section title="Try it" about="This is a real request. If the rules allow it, the host is isolated.">
        <TextField
          name="host"
          label="Host"
          placeholder="A hostname from your inventory"
          value={host}
          onChange={({ target }) => setHost(target.value)}
        />
        <Curl path="/v1/execute" secret={secret} body={body} />
      </Section>
      <McpSetup agent={agent} secret={secret} />
    </>
  );
}
