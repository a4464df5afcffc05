import { useState } from "react";
import { mutate } from "~/api/client";
import { type Enum, graphql, type ResultOf } from "~/api/graphql";
import { useLiveList } from "~/api/live";
import { useShell } from "~/shell/viewer";
import { Button } from "~/ui/button";
import { Confirm } from "~/ui/dialog";
import { Form, Submit } from "~/ui/form";
import { type Column, List } from "~/ui/list";
import { Empty, Section } from "~/ui/page";
import { Badge, Notice, type Tone } from "~/ui/state";
import { Time } from "~/ui/time";
import { toast } from "~/ui/toast";
import { capitalize, plural } from "~/words";
import type { Channel } from "./channel-form";

const Page = graphql(`
  query Deliveries($channel: ID!, $onlyFailing: Boolean!, $after: String) {
    list: deliveries(channel: $channel, onlyFailing: $onlyFailing, first: 20, after: $after) {
      edges { node { id at title to state problem } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);
const Retry = graphql(`mutation RetryDeliveries($channel: ID!) { retryDeliveries(channel: $channel) { id } }`);
const Dismiss = graphql(`mutation DismissDeliveries($channel: ID!) { dismissDeliveries(channel: $channel) { id } }`);

const states: Record<Enum<"DeliveryState">, { tone: Tone; label: string }> = {
  PENDING: { tone: "busy", label: "Trying" },
  SENT: { tone: "good", label: "Sent" },
  FAILED: { tone: "bad", label: "Failed" },
  DROPPED: { tone: "neutral", label: "Dropped" },
};

const columns: Column<ResultOf<typeof Page>["list"]["edges"][number]["node"]>[] = [
  {
    header: "Notice",
    place: "main",
    cell: ({ title, to, problem }) => (
      <>
        {title}
        {to && <p className="text-muted text-xs">To {to}</p>}
        {problem && <p className="text-bad text-xs">{capitalize(problem)}</p>}
      </>
    ),
  },
  { header: "When", cell: ({ at }) => <Time at={at} /> },
  { header: "State", place: "end", cell: ({ state }) => <Badge tone={states[state].tone}>{states[state].label}</Badge> },
];

export function Deliveries({ channel: { id, failing } }: { channel: Channel }) {
  const admin = useShell().can("ADMIN");
  const [all, setAll] = useState(false);
  const onlyFailing = failing > 0 && !all;
  const list = useLiveList(Page, { channel: id, onlyFailing });
  return (
    <Section
      title="Deliveries"
      actions={
        failing > 0 && (
          <Button kind="quiet" onClick={() => setAll(!all)}>
            {all ? "Show failing" : "Show all"}
          </Button>
        )
      }
    >
      {failing > 0 && <Notice tone="bad">{plural(failing, "notice")} could not be delivered.</Notice>}
      {failing > 0 && admin && (
        <div className="flex gap-2">
          <Form
            onSubmit={() => mutate(Retry, { channel: id }).then(() => toast("Trying again"))}
            footer={<Submit kind="plain">Retry now</Submit>}
          />
          <Confirm
            trigger={<Button>Dismiss</Button>}
            verb="Dismiss"
            object={plural(failing, "notice")}
            about="They will never be sent."
            onSubmit={() => mutate(Dismiss, { channel: id })}
          />
        </div>
      )}
      <List label="Deliveries" list={list} columns={columns} empty={<Empty title="Nothing has been sent yet" />} />
    </Section>
  );
}
