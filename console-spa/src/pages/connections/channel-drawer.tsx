import { useState } from "react";
import { mutate } from "~/api/client";
import { graphql } from "~/api/graphql";
import { useLive } from "~/api/live";
import { useShell } from "~/shell/viewer";
import { Button } from "~/ui/button";
import { Confirm, Drawer } from "~/ui/dialog";
import { Details, Loaded } from "~/ui/page";
import { Notice, Tags } from "~/ui/state";
import { Channel, EditChannel } from "./channel-form";
import { Deliveries } from "./deliveries";
import { notifiers, topics } from "./notifiers";

const One = graphql(`query Channel($id: ID!) { channel(id: $id) { ...Channel } }`, [Channel]);
const Test = graphql(`mutation TestChannel($id: ID!) { testChannel(id: $id) { problem } }`);
const Remove = graphql(`mutation RemoveChannel($id: ID!) { removeChannel(id: $id) { id } }`);

function Controls({ channel, onRemoved }: { channel: Channel; onRemoved: () => void }) {
  const { id, name, kind } = channel;
  const [problem, setProblem] = useState<string>();
  const [busy, setBusy] = useState(false);
  async function test() {
    setBusy(true);
    setProblem(undefined);
    await mutate(Test, { id }).then(
      ({ testChannel }) => setProblem(testChannel.problem),
      (error: Error) => setProblem(error.message),
    );
    setBusy(false);
  }
  return (
    <>
      <div className="flex flex-wrap gap-2">
        <Button kind="primary" disabled={busy} onClick={test}>
          Send a test
        </Button>
        <EditChannel channel={channel} />
        <Confirm
          trigger={<Button>Remove</Button>}
          verb="Remove"
          object={`the channel ${name}`}
          about={`What it has not sent yet is dropped.${kind === "pagerduty" ? " Its open pages stay open." : ""}`}
          onSubmit={() => mutate(Remove, { id }).then(onRemoved)}
        />
      </div>
      {problem && <Notice tone="bad">The test was not delivered: {problem}</Notice>}
      {problem === "" && <Notice tone="good">The test was sent{kind === "email" && " to you"}. Check that it arrived.</Notice>}
    </>
  );
}

export function ChannelDrawer({ name, onClose }: { name: string; onClose: () => void }) {
  const live = useLive(One, { id: name });
  const admin = useShell().can("ADMIN");
  return (
    <Drawer title={name} about="Channel" onClose={onClose}>
      <Loaded live={live}>
        {({ channel }) => (
          <>
            {admin && <Controls channel={channel} onRemoved={onClose} />}
            <Details
              rows={[
                ["Kind", notifiers[channel.kind]?.label],
                ["Server", String(channel.settings.server ?? "")],
                ["Mails", [...(channel.mailApprovers ? ["Approvers who may decide"] : []), ...channel.addresses].join(", ")],
                [
                  "Topics",
                  channel.topics.length === Object.keys(topics).length ? (
                    "All"
                  ) : (
                    <Tags key="topics" values={channel.topics.map((topic) => topics[topic].label)} />
                  ),
                ],
                ["Spaces", <Tags key="spaces" values={channel.spaces} none="All" />],
                ["Groups", <Tags key="groups" values={channel.approverGroups} none="All" />],
              ]}
            />
            <Deliveries channel={channel} />
          </>
        )}
      </Loaded>
    </Drawer>
  );
}
