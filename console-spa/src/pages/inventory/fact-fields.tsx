import { type Enum, graphql, type ResultOf } from "~/api/graphql";
import { asOptions, SelectField, TextField, type Values } from "~/ui/form";
import { humanize } from "~/words";

export const Facts = graphql(`fragment Facts on InventoryFacts { role privilegeClass environment criticality tags }`);
export type Facts = ResultOf<typeof Facts>;

const kinds = {
  ENDPOINT: { name: "role", label: "Role", values: ["workstation", "server", "domain_controller"] },
  IDENTITY: { name: "privilegeClass", label: "Privilege", values: ["standard", "privileged", "tier0"] },
} as const;

type Props = { type: Enum<"ResourceType">; facts?: Facts; blank?: string };

/** Four fields, for a grid. `blank` is what leaving one empty means. */
export function FactFields({ type, facts, blank = "Unknown" }: Props) {
  const { values, ...kind } = kinds[type];
  const none = { value: "", label: blank };
  return (
    <>
      <SelectField
        key={type}
        {...kind}
        options={[none, ...values.map((value) => ({ value, label: humanize(value) }))]}
        defaultValue={facts?.[kind.name] ?? ""}
      />
      <TextField name="environment" label="Environment" placeholder={blank} defaultValue={facts?.environment ?? ""} />
      <SelectField
        name="criticality"
        label="Criticality"
        options={[none, ...asOptions(["0", "1", "2", "3", "4"])]}
        defaultValue={facts?.criticality ?? ""}
      />
      <TextField name="tags" label="Tags" placeholder="Such as pci, lab" defaultValue={facts?.tags.join(", ")} />
    </>
  );
}

export const factsOf = (values: Values) => ({
  role: values.text("role") || undefined,
  privilegeClass: values.text("privilegeClass") || undefined,
  environment: values.text("environment").toLowerCase() || undefined,
  criticality: values.text("criticality") ? values.number("criticality") : undefined,
  tags: values.text("tags") ? values.list("tags").map((tag) => tag.toLowerCase()) : undefined,
});

/** The facts that are stated, such as "Server, production, criticality 3". */
export const factsInWords = ({ role, privilegeClass, environment, criticality, tags }: Facts) =>
  [
    humanize(role ?? privilegeClass ?? ""),
    environment,
    criticality !== null && `criticality ${criticality}`,
    ...tags.map((tag) => `tag ${tag}`),
  ]
    .filter(Boolean)
    .join(", ");
