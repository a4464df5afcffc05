import { Scale } from "lucide-react";
import { useState } from "react";
import { ApiError, mutate } from "~/api/client";
import { graphql, type ResultOf } from "~/api/graphql";
import type { Summary } from "~/execution/fragments";
import { states } from "~/execution/state";
import { Button } from "~/ui/button";
import { Code } from "~/ui/copy";
import { FormDialog } from "~/ui/dialog";
import { Choices, SelectField, TextArea, TextField, type Values } from "~/ui/form";
import { toast } from "~/ui/toast";

export const Unsettled = graphql(
  `fragment Unsettled on Execution { lastLookup binding { operationId accountId intentHash planHash } }`,
);

const SettleExecution = graphql(`
  mutation SettleExecution($id: ID!, $input: SettlementInput!) { settleExecution(id: $id, input: $input) { state charge lastLookup } }
`);

const ways = [
  { value: "ask", label: "Ask the provider again", hint: "It is settled only if the provider's journal proves what happened." },
  {
    value: "record",
    label: "Paste a journal or a signed statement",
    hint: "A statement must be signed by one of your own keys, registered in Settings.",
  },
  {
    value: "writeOff",
    label: "Write it off",
    hint: "The effect stays unknown, the charge stands, and the target is freed. This cannot be undone.",
  },
];

export function Settle({ execution }: { execution: Summary & ResultOf<typeof Unsettled> }) {
  const [way, setWay] = useState("ask");
  const { id, ref, target, binding } = execution;
  async function settle(values: Values) {
    const input = {
      reason: values.text("reason"),
      record: values.text("record"),
      cancelIfMissing: values.checked("cancelIfMissing").length > 0,
      writeOff: way === "writeOff",
    };
    const { state, charge, lastLookup } = (await mutate(SettleExecution, { id, input })).settleExecution;
    if (charge === "UNRESOLVED") throw new ApiError(`Nothing proves the outcome yet${lastLookup ? `: ${lastLookup}` : "."}`);
    toast(`Settled ${ref}: ${states[state].label.toLowerCase()}`);
  }
  return (
    <FormDialog
      trigger={
        <Button kind="primary" icon={Scale}>
          Settle
        </Button>
      }
      title={`Settle ${ref}, on ${target}`}
      about="Only evidence refunds a charge."
      submit={way === "writeOff" ? "Write off" : "Settle"}
      danger={way === "writeOff"}
      onSubmit={settle}
    >
      <SelectField
        name="way"
        label="How"
        options={ways}
        hint={ways.find(({ value }) => value === way)?.hint}
        value={way}
        onChange={(event) => setWay(event.target.value)}
      />
      {way === "ask" && (
        <Choices
          name="cancelIfMissing"
          label="If it has no record"
          chosen={[]}
          options={[{ value: "yes", label: "Have it promise never to run the command" }]}
        />
      )}
      {way === "record" && <TextArea name="record" label="Journal or statement" rows={6} spellCheck={false} required />}
      {way === "record" && binding && (
        <details>
          <summary className="pb-1 text-muted">The values that a statement must contain</summary>
          <Code what="values">
            {JSON.stringify(
              {
                operation_id: binding.operationId,
                account_id: binding.accountId,
                intent_hash: binding.intentHash,
                plan_hash: binding.planHash,
              },
              null,
              2,
            )}
          </Code>
        </details>
      )}
      <TextField name="reason" label="Reason" hint="It is recorded in the audit log." maxLength={2000} required />
    </FormDialog>
  );
}
