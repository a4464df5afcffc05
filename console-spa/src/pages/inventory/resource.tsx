import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { mutate } from "~/api/client";
import { useNow } from "~/api/clock";
import { graphql, type ResultOf } from "~/api/graphql";
import { useLive } from "~/api/live";
import { describe } from "~/execution/facts";
import { useShell } from "~/shell/viewer";
import { Button, buttonStyle } from "~/ui/button";
import { CopyId } from "~/ui/copy";
import { Confirm, Drawer, FormDialog } from "~/ui/dialog";
import { TextField } from "~/ui/form";
import { Details, Loaded, Section } from "~/ui/page";
import { Badge, Tags } from "~/ui/state";
import { Time } from "~/ui/time";
import { ClassifyOne } from "./classification";
import { Facts, factsInWords } from "./fact-fields";

export const Resource = graphql(`fragment Resource on Resource { id name account freshUntil retiredAt inventory { ...Facts } }`, [
  Facts,
]);
export type Resource = ResultOf<typeof Resource>;

const One = graphql(
  `
  query Resource($id: ID!) {
    resource(id: $id) { ...Resource providerId linked records { source hostname username os groups retired observedAt inventory { ...Facts } } }
  }
`,
  [Resource, Facts],
);
const Retire = graphql(`mutation Retire($id: ID!, $retired: Boolean!) { setResourceRetired(id: $id, retired: $retired) { id } }`);
const Join = graphql(`mutation Link($ids: [ID!]!) { linkResources(ids: $ids) { id } }`);
const Unlink = graphql(`mutation Unlink($id: ID!) { unlinkResource(id: $id) { id } }`);

type Whole = ResultOf<typeof One>["resource"];

export function ResourceState({ retiredAt, freshUntil }: Resource) {
  const now = useNow();
  if (retiredAt) return <Badge tone="neutral">Retired</Badge>;
  return freshUntil && Date.parse(freshUntil) < now ? (
    <Badge tone="warn">Stale</Badge>
  ) : (
    <span className="text-muted">Fresh</span>
  );
}

export function ResourceDrawer({ id, onClose }: { id: string; onClose: () => void }) {
  const live = useLive(One, { id });
  const admin = useShell().can("ADMIN");
  const shown = live.data?.resource;
  return (
    <Drawer title={shown?.name ?? "Resource"} about={shown && `In the account ${shown.account}`} onClose={onClose}>
      <Loaded live={live}>
        {({ resource }) => (
          <>
            <div className="flex flex-wrap gap-2">
              <Link to="/activity" search={{ q: resource.name }} className={buttonStyle()}>
                Activity
              </Link>
              <Link to="/signals" search={{ tab: "records", q: resource.name }} className={buttonStyle()}>
                Signals
              </Link>
              {admin && <Controls {...resource} />}
            </div>
            <Merged {...resource} />
            <Section title="What each source says">
              <div className="divide-y rounded-lg border">
                {resource.records.length === 0 && <p className="p-3 text-muted">No source describes it any more.</p>}
                {resource.records.map((record) => (
                  <div key={record.source} className="flex flex-col gap-2 p-3">
                    <p className="flex justify-between gap-3">
                      <b className="font-medium">
                        {record.source} {record.retired && <Badge tone="neutral">Says it is gone</Badge>}
                      </b>
                      <span className="text-muted">
                        <Time at={record.observedAt} />
                      </span>
                    </p>
                    <Details
                      rows={[
                        ["Name", record.hostname ?? record.username],
                        ["Facts", factsInWords(record.inventory) || "None"],
                        ["System", record.os],
                        ["Groups", record.groups.join(", ")],
                      ]}
                    />
                  </div>
                ))}
              </div>
            </Section>
          </>
        )}
      </Loaded>
    </Drawer>
  );
}

function Merged(resource: Whole) {
  const { inventory, freshUntil, linked } = resource;
  const facts = describe(inventory).map(({ name, value }): [string, ReactNode] => [
    name,
    value ?? (
      <Badge key={name} tone="warn">
        Unknown
      </Badge>
    ),
  ]);
  return (
    <Section title="What rules see">
      <Details
        rows={[
          ...facts,
          ["Tags", <Tags key="tags" values={inventory.tags} />],
          ["State", <ResourceState key="state" {...resource} />],
          ["Goes stale", freshUntil ? <Time key="until" at={freshUntil} /> : "Never: it holds until changed"],
          ["Linked to", linked.join(", ")],
          ["Provider id", <CopyId key="provider" value={resource.providerId} what="provider id" />],
          ["Id", <CopyId key="id" value={resource.id} />],
        ]}
      />
    </Section>
  );
}

function Controls({ id, name, account, linked, retiredAt }: Whole) {
  const retired = !retiredAt;
  const verb = retired ? "Retire" : "Restore";
  return (
    <>
      <ClassifyOne account={account} name={name} />
      <FormDialog
        trigger={<Button>Link</Button>}
        title={`Link ${name}`}
        about="Linked resources are one thing: they share a claim, incidents and signals, and limits count them once."
        submit="Link"
        onSubmit={(values) => mutate(Join, { ids: [id, values.text("ids")] })}
      >
        <TextField
          name="ids"
          label="The same thing in another account"
          hint="As ACCOUNT/NAME, such as falcon/ws1.example.com."
          required
        />
      </FormDialog>
      {linked.length > 0 && (
        <Confirm
          trigger={<Button>Unlink</Button>}
          verb="Unlink"
          object={name}
          about={`It becomes a target of its own, apart from ${linked.join(", ")}.`}
          onSubmit={() => mutate(Unlink, { id })}
        />
      )}
      <Confirm
        key={verb}
        trigger={<Button>{verb}</Button>}
        verb={verb}
        object={name}
        danger={retired}
        about={
          retired ? "No name will find it, so requests about it are refused. You can restore it." : "Agents can name it again."
        }
        onSubmit={() => mutate(Retire, { id, retired })}
      />
    </>
  );
}
