import { Link } from "@tanstack/react-router";
import { graphql } from "~/api/graphql";
import { useLiveList } from "~/api/live";
import { useShell } from "~/shell/viewer";
import { type Column, List } from "~/ui/list";
import { Empty, Section } from "~/ui/page";
import { Badge } from "~/ui/state";
import { useUrlParams } from "~/url";
import { plural } from "~/words";
import { ChannelDrawer } from "./channel-drawer";
import { Channel, NewChannel } from "./channel-form";
import { notifiers } from "./notifiers";

const All = graphql(
  `query Channels($after: String) { list: channels(after: $after) { edges { node { ...Channel } } pageInfo { hasNextPage endCursor } } }`,
  [Channel],
);

const columns: Column<Channel>[] = [
  {
    header: "Channel",
    place: "main",
    cell: ({ name }) => (
      <Link to="/connections" search={{ channel: name }} className="row-link font-medium">
        {name}
      </Link>
    ),
  },
  { header: "Kind", cell: ({ kind }) => notifiers[kind]?.label ?? kind },
  { header: "Told of", cell: ({ topics }) => plural(topics.length, "topic") },
  { header: "For", cell: ({ spaces, approverGroups }) => [...spaces, ...approverGroups].join(", ") || "Every space" },
  {
    header: "Deliveries",
    place: "end",
    cell: ({ failing }) => (failing ? <Badge tone="bad">{failing} failing</Badge> : <Badge tone="good">None failing</Badge>),
  },
];

export function Channels() {
  const admin = useShell().can("ADMIN");
  const list = useLiveList(All, {});
  const [{ channel }, setParams] = useUrlParams();
  return (
    <Section title="Channels" actions={admin && <NewChannel onAdded={(name) => setParams({ channel: name })} />}>
      <List
        label="Channels"
        list={list}
        columns={columns}
        empty={
          <Empty title="No channels yet">
            Nobody is told when a request waits. Add email, Slack, Teams, PagerDuty or a webhook.
          </Empty>
        }
      />
      {channel && <ChannelDrawer name={channel} onClose={() => setParams({ channel: undefined })} />}
    </Section>
  );
}
