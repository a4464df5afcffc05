import { useEffect } from "react";
import { changes, mutate } from "~/api/client";
import { graphql, type ResultOf } from "~/api/graphql";
import { useShell } from "~/shell/viewer";
import { Button } from "~/ui/button";
import { Details, Section } from "~/ui/page";
import { Badge, Notice } from "~/ui/state";
import { Time } from "~/ui/time";
import { toast } from "~/ui/toast";

export const Sync = graphql(
  `fragment Sync on InventorySync { running finishedAt succeededAt dueAt problem listed added changed retired }`,
);
type Sync = ResultOf<typeof Sync>;

const SyncNow = graphql(`mutation SyncAccount($id: ID!) { syncAccount(id: $id) { id } }`);

const failed = ({ finishedAt, succeededAt }: Sync) => finishedAt !== succeededAt;

export function SyncState({ sync }: { sync: Sync }) {
  // The end of a sync is no event in the log, so nothing else would announce it.
  useEffect(() => {
    const timer = sync.running ? setInterval(() => changes.set(changes.get() + 1), 1000) : undefined;
    return () => clearInterval(timer);
  }, [sync.running]);
  if (sync.running) return <Badge tone="busy">Syncing</Badge>;
  return failed(sync) ? <Badge tone="bad">Sync failed</Badge> : <Badge tone="good">Synced</Badge>;
}

export function SyncSection({ account, sync }: { account: string; sync: Sync }) {
  const request = () => mutate(SyncNow, { id: account }).catch((error: Error) => toast(error.message));
  const [listed, added, changed, retired] = [sync.listed, sync.added, sync.changed, sync.retired].map((n) =>
    n.toLocaleString("en"),
  );
  return (
    <Section
      title="Inventory sync"
      actions={
        useShell().can("ADMIN") && (
          <Button disabled={sync.running} onClick={request}>
            Sync now
          </Button>
        )
      }
    >
      {sync.problem && <Notice tone={failed(sync) ? "bad" : "warn"}>{sync.problem}</Notice>}
      <Details
        rows={[
          ["State", <SyncState key="state" sync={sync} />],
          ["Last attempt", sync.finishedAt && `${listed} listed: ${added} added, ${changed} changed, ${retired} retired`],
          ["Last whole sync", sync.succeededAt ? <Time key="whole" at={sync.succeededAt} /> : "Never"],
          ["Next", !sync.running && sync.dueAt && <Time key="next" at={sync.dueAt} />],
        ]}
      />
    </Section>
  );
}
