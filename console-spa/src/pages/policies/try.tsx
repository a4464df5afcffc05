import { useState } from "react";
import { ApiError, query } from "~/api/client";
import { FactFields, factsOf } from "~/pages/inventory/fact-fields";
import { severities } from "~/pages/inventory/incidents";
import { asOptions, Form, SelectField, Submit, TextField, type Values } from "~/ui/form";
import { Empty } from "~/ui/page";
import { Notice } from "~/ui/state";
import { type Files, type Operation, Tests, testsFile, withFile } from "./bundle";
import { problemsOf } from "./check";
import { type Verdict, verdicts } from "./verdict";

/** The form as one case of tests.yaml. */
function testOf(values: Values, { name, action, signalSources }: Operation, space: string) {
  const given = (field: string) => values.text(field) || undefined;
  const argument = ({ name, type }: Operation["action"]["parameters"][number]) => {
    const text = values.text(`arguments.${name}`);
    return [name, type === "integer" ? Number(text) : type === "boolean" ? text === "true" : text];
  };
  const { privilegeClass, ...facts } = factsOf(values);
  const signals = signalSources.flatMap((source) =>
    given(`signal.${source}`) ? { source, verdict: given(`signal.${source}`) } : [],
  );
  return {
    name: "A request",
    request: { operation: name, target: given("target"), arguments: Object.fromEntries(action.parameters.map(argument)) },
    agent: { name: given("agent"), space, groups: given("groups") && values.list("groups") },
    facts: { ...facts, privilege_class: privilegeClass },
    incident: given("incident") && { id: "INC-1", status: "open", severity: given("incident") },
    signals: signals.length > 0 ? signals : undefined,
    at: new Date().toISOString(),
    earlier: values.number("earlier") ? [{ count: values.number("earlier") }] : undefined,
    expect: { effect: "ELIGIBLE" },
  };
}

export function TryRequest({ space, files, operations }: { space: string; files: Files; operations: Operation[] }) {
  const [chosen, setChosen] = useState<string>();
  const [result, setResult] = useState<{ effect: string; explanation: string }>();
  const operation = operations.find(({ name }) => name === chosen) ?? operations[0];
  if (!operation) return <Empty title="This bundle has no operations" />;
  async function decide(values: Values, operation: Operation) {
    // JSON is YAML too, and keeps what was typed as text.
    const tests = JSON.stringify({ tests: [testOf(values, operation, space)] }, null, 1);
    const { testBundle } = await query(Tests, { files: withFile(files, testsFile, tests) }).catch((error: ApiError) => {
      throw new ApiError(
        problemsOf(error)
          .map(({ message }) => message.replace(/^tests\./, ""))
          .join(". "),
      );
    });
    setResult(testBundle[0]);
  }
  const { label, ...look } = verdicts[(result?.effect ?? "REFUSED") as Verdict];
  return (
    <div className="grid items-start gap-6 lg:grid-cols-[3fr_2fr]">
      <div onChange={() => setResult(undefined)}>
        <Form onSubmit={(values) => decide(values, operation)} footer={<Submit>Decide</Submit>}>
          <div className="grid grid-cols-2 items-start gap-4">
            <SelectField
              name="operation"
              label="Operation"
              options={asOptions(operations.map(({ name }) => name))}
              value={operation.name}
              onChange={({ target }) => setChosen(target.value)}
            />
            <TextField name="target" label="Target" placeholder="Any name" />
            <OperationFields operation={operation} />
            <FactFields type={operation.action.target} />
            <TextField name="agent" label="Agent" placeholder="Any agent" />
            <TextField name="groups" label="Its groups" placeholder="None" />
            <SelectField name="incident" label="Open incident" options={[{ value: "", label: "None" }, ...severities]} />
            <TextField name="earlier" label="Targets just acted on" type="number" min={0} max={100_000} placeholder="0" />
          </div>
        </Form>
      </div>
      <div aria-live="polite" className="lg:mt-6">
        {result ? (
          <Notice {...look} title={label}>
            {result.explanation}
          </Notice>
        ) : (
          <Empty title="Describe a request">
            It is decided now, by the files in the editor and on the facts in this form alone. Nothing is sent.
          </Empty>
        )}
      </div>
    </div>
  );
}

function OperationFields({ operation: { action, signalSources } }: { operation: Operation }) {
  return (
    <>
      {action.parameters.map(({ name, type, values }) => {
        const field = { name: `arguments.${name}`, label: `Argument ${name}` };
        const choices = type === "boolean" ? ["true", "false"] : values;
        return choices.length > 0 ? (
          <SelectField key={name} {...field} options={asOptions(choices)} />
        ) : (
          <TextField key={name} {...field} type={type === "integer" ? "number" : "text"} required />
        );
      })}
      {signalSources.map((source) => (
        <TextField key={source} name={`signal.${source}`} label={`Verdict of ${source}`} placeholder="No signal" />
      ))}
    </>
  );
}
