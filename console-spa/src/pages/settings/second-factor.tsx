import { useState } from "react";
import { mutate } from "~/api/client";
import { graphql, type ResultOf } from "~/api/graphql";
import { useLive } from "~/api/live";
import { Button } from "~/ui/button";
import { Code } from "~/ui/copy";
import { Confirm, Dialog, FormDialog } from "~/ui/dialog";
import { Form, Submit, TextField, type Values } from "~/ui/form";
import { Loaded, Section } from "~/ui/page";
import { toast } from "~/ui/toast";

const Current = graphql(`query SecondFactor { viewer { person { hasPassword hasTotp } } }`);
const Begin = graphql(`mutation BeginTotp($password: String!) { beginTotp(password: $password) { secret image } }`);
const Finish = graphql(`mutation ConfirmTotp($code: String!) { confirmTotp(code: $code) }`);
const Disable = graphql(`mutation DisableTotp($password: String!) { disableTotp(password: $password) }`);

const password = <TextField name="password" label="Your password" type="password" autoComplete="current-password" required />;

export function SecondFactor() {
  const [enrolment, setEnrolment] = useState<ResultOf<typeof Begin>["beginTotp"]>();
  const begin = async (values: Values) => setEnrolment((await mutate(Begin, { password: values.raw("password") })).beginTotp);
  async function finish(values: Values) {
    await mutate(Finish, { code: values.text("code") });
    setEnrolment(undefined);
    toast("Your second factor is on");
  }
  return (
    <Section title="Second factor" about="A code from an authenticator app, asked for whenever you sign in with your password.">
      <Loaded live={useLive(Current, {})}>
        {({ viewer: { person } }) => (
          <div className="flex flex-wrap items-center gap-3">
            <p>{person.hasTotp ? "It is on." : person.hasPassword ? "It is off." : "You have no password here."}</p>
            {person.hasTotp && (
              <Confirm
                trigger={<Button>Turn off</Button>}
                verb="Turn off"
                object="your second factor"
                about="Your password alone will then sign you in."
                onSubmit={(values) => mutate(Disable, { password: values.raw("password") })}
              >
                {password}
              </Confirm>
            )}
            {person.hasPassword && !person.hasTotp && (
              <FormDialog trigger={<Button>Turn on</Button>} title="Add a second factor" submit="Continue" onSubmit={begin}>
                {password}
              </FormDialog>
            )}
          </div>
        )}
      </Loaded>
      {enrolment && (
        <Dialog title="Scan this with your authenticator" onClose={() => setEnrolment(undefined)}>
          <img
            src={enrolment.image}
            alt="The key below, as a QR code"
            className="size-56 self-center rounded-lg border-8 border-[#fff]"
          />
          <Code what="key">{enrolment.secret}</Code>
          <Form onSubmit={finish} footer={<Submit>Finish</Submit>}>
            <TextField name="code" label="Code" hint="The six digits that it now shows." inputMode="numeric" required />
          </Form>
        </Dialog>
      )}
    </Section>
  );
}
