import { useNavigate } from "@tanstack/react-router";
import { ChevronsUp } from "lucide-react";
import { mutate } from "~/api/client";
import { graphql } from "~/api/graphql";
import { useShell } from "~/shell/viewer";
import { Button } from "~/ui/button";
import { FormDialog } from "~/ui/dialog";
import { SelectField, TextField, type Values } from "~/ui/form";
import { duration } from "~/words";

const Propose = graphql(`mutation ProposeSurge($input: SurgeInput!) { proposeSurge(input: $input) { id } }`);

const lengths = [15 * 60, 3600, 4 * 3600, 12 * 3600, 24 * 3600].map((seconds) => ({
  value: `${seconds}`,
  label: duration(seconds),
}));

/** Only administrators see it. */
export function ProposeSurge({ limit, space, max }: { limit: string; space: string; max: number }) {
  const navigate = useNavigate();
  if (!useShell().can("ADMIN")) return null;
  async function propose(values: Values) {
    const input = { limit, space, max: values.number("max"), seconds: values.number("seconds"), reason: values.text("reason") };
    const { proposeSurge } = await mutate(Propose, { input });
    await navigate({ to: "/surges/$id", params: { id: proposeSurge.id } });
  }
  return (
    <FormDialog
      trigger={
        <Button icon={ChevronsUp} className="z-10 self-start">
          Propose a surge
        </Button>
      }
      title={`Raise ${limit} for a while`}
      about="Nothing changes until an approver other than you confirms it. Then it lapses by itself."
      submit="Propose"
      onSubmit={propose}
    >
      <TextField
        name="max"
        label="New maximum"
        hint={`It is ${max.toLocaleString()} now. What has been done already counts towards it.`}
        type="number"
        min={max + 1}
        max={1e9}
        required
      />
      <SelectField name="seconds" label="For" options={lengths} defaultValue="3600" />
      <TextField name="reason" label="Reason" hint="The person who confirms will read it." maxLength={500} required />
    </FormDialog>
  );
}
