import { ApiError, post, session } from "~/api/client";
import { Form, Submit, TextField, type Values } from "~/ui/form";
import { DocumentTitle } from "~/ui/page";
import { Notice } from "~/ui/state";

async function signIn(values: Values) {
  try {
    await post("/auth/login", { email: values.text("email"), password: values.raw("password") });
  } catch (error) {
    const wrong = error instanceof ApiError && error.code === "INVALID_CREDENTIALS";
    throw wrong ? new ApiError("That email and password do not match.") : error;
  }
  session.set("unknown");
}

/** Drawn in place of whatever page was opened, so the address never changes and there is nowhere to redirect to. */
export function SignIn({ expired }: { expired: boolean }) {
  return (
    <main className="flex min-h-dvh justify-center bg-canvas px-4 pt-[14dvh]">
      <DocumentTitle>Sign in</DocumentTitle>
      <div className="flex w-full max-w-sm flex-col gap-5">
        <div className="flex flex-col items-center gap-3">
          <img src="/icon.svg" alt="" className="size-10" />
          <h1 className="font-semibold text-xl tracking-tight">Sign in to Interlock</h1>
        </div>
        {expired && <Notice tone="neutral">Your sign-in has ended. Sign in again to carry on where you were.</Notice>}
        <div className="rounded-lg border bg-surface p-6">
          <Form onSubmit={signIn} footer={<Submit className="flex-1">Sign in</Submit>}>
            <TextField
              name="email"
              label="Email"
              inputMode="email"
              autoCapitalize="none"
              autoComplete="username"
              required
              autoFocus
            />
            <TextField name="password" label="Password" type="password" autoComplete="current-password" required />
          </Form>
        </div>
      </div>
    </main>
  );
}
