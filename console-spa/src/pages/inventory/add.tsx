import { Plus } from "lucide-react";
import { useState } from "react";
import { ApiError } from "~/api/client";
import { Button, type ButtonKind } from "~/ui/button";
import { FormDialog } from "~/ui/dialog";
import { Choices, SelectField, TextField, type Values } from "~/ui/form";
import { toast } from "~/ui/toast";
import { accountOptions, type Holding } from "./accounts";
import { FactFields, factsOf } from "./fact-fields";
import { upload } from "./upload";

const replacing = [{ value: "yes", label: "Replace all that people entered or imported about it" }];

/** One resource, typed in. It is sent as a file of one line, so it is checked as any import is. */
export function AddResource({ accounts, kind }: { accounts: Holding[]; kind?: ButtonKind }) {
  const [chosen, setChosen] = useState<string>();
  const [taken, setTaken] = useState(false);
  const holding = accounts.find(({ name }) => name === chosen) ?? accounts[0];
  if (!holding) return null;
  const { name: account, resourceType } = holding;
  const [key, label] = resourceType === "ENDPOINT" ? ["hostname", "Hostname"] : ["username", "Username"];
  async function add(values: Values) {
    const { privilegeClass, ...facts } = factsOf(values);
    const name = values.text("name");
    const file = new Blob([
      JSON.stringify({ provider_id: values.text("providerId") || name, [key]: name, privilege_class: privilegeClass, ...facts }),
    ]);
    const { summary } = await upload(file, { account, dryRun: true }).catch((error: ApiError) => {
      throw new ApiError(error.problems[0]?.message ?? error.message);
    });
    if (summary.added === 0 && values.checked("replace").length === 0) {
      setTaken(true);
      throw new ApiError(`the account ${account} already has a resource with this id`, "CONFLICT", "providerId");
    }
    await upload(file, { account, dryRun: false });
    setTaken(false);
    toast(`${summary.added ? "Added" : "Saved"} ${name}`);
  }
  return (
    <FormDialog
      trigger={
        <Button kind={kind} icon={Plus}>
          Add one by hand
        </Button>
      }
      title={resourceType === "ENDPOINT" ? "New host" : "New user account"}
      about="Rules go by these facts. The starter policy asks a person about a target of unknown kind."
      submit="Add"
      onSubmit={add}
    >
      {accounts.length > 1 && (
        <SelectField
          name="account"
          label="Account"
          options={accountOptions(accounts)}
          value={account}
          onChange={({ target }) => setChosen(target.value)}
        />
      )}
      <TextField name="name" label={label} required />
      <TextField
        name="providerId"
        label="Id at the provider"
        hint="Commands name it by this. Leave it empty if the provider goes by the name."
      />
      <div className="grid grid-cols-2 gap-4">
        <FactFields type={resourceType} />
      </div>
      {taken && <Choices name="replace" label="If it exists" options={replacing} chosen={[]} />}
    </FormDialog>
  );
}
