import { type ReactNode, useState } from "react";
import { TargetInBrief } from "~/execution/facts";
import { StateBadge, sentence } from "~/execution/state";
import { Button } from "~/ui/button";
import { Dialog } from "~/ui/dialog";
import { Form, Submit, TextField, type Values } from "~/ui/form";
import { Badge } from "~/ui/state";
import { capitalize, plural } from "~/words";
import { decide } from "./decide";
import type { Approval } from "./queue";

type Props = { approvals: Approval[]; approve: boolean; onClose: () => void };

/** Decides several requests one after another, and shows what came of each. One failure does not stop the rest. */
export function DecideTogether({ approvals, approve, onClose }: Props) {
  const [results, setResults] = useState<Record<string, { badge: ReactNode; why: string }>>({});
  const done = approvals.every(({ id }) => results[id]);
  const title = `${approve ? "Approve" : "Deny"} ${plural(approvals.length, "request")}`;

  async function decideAll(values: Values) {
    for (const approval of approvals) {
      const result = await decide(approval, approve, values.text("comment")).then(
        (execution) => ({ badge: <StateBadge execution={execution} />, why: execution.explanation }),
        (error: Error) => ({ badge: <Badge tone="warn">Not decided</Badge>, why: capitalize(error.message) }),
      );
      setResults((old) => ({ ...old, [approval.id]: result }));
    }
  }
  const footer = (
    <>
      <Button onClick={onClose}>{done ? "Done" : "Cancel"}</Button>
      {!done && <Submit kind={approve ? "primary" : "danger"}>{title}</Submit>}
    </>
  );
  return (
    <Dialog
      title={done ? "Results" : `${title}?`}
      about={!done && approve && "Each is checked again, and carried out at once if it still holds."}
      onClose={onClose}
    >
      <Form onSubmit={decideAll} footer={footer}>
        <ul aria-live="polite" className="divide-y rounded-lg border">
          {approvals.map(({ id, execution }) => (
            <li key={id} className="flex items-start justify-between gap-3 px-3 py-2">
              <div>
                <p className="font-medium">{sentence(execution)}</p>
                <p className="text-muted text-xs">
                  {results[id]?.why ?? <TargetInBrief inventory={execution.facts.resource.inventory} />}
                </p>
              </div>
              {results[id]?.badge}
            </li>
          ))}
        </ul>
        {!done && <TextField name="comment" label="Comment" hint="Optional. It is recorded with each." maxLength={2000} />}
      </Form>
    </Dialog>
  );
}
