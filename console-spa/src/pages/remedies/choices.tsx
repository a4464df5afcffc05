import { graphql } from "~/api/graphql";
import { useLive } from "~/api/live";
import { asOptions, SelectField, TextField } from "~/ui/form";
import { useUrlParams } from "~/url";
import { humanize } from "~/words";

const Actions = graphql(`query Inverses { activityChoices { actions { name label inverse parameters { name type values } } } }`);

/** An exact start, in the reader's own time. It takes the place of the period's. */
export function useExactSince() {
  const at = new Date(useUrlParams()[0].since ?? "");
  return Number.isNaN(at.getTime()) ? undefined : at.toISOString();
}

/** An instant, as the URL's `since` and its field take it: to the minute, in the reader's own time. */
export const exactSince = (at: number) => new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);

export function ExactSince() {
  const [{ since }, setParams] = useUrlParams();
  return (
    <TextField
      name="since"
      label="Since exactly"
      hint="Optional, in your own time zone."
      type="datetime-local"
      defaultValue={since}
      onChange={({ target }) => setParams({ since: target.value, period: undefined }, { replace: true })}
    />
  );
}

export type Arguments = Record<string, string | number | boolean>;

const readers: Record<string, (text: string) => Arguments[string]> = { integer: Number, boolean: (text) => text === "true" };

type Props = { undoing: string[]; given: Arguments; onChange: (given: Arguments) => void };

/** A field for each argument of the actions that undo these. */
export function InverseArguments({ undoing, given, onChange }: Props) {
  const actions = useLive(Actions, {}).data?.activityChoices.actions ?? [];
  const inverses = actions.filter(({ name }) => actions.some((a) => undoing.includes(a.name) && a.inverse === name));
  return inverses.flatMap(({ name: action, label, parameters }) =>
    parameters.map(({ name, type, values }) => {
      const choices = type === "boolean" ? ["", "true", "false"] : values;
      const field = {
        name: `arguments.${name}`,
        label: `${label}: ${humanize(name).toLowerCase()}`,
        defaultValue: given[name]?.toString(),
      };
      const take = ({ target: { value } }: { target: { value: string } }) => {
        const read = (readers[type] ?? String)(value);
        if (value && read !== given[name]) onChange({ ...given, [name]: read });
      };
      return choices.length > 0 ? (
        <SelectField key={`${action} ${name}`} {...field} options={asOptions(choices)} onChange={take} />
      ) : (
        <TextField key={`${action} ${name}`} {...field} type={type === "integer" ? "number" : "text"} onBlur={take} />
      );
    }),
  );
}
