import { useEffect, useState } from "react";
import { ApiError, get, post } from "~/api/client";
import { Form, Submit, TextField, type Values } from "~/ui/form";
import { Notice } from "~/ui/state";
import { EmailField, Entry, signIn } from "./entry";

type Options = { needsSetup: boolean; sso: boolean; ssoNeedsTenant: boolean };

const failures: Record<string, string> = {
  "#sso-failed": "Single sign-on did not finish. Try again, or ask an administrator to check the gateway's log.",
  "#sso-stranger": "Your identity provider knows you, but nobody has added you here. Ask an administrator.",
};

async function leaveForProvider(values: Values) {
  const page = location.pathname + location.search;
  location.assign((await post<{ url: string }>("/auth/sso", { tenant: values.text("tenant"), page })).url);
}

/** Drawn in place of whatever page was opened, so the address never changes and there is nowhere to redirect to. */
export function SignIn({ expired }: { expired: boolean }) {
  const [options, setOptions] = useState<Options>();
  const [needsCode, setNeedsCode] = useState(false);
  useEffect(() => {
    get<Options>("/auth/options").then(setOptions, () => {}); // A password works without them.
  }, []);

  async function submit(values: Values) {
    try {
      await signIn(values.text("email"), values.raw("password"), values.text("code"));
    } catch (error) {
      const code = error instanceof ApiError && error.code;
      if (code === "CODE_REQUIRED" && !needsCode) return setNeedsCode(true);
      throw code === "INVALID_CREDENTIALS" ? new ApiError("That email and password do not match.") : error;
    }
  }

  if (options?.needsSetup) {
    const notice = <Notice tone="neutral">Open the setup link that the gateway printed when it started.</Notice>;
    return <Entry title="Not set up yet" notice={notice} />;
  }
  const why = failures[location.hash] ?? (expired && "Your sign-in has ended. Sign in again to carry on where you were.");
  return (
    <Entry title="Sign in to Interlock" notice={why && <Notice tone="neutral">{why}</Notice>}>
      <Form onSubmit={submit} footer={<Submit className="flex-1">Sign in</Submit>}>
        <EmailField autoFocus />
        <TextField name="password" label="Password" type="password" autoComplete="current-password" required />
        {needsCode && (
          <TextField
            name="code"
            label="Code"
            hint="The six digits in your authenticator."
            inputMode="numeric"
            autoComplete="one-time-code"
            required
            autoFocus
          />
        )}
      </Form>
      {options?.sso && (
        <div className="border-t pt-4">
          <Form
            onSubmit={leaveForProvider}
            footer={
              <Submit kind="plain" className="flex-1">
                Use single sign-on
              </Submit>
            }
          >
            {options.ssoNeedsTenant && <TextField name="tenant" label="Organisation" required />}
          </Form>
        </div>
      )}
    </Entry>
  );
}
