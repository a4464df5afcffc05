import { Link } from "@tanstack/react-router";
import { CircleCheck } from "lucide-react";
import { type ReactNode, useState } from "react";
import { mutate } from "~/api/client";
import { graphql, type ResultOf } from "~/api/graphql";
import { nodes, useLive } from "~/api/live";
import { IssueToken } from "~/credentials/tokens";
import { NewAccount } from "~/pages/connections/account-form";
import { Holding } from "~/pages/inventory/accounts";
import { AddResource } from "~/pages/inventory/add";
import { ImportFile } from "~/pages/inventory/import";
import { ActivateStarter } from "~/pages/policies/starter";
import { useShell } from "~/shell/viewer";
import { Button, buttonStyle } from "~/ui/button";
import { FormDialog } from "~/ui/dialog";
import { Form, Submit, TextField, type Values } from "~/ui/form";
import { Loaded, Section } from "~/ui/page";
import { Notice } from "~/ui/state";
import { plural } from "~/words";
import { FirstAction } from "./first-action";

const Progress = graphql(
  `
  query Progress {
    accounts { edges { node { ...Holding inventory { live } } } }
    activityChoices { actions { name } }
    agents(first: 1) { edges { node { name paths space { name } } } }
  }
`,
  [Holding],
);
const CreateAgent = graphql(`mutation CreateFirstAgent($input: NewAgentInput!) { createAgent(input: $input) { name } }`);

/** `again` is for doing more of a step that is done. */
type Step = { title: string; about: string; done: ReactNode; controls: ReactNode; again?: ReactNode };

/** Takes a new tenant to its first governed action. `executed` names that action, once there is one. */
export default function Checklist({ executed }: { executed?: string }) {
  return (
    <Section title="Get to your first governed action" about="Four forms, and one line to paste.">
      <Loaded live={useLive(Progress, {})}>{(progress) => <Steps progress={progress} executed={executed} />}</Loaded>
    </Section>
  );
}

function useSteps(progress: ResultOf<typeof Progress>, executed?: string): Step[] {
  const [issued, setIssued] = useState<{ agent: string; secret: string }>();
  const accounts = nodes(progress.accounts);
  const resources = accounts.reduce((total, { inventory }) => total + inventory.live, 0);
  const [agent] = nodes(progress.agents);
  async function issue(agent: string) {
    const { issueToken } = await mutate(IssueToken, { input: { kind: "AGENT", holder: agent, label: "First token" } });
    setIssued({ agent, secret: issueToken.secret });
  }
  async function create(values: Values) {
    const { createAgent } = await mutate(CreateAgent, { input: { name: values.text("name"), paths: ["EXECUTE"] } });
    await issue(createAgent.name);
  }
  return [
    {
      title: "Connect an account",
      about: "The provider that isolates your hosts or disables your users. Interlock holds its credential, so agents need none.",
      done: accounts.map(({ name }) => name).join(", "),
      controls: <NewAccount />,
    },
    {
      title: "Add inventory",
      about: "Rules go by what inventory says of a target, never by what an agent claims. A vendor's account syncs its own.",
      done: resources > 0 && plural(resources, "resource"),
      again: <AddResource accounts={accounts} kind="quiet" />,
      controls: (
        <>
          <AddResource accounts={accounts} kind="primary" />
          <ImportFile accounts={accounts} />
        </>
      ),
    },
    {
      title: "Activate a policy",
      about: "The starter lets workstations through, asks a person about servers, and never isolates a domain controller.",
      done: progress.activityChoices.actions.length > 0 && "Active",
      controls: <ActivateStarter accounts={accounts} />,
    },
    {
      title: "Create an agent",
      about: "One for each story, script or AI agent, so that each can be limited and stopped by itself.",
      done: agent?.name,
      controls: (
        <FormDialog trigger={<Button kind="primary">New agent</Button>} title="New agent" submit="Add agent" onSubmit={create}>
          <TextField name="name" label="Name" hint="Rules know it by this name, which never changes." required />
        </FormDialog>
      ),
    },
    {
      title: "Send a request",
      about: "Run one line in a terminal, as the agent would. This page shows what comes of it.",
      done: executed && `${executed} was executed`,
      controls:
        agent &&
        (issued?.agent === agent.name ? (
          <FirstAction agent={agent} secret={issued.secret} />
        ) : (
          <Form onSubmit={() => issue(agent.name)} footer={<Submit>Issue a token for {agent.name}</Submit>} />
        )),
    },
  ];
}

function Steps({ progress, executed }: { progress: ResultOf<typeof Progress>; executed?: string }) {
  const steps = useSteps(progress, executed);
  const admin = useShell().can("ADMIN");
  const next = steps.find(({ done }) => !done);
  return (
    <>
      <ol className="divide-y rounded-lg border">
        {steps.map((step, i) => (
          <li key={step.title} aria-current={step === next && "step"} className="flex gap-3 p-4">
            {step.done ? (
              <CircleCheck size={20} className="shrink-0 text-good" aria-label="Done" />
            ) : (
              <span
                className={`size-5 shrink-0 rounded-full border text-center text-xs ${step === next ? "border-ink bg-ink text-surface" : "border-edge text-muted"}`}
              >
                {i + 1}
              </span>
            )}
            <div className="min-w-0 flex-1">
              <p className="flex flex-wrap items-center justify-between gap-x-3">
                <span className="font-medium">{step.title}</span>
                {admin && next && step.done && <span className="-my-2 ml-auto empty:hidden">{step.again}</span>}
                <span className="text-muted">{step.done}</span>
              </p>
              {!step.done && <p className="text-muted">{step.about}</p>}
              {step === next && (
                <div className="mt-3 flex flex-wrap gap-2">{admin ? step.controls : "An administrator does this."}</div>
              )}
            </div>
          </li>
        ))}
      </ol>
      {executed && (
        <Notice
          tone="good"
          title="Your first action was executed"
          action={
            <Link to="/activity" search={{ open: executed }} className={`${buttonStyle()} text-ink`}>
              See why
            </Link>
          }
        >
          Held requests need an approver, so give someone that role in{" "}
          <Link to="/settings" className="link">
            Settings
          </Link>{" "}
          next, and add a channel in{" "}
          <Link to="/connections" className="link">
            Connections
          </Link>{" "}
          so that they are told.
        </Notice>
      )}
    </>
  );
}
