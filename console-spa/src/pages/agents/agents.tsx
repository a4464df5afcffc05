import { Link } from "@tanstack/react-router";
import { Bot, Plus } from "lucide-react";
import { useState } from "react";
import { mutate } from "~/api/client";
import { graphql } from "~/api/graphql";
import { useLiveList } from "~/api/live";
import { IssuedDialog } from "~/credentials/issued";
import { IssueToken } from "~/credentials/tokens";
import { useShell } from "~/shell/viewer";
import { Button } from "~/ui/button";
import { FormDialog } from "~/ui/dialog";
import { Choices, TextField, type Values } from "~/ui/form";
import { type Column, List } from "~/ui/list";
import { Empty, Page } from "~/ui/page";
import { Tags } from "~/ui/state";
import { Time } from "~/ui/time";
import { useUrlParams } from "~/url";
import { humanize } from "~/words";
import { Agent, AgentFields, AgentState, agentInput } from "./agent";
import { AgentDrawer } from "./drawer";
import { FirstRequest } from "./first-request";

const Agents = graphql(
  `
  query Agents($after: String) { list: agents(after: $after) { edges { node { ...Agent } } pageInfo { hasNextPage endCursor } } }
`,
  [Agent],
);
const Create = graphql(`mutation CreateAgent($input: NewAgentInput!) { createAgent(input: $input) { ...Agent } }`, [Agent]);

const columns: Column<Agent>[] = [
  {
    header: "Name",
    place: "main",
    cell: ({ name }) => (
      <Link to="/agents" search={{ open: name }} resetScroll={false} className="row-link">
        {name}
      </Link>
    ),
  },
  { header: "Space", cell: (agent) => agent.space.name },
  { header: "Paths", cell: (agent) => agent.paths.map(humanize).join(", ") },
  { header: "Groups", place: "wide", cell: (agent) => <Tags values={agent.groups} /> },
  { header: "Added", place: "wide", cell: (agent) => <Time at={agent.createdAt} /> },
  { header: "State", place: "end", cell: (agent) => <AgentState agent={agent} /> },
];

export default function AgentsPage() {
  const [params, setParams] = useUrlParams();
  const list = useLiveList(Agents, {});
  return (
    <Page
      title="Agents"
      about="The stories, scripts and AI agents that may ask for actions."
      actions={useShell().can("ADMIN") && <NewAgent />}
    >
      <List
        label="Agents"
        list={list}
        columns={columns}
        empty={
          <Empty icon={Bot} title="No agents yet">
            Add one for each story or script, so that each can be limited and stopped by itself.
          </Empty>
        }
      />
      {params.open && <AgentDrawer name={params.open} onClose={() => setParams({ open: undefined })} />}
    </Page>
  );
}

const observing = [
  { value: "yes", label: "Start in observe mode", hint: "Its requests are decided, and nothing is carried out." },
];

function NewAgent() {
  const [issued, setIssued] = useState<{ agent: Agent; secret: string }>();
  async function create(values: Values) {
    const { createAgent: agent } = await mutate(Create, {
      input: { name: values.text("name"), observing: values.checked("observing").length > 0, ...agentInput(values) },
    });
    const { issueToken } = await mutate(IssueToken, { input: { kind: "AGENT", holder: agent.id, label: "First token" } });
    setIssued({ agent, secret: issueToken.secret });
  }
  return (
    <>
      <FormDialog
        trigger={
          <Button kind="primary" icon={Plus}>
            New agent
          </Button>
        }
        title="New agent"
        about="It gets its first token at once."
        submit="Add agent"
        onSubmit={create}
      >
        <TextField name="name" label="Name" hint="Rules know it by this name, which never changes." required />
        <AgentFields />
        <Choices name="observing" label="Mode" options={observing} chosen={[]} />
      </FormDialog>
      {issued && (
        <IssuedDialog
          secret={issued.secret}
          example={(secret) => <FirstRequest agent={issued.agent} secret={secret} />}
          onClose={() => setIssued(undefined)}
        />
      )}
    </>
  );
}
