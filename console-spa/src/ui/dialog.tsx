import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ReactElement, type ReactNode, useRef, useState } from "react";
import { Button } from "./button";
import { Form, Submit, type Values } from "./form";

type Props = { title: ReactNode; about?: ReactNode; children?: ReactNode };

const shapes = {
  dialog: "inset-x-3 top-4 mx-auto max-h-[calc(100dvh-2rem)] max-w-lg md:top-[6dvh] md:max-h-[90dvh]",
  drawer: "inset-y-0 right-0 w-full max-w-2xl max-md:rounded-none md:inset-y-2 md:right-2",
};

function Panel({ shape, title, about, children }: Props & { shape: keyof typeof shapes }) {
  const opener = useRef<HTMLElement>(null);
  return (
    <Radix.Portal>
      <Radix.Overlay className="fixed inset-0 z-50 bg-veil motion-safe:animate-appear" />
      <Radix.Content
        className={`floating fixed flex flex-col gap-5 overflow-y-auto p-4 outline-none md:p-6 ${shapes[shape]}`}
        // A stray click must not throw away a half-filled form, or a secret that is shown once.
        onInteractOutside={(event) => shape === "dialog" && event.preventDefault()}
        onCloseAutoFocus={() => opener.current?.focus()}
        onOpenAutoFocus={(event) => {
          opener.current = document.activeElement as HTMLElement;
          // A drawer is for reading, so it starts on itself and not on a button that acts.
          if (shape === "dialog") return;
          event.preventDefault();
          (event.target as HTMLElement).focus();
        }}
      >
        <div className="pr-9">
          <Radix.Title className="font-semibold text-lg tracking-tight">{title}</Radix.Title>
          <Radix.Description className="mt-1 text-muted empty:hidden">{about}</Radix.Description>
        </div>
        {children}
        <Radix.Close asChild>
          <Button kind="quiet" icon={X} aria-label="Close" className="absolute! top-2 right-2 md:top-5 md:right-4" />
        </Radix.Close>
      </Radix.Content>
    </Radix.Portal>
  );
}

/** One thing's details, beside its list. It is open for as long as it is drawn. */
export function Drawer({ onClose, ...panel }: Props & { onClose: () => void }) {
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Panel shape="drawer" {...panel} />
    </Radix.Root>
  );
}

/** It is open for as long as it is drawn. */
export function Dialog({ onClose, ...panel }: Props & { onClose: () => void }) {
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Panel shape="dialog" {...panel} />
    </Radix.Root>
  );
}

type FormProps = Props & {
  trigger: ReactElement;
  submit: string;
  danger?: boolean;
  onSubmit: (values: Values) => Promise<unknown>;
};

/** A button that opens a form, which closes once `onSubmit` has succeeded. */
export function FormDialog({ trigger, submit, danger, onSubmit, children, ...panel }: FormProps) {
  const [open, setOpen] = useState(false);
  const footer = (
    <>
      <Button onClick={() => setOpen(false)}>Cancel</Button>
      <Submit kind={danger ? "danger" : "primary"}>{submit}</Submit>
    </>
  );
  return (
    <Radix.Root open={open} onOpenChange={setOpen}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Panel shape="dialog" {...panel}>
        <Form footer={footer} onSubmit={(values) => onSubmit(values).then(() => setOpen(false))}>
          {children}
        </Form>
      </Panel>
    </Radix.Root>
  );
}

/** Asks "Revoke the token ci?". `about` says what will follow. */
export function Confirm({
  verb,
  object,
  ...form
}: Omit<FormProps, "title" | "submit"> & { verb: string; object: string; about: ReactNode }) {
  return <FormDialog danger title={`${verb} ${object}?`} submit={verb} {...form} />;
}
