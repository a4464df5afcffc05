import { mutate } from "~/api/client";
import { graphql } from "~/api/graphql";
import { Curl, type Example } from "~/credentials/issued";
import { SigningKeys } from "~/credentials/signing-keys";
import { Tokens } from "~/credentials/tokens";
import { NewPasswordFields, newPassword } from "~/shell/entry";
import { roles, useShell } from "~/shell/viewer";
import { Button } from "~/ui/button";
import { Confirm, FormDialog } from "~/ui/dialog";
import { TextField, type Values } from "~/ui/form";
import { Details, Section } from "~/ui/page";
import { Tags } from "~/ui/state";
import { SecondFactor } from "./second-factor";

const ChangePassword = graphql(
  `mutation ChangePassword($current: String!, $new: String!) { changePassword(current: $current, new: $new) }`,
);
const SignOutEverywhere = graphql(`mutation SignOutEverywhere { signOutEverywhere }`);

const whoAmI: Example = (secret) => (
  <Section title="Try it" about="This asks the API who you are.">
    <Curl path="/graphql" secret={secret} body={{ query: "{ viewer { email roles } }" }} />
  </Section>
);

const changePassword = async (values: Values) =>
  mutate(ChangePassword, { current: values.raw("current"), new: newPassword(values, "new") });

export function OwnAccount() {
  const { viewer, can } = useShell();
  return (
    <>
      <Section title="Your account">
        <Details
          rows={[
            ["Name", viewer.person.name],
            ["Email", viewer.email],
            ["Roles", <Tags key="roles" values={viewer.roles.map((role) => roles[role].label)} />],
          ]}
        />
        <div className="mt-2 flex flex-wrap gap-2">
          <FormDialog
            trigger={<Button>Change password</Button>}
            title="Change your password"
            about="You will be signed out everywhere, here too."
            submit="Change password"
            onSubmit={changePassword}
          >
            <TextField name="current" label="Current password" type="password" autoComplete="current-password" required />
            <NewPasswordFields name="new" label="New password" />
          </FormDialog>
          <Confirm
            trigger={<Button>Sign out everywhere</Button>}
            verb="Sign out"
            object={`${viewer.email} everywhere`}
            about="This sign-in ends too. Your tokens go on working."
            onSubmit={() => mutate(SignOutEverywhere, {})}
          />
        </div>
      </Section>
      <SecondFactor />
      <Tokens
        title="Personal tokens"
        kind="PERSONAL"
        example={whoAmI}
        about={`For scripts and the command line. One acts as its holder, but never approves.${can("ADMIN") ? " As an administrator you see everyone's." : ""}`}
      />
      {can("ADMIN") && <SigningKeys />}
    </>
  );
}
