import { type ComponentProps, createContext, type ReactNode, type SyntheticEvent, use, useId, useState } from "react";
import { ApiError } from "~/api/client";
import { capitalize } from "~/words";
import { Button } from "./button";
import { Notice } from "./state";

/** What was entered, by field name. */
export class Values {
  constructor(private readonly data: FormData) {}
  /** Exactly as typed, for passwords and signed text. */
  raw = (name: string) => String(this.data.get(name) ?? "");
  text = (name: string) => this.raw(name).trim();
  number = (name: string) => Number(this.text(name));
  /** A comma-separated field. */
  list = (name: string) =>
    this.text(name)
      .split(",")
      .map((item) => item.trim())
      .filter(Boolean);
  checked = <Value extends string>(name: string) => this.data.getAll(name) as Value[];
}

const FormState = createContext<{ busy: boolean; fault?: { name: string; message: string } }>({ busy: false });

// The API may call a field input.approverGroups or approver_groups[2].
const plain = (field: string) => field.replace(/^input\.|\[\d+\]|_/g, "").toLowerCase();

type FormProps = { onSubmit: (values: Values) => Promise<unknown>; footer: ReactNode; children?: ReactNode };

/** Shows an error from `onSubmit` on the field that it names, or else above the footer. What was typed stays. */
export function Form({ onSubmit, footer, children }: FormProps) {
  const [busy, setBusy] = useState(false);
  const [fault, setFault] = useState<{ name: string; message: string }>();
  async function submit(event: SyntheticEvent<HTMLFormElement, SubmitEvent>) {
    event.preventDefault();
    event.stopPropagation();
    if (busy) return;
    const form = event.currentTarget;
    const values = new Values(new FormData(form, event.nativeEvent.submitter));
    setBusy(true);
    setFault(undefined);
    try {
      await onSubmit(values);
    } catch (error) {
      const field = (error instanceof ApiError && error.field) || "";
      const { message } = error as Error;
      const input = [...form.querySelectorAll<HTMLInputElement>("input, select, textarea")].find(
        ({ name }) => plain(name) === plain(field),
      );
      const shown = input && message.startsWith(`${field}: `) ? message.slice(field.length + 2) : message;
      setFault({ name: input?.name ?? "", message: capitalize(shown) });
      input?.focus();
    }
    setBusy(false);
  }
  return (
    <form onSubmit={submit} className="flex flex-col gap-4">
      <FormState value={{ busy, fault }}>
        {children}
        {fault?.name === "" && <Notice tone="bad">{fault.message}</Notice>}
        <div className="flex justify-end gap-2">{footer}</div>
      </FormState>
    </form>
  );
}

export function Submit(props: ComponentProps<typeof Button>) {
  return <Button kind="primary" {...props} type="submit" disabled={use(FormState).busy || props.disabled} />;
}

type Labelled = { name: string; label: string; hint?: ReactNode };

function useField({ name, hint }: Labelled) {
  const id = useId();
  const { fault } = use(FormState);
  const error = fault?.name === name ? fault.message : undefined;
  const note = (error || hint) && (
    <p id={`${id}-note`} role={error && "alert"} className={`text-xs ${error ? "font-medium text-bad" : "text-muted"}`}>
      {error ?? hint}
    </p>
  );
  return { note, control: { id, name, "aria-invalid": !!error, "aria-describedby": note ? `${id}-note` : undefined } };
}

function Field({ children, ...field }: Labelled & { children: (control: ReturnType<typeof useField>["control"]) => ReactNode }) {
  const { control, note } = useField(field);
  return (
    <div className="flex min-w-0 flex-col gap-1">
      <label htmlFor={control.id} className="font-medium">
        {field.label}
      </label>
      {children(control)}
      {note}
    </div>
  );
}

export function TextField({ name, label, hint, ...rest }: Labelled & ComponentProps<"input">) {
  return (
    <Field {...{ name, label, hint }}>
      {(control) => <input className="control" autoComplete="off" {...control} {...rest} />}
    </Field>
  );
}

export function TextArea({ name, label, hint, ...rest }: Labelled & ComponentProps<"textarea">) {
  return (
    <Field {...{ name, label, hint }}>{(control) => <textarea className="control" rows={3} {...control} {...rest} />}</Field>
  );
}

export type Option = { value: string; label: string; hint?: string };

/** Options that are shown as they are written. */
export const asOptions = (values: readonly string[]): Option[] => values.map((value) => ({ value, label: value }));

export function Select({ options, className = "", ...rest }: { options: Option[] } & ComponentProps<"select">) {
  return (
    <select className={`control ${className}`} {...rest}>
      {options.map(({ value, label }) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

export function SelectField({ name, label, hint, ...rest }: Labelled & ComponentProps<typeof Select>) {
  return <Field {...{ name, label, hint }}>{(control) => <Select {...control} {...rest} />}</Field>;
}

/** Checkboxes that share a name. Read them with `values.checked`. */
export function Choices({ options, chosen, ...field }: Labelled & { options: Option[]; chosen: readonly string[] }) {
  const { control, note } = useField(field);
  return (
    <fieldset aria-describedby={control["aria-describedby"]} className="flex flex-col gap-1.5">
      <legend className="mb-1 font-medium">{field.label}</legend>
      {options.map(({ value, label, hint }) => (
        <label key={value} className="flex gap-2">
          <input
            type="checkbox"
            name={field.name}
            value={value}
            defaultChecked={chosen.includes(value)}
            className="mt-0.5 size-4 shrink-0 accent-ink"
          />
          <span>
            {label}
            {hint && <span className="block text-muted text-xs">{hint}</span>}
          </span>
        </label>
      ))}
      {note}
    </fieldset>
  );
}
