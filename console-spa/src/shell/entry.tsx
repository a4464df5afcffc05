import type { ReactNode } from "react";
import { ApiError, post, session } from "~/api/client";
import { TextField, type Values } from "~/ui/form";
import { DocumentTitle } from "~/ui/page";

/** The frame of every page that comes before a sign-in. */
export function Entry({ title, notice, children }: { title: string; notice?: ReactNode; children?: ReactNode }) {
  return (
    <main className="flex min-h-dvh justify-center bg-canvas px-4 pt-[14dvh]">
      <DocumentTitle>{title}</DocumentTitle>
      <div className="flex w-full max-w-sm flex-col gap-5">
        <div className="flex flex-col items-center gap-3">
          <img src="/icon.svg" alt="" className="size-10" />
          <h1 className="font-semibold text-xl tracking-tight">{title}</h1>
        </div>
        {notice}
        {children && <div className="flex flex-col gap-4 rounded-lg border bg-surface p-6">{children}</div>}
      </div>
    </main>
  );
}

export async function signIn(email: string, password: string, code = "") {
  await post("/auth/login", { email, password, code });
  session.set("unknown");
}

export function EmailField({ autoFocus = false }) {
  return (
    <TextField
      name="email"
      label="Email"
      inputMode="email"
      autoCapitalize="none"
      autoComplete="username"
      required
      autoFocus={autoFocus}
    />
  );
}

/** A password and its repetition. Read them with `newPassword`. */
export function NewPasswordFields({ name = "password", label = "Password" }) {
  return (
    <>
      <TextField name={name} label={label} type="password" autoComplete="new-password" hint="At least 12 characters." required />
      <TextField name="again" label={`${label} again`} type="password" autoComplete="new-password" required />
    </>
  );
}

export function newPassword(values: Values, name = "password") {
  if (values.raw(name) !== values.raw("again")) throw new ApiError("The two do not match.", "INVALID_REQUEST", "again");
  return values.raw(name);
}
