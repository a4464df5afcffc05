import { Plus } from "lucide-react";
import { useState } from "react";
import { mutate } from "~/api/client";
import { type Enum, graphql, type ResultOf } from "~/api/graphql";
import { useLiveList } from "~/api/live";
import { Button } from "~/ui/button";
import { Confirm, FormDialog } from "~/ui/dialog";
import { SelectField, TextField } from "~/ui/form";
import { type Column, List } from "~/ui/list";
import { Empty, Section } from "~/ui/page";
import { Time } from "~/ui/time";
import { toast } from "~/ui/toast";
import { duration } from "~/words";
import { type Example, IssuedDialog } from "./issued";

const TokenList = graphql(`
  query Tokens($filter: TokenFilter!, $after: String) {
    list: tokens(filter: $filter, after: $after) {
      edges { node { id holder label createdAt expiresAt } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);
export const IssueToken = graphql(`mutation IssueToken($input: NewTokenInput!) { issueToken(input: $input) { secret } }`);
const Rotate = graphql(
  `mutation RotateToken($id: ID!, $overlap: Int!) { rotateToken(id: $id, overlapSeconds: $overlap) { secret } }`,
);
const Revoke = graphql(`mutation RevokeToken($id: ID!) { revokeToken(id: $id) { id } }`);

type Token = ResultOf<typeof TokenList>["list"]["edges"][number]["node"];

const day = 86400;
const spans = (...seconds: number[]) => seconds.map((n) => ({ value: String(n), label: n ? duration(n) : "No longer" }));
const named = ({ label, holder }: Token) => (label ? `the token “${label}” of ${holder}` : `this token of ${holder}`);

type Props = { title: string; about?: string; kind: Enum<"TokenKind">; holder?: string; example: Example };

/** The live tokens of one kind, with issuing, rotating and revoking. With no holder they are people's. */
export function Tokens({ title, about, kind, holder, example }: Props) {
  const list = useLiveList(TokenList, { filter: { kind, agent: kind === "AGENT" ? holder : undefined } });
  const [secret, setSecret] = useState<string>();
  const columns: Column<Token>[] = [
    { header: "Label", place: "main", cell: (token) => <span className="font-medium">{token.label ?? "No label"}</span> },
    ...(holder ? [] : [{ header: "Holder", cell: (token: Token) => token.holder }]),
    { header: "Issued", place: "wide", cell: (token) => <Time at={token.createdAt} /> },
    {
      header: "Expires",
      cell: (token) => (
        <>
          <span className="md:hidden">Expires </span>
          <Time at={token.expiresAt} />
        </>
      ),
    },
    { header: "Actions", place: "end", cell: (token) => <Actions token={token} onRotated={setSecret} /> },
  ];
  const issue = (
    <FormDialog
      trigger={<Button icon={Plus}>New token</Button>}
      title={holder ? `New token for ${holder}` : "New token"}
      submit="Issue token"
      onSubmit={async (values) => {
        const input = { kind, holder, label: values.text("label"), lifetimeSeconds: values.number("lifetimeSeconds") };
        setSecret((await mutate(IssueToken, { input })).issueToken.secret);
      }}
    >
      <TextField name="label" label="Label" hint="Where it will be used." />
      <SelectField
        name="lifetimeSeconds"
        label="Works for"
        defaultValue={90 * day}
        options={spans(day, 30 * day, 90 * day, 365 * day)}
      />
    </FormDialog>
  );
  return (
    <Section title={title} about={about} actions={issue}>
      <List
        label={title}
        list={{ ...list, data: list.data?.filter((token) => !holder || token.holder === holder) }}
        columns={columns}
        empty={<Empty title="No live tokens">Issue one with “New token”.</Empty>}
      />
      {secret && <IssuedDialog secret={secret} example={example} onClose={() => setSecret(undefined)} />}
    </Section>
  );
}

function Actions({ token, onRotated }: { token: Token; onRotated: (secret: string) => void }) {
  const { id } = token;
  return (
    <>
      <Confirm
        trigger={<Button kind="quiet">Rotate</Button>}
        verb="Rotate"
        object={named(token)}
        danger={false}
        about="You get a new token. The old one goes on working while you move its users over."
        onSubmit={async (values) =>
          onRotated((await mutate(Rotate, { id, overlap: values.number("overlapSeconds") })).rotateToken.secret)
        }
      >
        <SelectField
          name="overlapSeconds"
          label="The old one works for"
          defaultValue={3600}
          options={spans(0, 3600, day, 7 * day)}
        />
      </Confirm>
      <Confirm
        trigger={
          <Button kind="quiet" className="-mr-2">
            Revoke
          </Button>
        }
        verb="Revoke"
        object={named(token)}
        about="It stops working at once. This cannot be undone."
        onSubmit={() => mutate(Revoke, { id }).then(() => toast("Revoked the token"))}
      />
    </>
  );
}
