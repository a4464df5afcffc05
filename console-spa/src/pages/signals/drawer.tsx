import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { mutate } from "~/api/client";
import { graphql } from "~/api/graphql";
import { useLive } from "~/api/live";
import { useShell } from "~/shell/viewer";
import { Button, buttonStyle } from "~/ui/button";
import { CopyId } from "~/ui/copy";
import { Confirm, Drawer, FormDialog } from "~/ui/dialog";
import { SelectField } from "~/ui/form";
import { Details, Loaded } from "~/ui/page";
import { Notice, Tags } from "~/ui/state";
import { Time } from "~/ui/time";
import { toast } from "~/ui/toast";
import { duration, plural } from "~/words";
import { Freshness, kinds, Source, SourceFields, sourceInput } from "./source";
import { SourceToken } from "./token";

const One = graphql(`query Source($id: ID!) { source(id: $id) { ...Source } }`, [Source]);
const Update = graphql(`mutation UpdateSource($id: ID!, $input: SourceInput!) { updateSource(id: $id, input: $input) { id } }`);
const Rotate = graphql(
  `mutation RotateSource($id: ID!, $overlap: Int!) { rotateSource(id: $id, overlapSeconds: $overlap) { secret } }`,
);
const Revoke = graphql(`mutation RevokeSource($id: ID!) { revokeSource(id: $id) { id } }`);
const Forget = graphql(`mutation ForgetSource($id: ID!) { forgetSource(id: $id) { resources } }`);

const overlaps = [3600, 86400, 7 * 86400, 0].map((n) => ({ value: String(n), label: n ? duration(n) : "No longer" }));

export function SourceDrawer({ name, onClose }: { name: string; onClose: () => void }) {
  const live = useLive(One, { id: name });
  const admin = useShell().can("ADMIN");
  return (
    <Drawer title={name} about={live.data && kinds[live.data.source.kind].hint} onClose={onClose}>
      <Loaded live={live}>
        {({ source }) => (
          <>
            {source.stale && (
              <Notice tone="warn">It has stopped writing. Requests that need its facts are refused until it writes again.</Notice>
            )}
            <div className="flex flex-wrap gap-2 empty:hidden">
              {source.kind === "SIGNAL" && (
                <Link to="/signals" search={{ tab: "records", source: source.name }} className={buttonStyle()}>
                  See its records
                </Link>
              )}
              {admin && source.kind !== "MANUAL" && !source.revokedAt && <Controls source={source} />}
              {admin && (source.kind === "INVENTORY" || source.kind === "MANUAL") && (
                <Confirm
                  trigger={<Button>Forget</Button>}
                  verb="Forget"
                  object={`all the inventory from ${source.name}`}
                  about="Lower-ranked sources then decide those facts, so check them first. Resources that have no other source are retired."
                  onSubmit={async () =>
                    toast(
                      `Forgot what it said of ${plural((await mutate(Forget, { id: source.id })).forgetSource.resources, "resource")}`,
                    )
                  }
                />
              )}
            </div>
            <Details
              rows={[
                ["State", <Freshness key="state" {...source} />],
                ["Last wrote", source.lastWroteAt && <Time key="wrote" at={source.lastWroteAt} />],
                ["Fresh for", source.freshSeconds ? duration(source.freshSeconds) : "Until changed"],
                ["Accounts", <Tags key="accounts" values={source.accounts} none="All" />],
                ["Agents", source.kind === "SIGNAL" && <Tags key="agents" values={source.agents} none="All" />],
                [
                  "Liveness",
                  source.kind === "SIGNAL" && (source.attestsLiveness ? "Attested" : "Not attested, so no verdict means clean"),
                ],
                ["Rank", (source.kind === "INVENTORY" || source.kind === "MANUAL") && source.rank],
                ["Token expires", source.tokenExpiresAt && <Time key="expires" at={source.tokenExpiresAt} />],
                ["Registered", <Time key="registered" at={source.createdAt} />],
                ["Id", <CopyId key="id" value={source.id} />],
              ]}
            />
          </>
        )}
      </Loaded>
    </Drawer>
  );
}

function Controls({ source }: { source: Source }) {
  const { id, name, kind } = source;
  const [secret, setSecret] = useState<string>();
  return (
    <>
      <FormDialog
        trigger={<Button>Edit</Button>}
        title={`Edit ${name}`}
        submit="Save"
        onSubmit={(values) => mutate(Update, { id, input: sourceInput(kind, values) })}
      >
        <SourceFields kind={kind} source={source} />
      </FormDialog>
      <Confirm
        trigger={<Button>Rotate</Button>}
        verb="Rotate"
        object={`the token of ${name}`}
        danger={false}
        about="It gets a new token, which works for 90 days."
        onSubmit={async (values) =>
          setSecret((await mutate(Rotate, { id, overlap: values.number("overlap") })).rotateSource.secret)
        }
      >
        <SelectField name="overlap" label="The old one works for" options={overlaps} />
      </Confirm>
      <Confirm
        trigger={<Button>Revoke</Button>}
        verb="Revoke"
        object={`the source ${name}`}
        about="This is for good. Every request that needs one of its facts is refused from then on. If only its token leaked, rotate it instead."
        onSubmit={() => mutate(Revoke, { id })}
      />
      {secret && <SourceToken kind={kind} secret={secret} onClose={() => setSecret(undefined)} />}
    </>
  );
}
