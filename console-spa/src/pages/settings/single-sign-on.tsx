import { mutate } from "~/api/client";
import { graphql } from "~/api/graphql";
import { useLive } from "~/api/live";
import { useShell } from "~/shell/viewer";
import { Button } from "~/ui/button";
import { Code } from "~/ui/copy";
import { Confirm, FormDialog } from "~/ui/dialog";
import { TextField, type Values } from "~/ui/form";
import { Details, Loaded, Section } from "~/ui/page";

const Current = graphql(`query SingleSignOn { singleSignOn { issuer clientId redirectUrl } }`);
const Change = graphql(`mutation SetSingleSignOn($input: SingleSignOnInput) { setSingleSignOn(input: $input) { issuer } }`);

const save = (values: Values) =>
  mutate(Change, {
    input: { issuer: values.text("issuer"), clientId: values.text("clientId"), clientSecret: values.text("clientSecret") },
  });

export function SingleSignOn() {
  const admin = useShell().can("ADMIN");
  return (
    <Section
      title="Single sign-on"
      about="People whom you have added can sign in through your OpenID Connect provider. It gives nobody a role, and passwords go on working."
    >
      <Loaded live={useLive(Current, {})}>
        {({ singleSignOn: { issuer, clientId, redirectUrl } }) => (
          <div className="flex max-w-2xl flex-col gap-4 rounded-lg border p-4">
            {issuer ? (
              <Details
                rows={[
                  ["Issuer", issuer],
                  ["Client id", clientId],
                ]}
              />
            ) : (
              <p>There is no provider yet. Register a web application at yours, and then connect it here.</p>
            )}
            <div className="flex flex-col gap-1">
              <p className="text-muted">Its redirect address must be</p>
              <Code what="redirect address">{redirectUrl}</Code>
            </div>
            {admin && (
              <div className="flex gap-2">
                <FormDialog
                  trigger={<Button kind={issuer ? "plain" : "primary"}>{issuer ? "Change" : "Connect a provider"}</Button>}
                  title="OpenID Connect provider"
                  submit="Save"
                  onSubmit={save}
                >
                  <TextField name="issuer" label="Issuer" inputMode="url" defaultValue={issuer ?? ""} required />
                  <TextField name="clientId" label="Client id" defaultValue={clientId ?? ""} required />
                  <TextField name="clientSecret" label="Client secret" type="password" hint="It is never shown again." required />
                </FormDialog>
                {issuer && (
                  <Confirm
                    trigger={<Button>Remove</Button>}
                    verb="Remove"
                    object={issuer}
                    about="Everyone who has used it is signed out, and needs a password to come back."
                    onSubmit={() => mutate(Change, {})}
                  />
                )}
              </div>
            )}
          </div>
        )}
      </Loaded>
    </Section>
  );
}
