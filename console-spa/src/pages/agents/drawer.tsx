import { Link } from "@tanstack/react-router";
import { mutate } from "~/api/client";
import { graphql } from "~/api/graphql";
import { useLive } from "~/api/live";
import { SigningKeys } from "~/credentials/signing-keys";
import { Tokens } from "~/credentials/tokens";
import { RemedyLink } from "~/execution/remedy";
import { StopButton } from "~/shell/stops";
import { useShell } from "~/shell/viewer";
import { Button, buttonStyle } from "~/ui/button";
import { CopyId } from "~/ui/copy";
import { Confirm, Drawer, FormDialog } from "~/ui/dialog";
import { Details, Loaded } from "~/ui/page";
import { Tags } from "~/ui/state";
import { Time } from "~/ui/time";
import { humanize } from "~/words";
import { Agent, AgentFields, AgentState, agentInput, UpdateAgent } from "./agent";
import { FirstRequest } from "./first-request";
import { McpSetup } from "./mcp";
import { Observation, Observe } from "./observation";
import { TinesSetup } from "./tines";

const One = graphql(`query Agent($id: ID!) { agent(id: $id) { ...Agent } }`, [Agent]);

export function AgentDrawer({ name, onClose }: { name: string; onClose: () => void }) {
  const live = useLive(One, { id: name });
  const admin = useShell().can("ADMIN");
  return (
    <Drawer title={name} about="Agent" onClose={onClose}>
      <Loaded live={live}>
        {({ agent }) => (
          <>
            <div className="flex flex-wrap gap-2">
              <Link to="/activity" search={{ agent: agent.name }} className={buttonStyle()}>
                See its activity
              </Link>
              <RemedyLink kind="undo" filters={{ agent: agent.name, period: "1h" }}>
                Undo its work
              </RemedyLink>
              {admin && <Controls agent={agent} />}
            </div>
            {agent.observingSince && <Observation agent={agent} />}
            <Details
              rows={[
                ["State", <AgentState key="state" agent={agent} />],
                ["Space", agent.space.name],
                ["Paths", agent.paths.map(humanize).join(", ")],
                ["Groups", <Tags key="groups" values={agent.groups} />],
                ["Added", <Time key="added" at={agent.createdAt} />],
                ["Id", <CopyId key="id" value={agent.id} />],
              ]}
            />
            {admin && (
              <Tokens
                title="Tokens"
                kind="AGENT"
                holder={agent.name}
                example={(secret) => <FirstRequest agent={agent} secret={secret} />}
              />
            )}
            {admin && <SigningKeys agent={agent.name} />}
            <TinesSetup agent={agent} />
            <McpSetup agent={agent} />
          </>
        )}
      </Loaded>
    </Drawer>
  );
}

function Controls({ agent }: { agent: Agent }) {
  const { id, name } = agent;
  const disabled = !agent.disabledAt;
  const verb = disabled ? "Disable" : "Enable";
  return (
    <>
      <FormDialog
        trigger={<Button>Edit</Button>}
        title={`Edit ${name}`}
        submit="Save"
        onSubmit={(values) => mutate(UpdateAgent, { id, input: agentInput(values) })}
      >
        <AgentFields agent={agent} />
      </FormDialog>
      {!agent.observingSince && <Observe agent={agent} />}
      <StopButton scope="AGENT" subject={name} />
      <Confirm
        key={verb}
        trigger={<Button>{verb}</Button>}
        verb={verb}
        object={`the agent ${name}`}
        danger={disabled}
        about={
          disabled
            ? "None of its tokens will work, even to report, and its held requests go stale. To pause it, stop it instead."
            : "Its live tokens will work again."
        }
        onSubmit={() => mutate(UpdateAgent, { id, input: { disabled } })}
      />
    </>
  );
}
