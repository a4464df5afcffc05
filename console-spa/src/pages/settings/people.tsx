import { Plus } from "lucide-react";
import { useState } from "react";
import { mutate } from "~/api/client";
import { graphql, type ResultOf } from "~/api/graphql";
import { useLiveList } from "~/api/live";
import { type Role, roles, useShell, useSpaceOptions } from "~/shell/viewer";
import { Button } from "~/ui/button";
import { Secret } from "~/ui/copy";
import { Confirm, Dialog, FormDialog } from "~/ui/dialog";
import { Choices, TextField, type Values } from "~/ui/form";
import { type Column, List } from "~/ui/list";
import { Section } from "~/ui/page";
import { Tags } from "~/ui/state";
import { toast } from "~/ui/toast";

const PeopleList = graphql(`
  query People($after: String) {
    list: people(after: $after) {
      edges { node { id email name roles approverGroups approverSpaces { name } hasPassword hasTotp usesSingleSignOn } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);
const Create = graphql(`mutation CreatePerson($input: NewPersonInput!) { createPerson(input: $input) { id } }`);
const Update = graphql(`mutation UpdatePerson($id: ID!, $input: PersonInput!) { updatePerson(id: $id, input: $input) { id } }`);
const Link = graphql(`mutation PasswordLink($id: ID!) { createPasswordLink(id: $id) { url } }`);
const RemoveTotp = graphql(`mutation RemoveTotp($id: ID!) { removeTotp(id: $id) { id } }`);
const Remove = graphql(`mutation RemovePerson($id: ID!) { removePerson(id: $id) { id } }`);

type Person = ResultOf<typeof PeopleList>["list"]["edges"][number]["node"];

/** Makes a password link, and shows it. */
type Invite = (email: string) => Promise<void>;

function approvesIn({ roles, approverSpaces, approverGroups }: Person) {
  if (!roles.includes("HUMAN_APPROVER")) return null;
  const where = approverSpaces.map(({ name }) => name).join(", ") || "Every space";
  return approverGroups.length > 0 ? `${where}, as ${approverGroups.join(", ")}` : where;
}

function signsInWith({ hasPassword, hasTotp, usesSingleSignOn }: Person) {
  const ways = [hasPassword && (hasTotp ? "Password and code" : "Password"), usesSingleSignOn && "Single sign-on"];
  return ways.filter(Boolean).join(", ") || "Nothing yet";
}

const columns: Column<Person>[] = [
  {
    header: "Person",
    place: "main",
    cell: ({ name, email }) => (
      <>
        <p className="font-medium">{name}</p>
        {name !== email && <p className="text-muted text-xs">{email}</p>}
      </>
    ),
  },
  { header: "Roles", cell: (person) => <Tags values={person.roles.map((role) => roles[role].label)} /> },
  { header: "Approves in", cell: approvesIn },
  { header: "Signs in with", cell: signsInWith },
];

export function People() {
  const admin = useShell().can("ADMIN");
  const list = useLiveList(PeopleList, {});
  const [link, setLink] = useState<{ email: string; url: string }>();
  const invite: Invite = async (email) => setLink({ email, url: (await mutate(Link, { id: email })).createPasswordLink.url });
  const actions: Column<Person> = {
    header: "Actions",
    place: "actions",
    cell: (person) => <Actions person={person} invite={invite} />,
  };
  return (
    <Section
      title="People"
      about="Roles add up. Being an administrator gives no authority to approve."
      actions={admin && <NewPerson invite={invite} />}
    >
      <List label="People" list={list} columns={admin ? [...columns, actions] : columns} empty={null} />
      {link && (
        <Dialog
          title={`Send this to ${link.email}`}
          about="With it they choose their own password. It works once, for seven days. If they use single sign-on, they do not need it."
          onClose={() => setLink(undefined)}
        >
          <Secret what="link" value={link.url} />
          <Button kind="primary" className="self-end" onClick={() => setLink(undefined)}>
            Done
          </Button>
        </Dialog>
      )}
    </Section>
  );
}

function PersonFields({ person }: { person?: Person }) {
  return (
    <>
      <TextField name="name" label="Name" defaultValue={person?.name} />
      <Choices
        name="roles"
        label="Roles"
        chosen={person?.roles ?? []}
        options={Object.entries(roles).map(([value, role]) => ({ value, ...role }))}
      />
      <Choices
        name="approverSpaces"
        label="Approves only in"
        hint="Tick none for every space."
        options={useSpaceOptions()}
        chosen={person?.approverSpaces.map(({ name }) => name) ?? []}
      />
      <TextField
        name="approverGroups"
        label="Approver groups"
        hint="Optional, separated by commas. A rule can demand someone from a group."
        defaultValue={person?.approverGroups.join(", ")}
      />
    </>
  );
}

const personInput = (values: Values) => ({
  name: values.text("name") || undefined,
  roles: values.checked<Role>("roles"),
  approverSpaces: values.checked("approverSpaces"),
  approverGroups: values.list("approverGroups"),
});

function NewPerson({ invite }: { invite: Invite }) {
  async function create(values: Values) {
    await mutate(Create, { input: { email: values.text("email"), ...personInput(values) } });
    await invite(values.text("email"));
  }
  return (
    <FormDialog
      trigger={
        <Button kind="primary" icon={Plus}>
          Add person
        </Button>
      }
      title="Add a person"
      submit="Add person"
      onSubmit={create}
    >
      <TextField name="email" label="Email" inputMode="email" required />
      <PersonFields />
    </FormDialog>
  );
}

function Actions({ person, invite }: { person: Person; invite: Invite }) {
  const { id, email } = person;
  const own = useShell().viewer.id === id;
  return (
    <>
      {!own && person.hasTotp && (
        <Confirm
          trigger={<Button kind="quiet">Remove code</Button>}
          verb="Remove"
          object={`the second factor of ${email}`}
          about="Their password alone will sign them in. Be sure that it is they who asked."
          onSubmit={() => mutate(RemoveTotp, { id })}
        />
      )}
      {!own && (
        <FormDialog
          trigger={<Button kind="quiet">{person.hasPassword ? "Reset password" : "Invite again"}</Button>}
          title={`Make a password link for ${email}?`}
          about="Any earlier link stops working. When they use this one, they are signed out everywhere."
          submit="Make link"
          onSubmit={() => invite(email)}
        />
      )}
      <FormDialog
        trigger={<Button kind="quiet">Edit</Button>}
        title={`Edit ${email}`}
        submit="Save"
        onSubmit={(values) => mutate(Update, { id, input: personInput(values) })}
      >
        <PersonFields person={person} />
      </FormDialog>
      <Confirm
        trigger={<Button kind="quiet">Remove</Button>}
        verb="Remove"
        object={email}
        about="Their sign-ins, tokens and unused approvals end at once."
        onSubmit={() => mutate(Remove, { id }).then(() => toast(`Removed ${email}`))}
      />
    </>
  );
}
