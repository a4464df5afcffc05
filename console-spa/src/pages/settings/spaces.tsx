import { OctagonPause, Plus } from "lucide-react";
import { mutate } from "~/api/client";
import { graphql } from "~/api/graphql";
import { useLiveList } from "~/api/live";
import { StopButton, useStopped } from "~/shell/stops";
import { useShell } from "~/shell/viewer";
import { Button } from "~/ui/button";
import { CopyId } from "~/ui/copy";
import { FormDialog } from "~/ui/dialog";
import { TextField } from "~/ui/form";
import { List } from "~/ui/list";
import { Section } from "~/ui/page";
import { Badge } from "~/ui/state";
import { Time } from "~/ui/time";

const SpaceList = graphql(`
  query Spaces($after: String) { list: spaces(after: $after) { edges { node { id name createdAt } } pageInfo { hasNextPage endCursor } } }
`);
const Create = graphql(`mutation CreateSpace($name: String!) { createSpace(name: $name) { id } }`);

export function Spaces() {
  const list = useLiveList(SpaceList, {});
  const stopped = useStopped();
  const create = useShell().can("ADMIN") && (
    <FormDialog
      trigger={
        <Button kind="primary" icon={Plus}>
          New space
        </Button>
      }
      title="New space"
      about="It admits nothing until it has an active bundle."
      submit="Add space"
      onSubmit={(values) => mutate(Create, { name: values.text("name") })}
    >
      <TextField name="name" label="Name" hint="It never changes." required />
    </FormDialog>
  );
  return (
    <Section title="Spaces" about="A space is a group of agents that one bundle governs." actions={create}>
      <List
        label="Spaces"
        list={list}
        empty={null}
        columns={[
          {
            header: "Name",
            place: "main",
            cell: ({ name }) => (
              <>
                <span className="font-medium">{name}</span>{" "}
                {stopped({ scope: "SPACE", subject: name }) && (
                  <Badge tone="bad" icon={OctagonPause}>
                    Stopped
                  </Badge>
                )}
              </>
            ),
          },
          { header: "Added", cell: (space) => <Time at={space.createdAt} /> },
          { header: "Id", cell: (space) => <CopyId value={space.id} /> },
          { header: "Actions", place: "end", cell: (space) => <StopButton scope="SPACE" subject={space.name} /> },
        ]}
      />
    </Section>
  );
}
