import { Eye, OctagonPause } from "lucide-react";
import { type Enum, graphql, type ResultOf } from "~/api/graphql";
import { useStopped } from "~/shell/stops";
import { useSpaceOptions } from "~/shell/viewer";
import { Choices, SelectField, TextField, type Values } from "~/ui/form";
import { Badge } from "~/ui/state";

export const Agent = graphql(
  `fragment Agent on Agent { id name groups paths createdAt disabledAt observingSince space { name } }`,
);
export type Agent = ResultOf<typeof Agent>;

export function AgentState({ agent }: { agent: Agent }) {
  const stopped = useStopped();
  if (agent.disabledAt) return <Badge tone="neutral">Disabled</Badge>;
  if (
    stopped({ scope: "AGENT", subject: agent.name }) ||
    stopped({ scope: "SPACE", subject: agent.space.name }) ||
    stopped({ scope: "TENANT" })
  ) {
    return (
      <Badge tone="bad" icon={OctagonPause}>
        Stopped
      </Badge>
    );
  }
  return agent.observingSince ? (
    <Badge tone="busy" icon={Eye}>
      Observing
    </Badge>
  ) : (
    <Badge tone="good">Active</Badge>
  );
}

const paths = [
  { value: "EXECUTE", label: "Execute", hint: "Interlock holds the vendor's credential and sends the command." },
  { value: "GATE", label: "Gate", hint: "The agent holds it, asks first and reports afterwards. Interlock can only advise." },
];

export function AgentFields({ agent }: { agent?: Agent }) {
  return (
    <>
      <SelectField
        name="space"
        label="Space"
        hint="Its active bundle governs the agent."
        options={useSpaceOptions()}
        defaultValue={agent?.space.name ?? "default"}
      />
      <Choices name="paths" label="Paths" options={paths} chosen={agent?.paths ?? ["EXECUTE"]} />
      <TextField
        name="groups"
        label="Groups"
        hint="Optional, separated by commas. Rules and limits can name them."
        defaultValue={agent?.groups.join(", ")}
      />
    </>
  );
}

export const agentInput = (values: Values) => ({
  space: values.text("space"),
  paths: values.checked<Enum<"Path">>("paths"),
  groups: values.list("groups"),
});

export const UpdateAgent = graphql(
  `mutation UpdateAgent($id: ID!, $input: AgentInput!) { updateAgent(id: $id, input: $input) { id } }`,
);
