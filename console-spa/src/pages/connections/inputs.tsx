import { TextField, type Values } from "~/ui/form";

/** Its name begins with `settings.` or `secrets.`. */
type Input = { name: string; label: string; hint?: string; required?: boolean };

const keyOf = (name: string) => name.slice(name.indexOf(".") + 1);

/** The settings or the secrets that were filled in, if any were. */
export function entered(inputs: readonly Input[], values: Values, part: "settings." | "secrets.") {
  const filled = inputs.filter(({ name }) => name.startsWith(part) && values.text(name));
  return filled.length > 0 ? Object.fromEntries(filled.map(({ name }) => [keyOf(name), values.text(name)])) : undefined;
}

export function ConnectionInputs({ inputs, settings }: { inputs: readonly Input[]; settings?: Record<string, unknown> }) {
  return (
    <div className="grid gap-4 empty:hidden md:grid-cols-2 md:*:first:col-span-2">
      {inputs.map((input) =>
        input.name.startsWith("secrets.") ? (
          <TextField key={input.name} {...input} type="password" autoComplete="new-password" />
        ) : (
          <TextField key={input.name} {...input} defaultValue={String(settings?.[keyOf(input.name)] ?? "")} />
        ),
      )}
    </div>
  );
}
