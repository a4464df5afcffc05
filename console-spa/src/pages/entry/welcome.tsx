import { useNavigate } from "@tanstack/react-router";
import { useEffect, useState } from "react";
import { type ApiError, post, session } from "~/api/client";
import type { Live } from "~/api/live";
import { Entry, NewPasswordFields, newPassword, signIn } from "~/shell/entry";
import { Form, Submit, TextField, type Values } from "~/ui/form";
import { Loading } from "~/ui/page";
import { Notice } from "~/ui/state";
import { capitalize } from "~/words";

const callLink = (password?: string) => post<{ email: string }>("/auth/link", { secret: location.hash.slice(1), password });

/** Where an invitation or a password reset leads. */
export default function WelcomePage() {
  const navigate = useNavigate();
  const [link, setLink] = useState<Live<{ email: string }>>({});
  useEffect(() => {
    callLink().then(
      (data) => setLink({ data }),
      (error: ApiError) => setLink({ error }),
    );
  }, []);

  async function choose(values: Values) {
    const password = newPassword(values);
    const { email } = await callLink(password);
    await signIn(email, password).catch(() => session.set("none")); // The sign-in page asks for a second factor.
    await navigate({ to: "/", replace: true });
  }

  if (link.error)
    return <Entry title="Choose a password" notice={<Notice tone="neutral">{capitalize(link.error.message)}.</Notice>} />;
  return (
    <Entry title="Choose a password">
      {link.data ? (
        <Form onSubmit={choose} footer={<Submit className="flex-1">Save and sign in</Submit>}>
          <TextField name="email" label="Email" autoComplete="username" value={link.data.email} readOnly />
          <NewPasswordFields />
        </Form>
      ) : (
        <Loading />
      )}
    </Entry>
  );
}
