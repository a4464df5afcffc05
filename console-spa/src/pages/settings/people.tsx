import { Plus } from "lucide-react";
import { mutate } from "~/api/client";
import { graphql, type ResultOf } from "~/api/graphql";
import { useLiveList } from "~/api/live";
import { type Role, roles, useShell, useSpaceOptions } from "~/shell/viewer";
import { Button } from "~/ui/button";
import { Confirm, FormDialog } from "~/ui/dialog";
import { Choices, TextField, type Values } from "~/ui/form";
import { type Column, List } from "~/ui/list";
import { Section } from "~/ui/page";
import { Tags } from "~/ui/state";
import { toast } from "~/ui/toast";

const PeopleList = graphql(`
  query People($after: String) {
    list: people(after: $after) {
      edges { node { id email name roles approverGroups approverSpaces { name } } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);
const Create = graphql(`mutation CreatePerson($input: NewPersonInput!) { createPerson(input: $input) { id } }`);
const Update = graphql(`mutation UpdatePerson($id: ID!, $input: PersonInput!) { updatePerson(id: $id, input: $input) { id } }`);
const Reset = graphql(
  `mutation ResetPassword($id: ID!, $password: String!) { resetPassword(id: $id, password: $password) { id } }`,
);
const Remove = graphql(`mutation RemovePerson($id: ID!) { removePerson(id: $id) { id } }`);

type Person = ResultOf<typeof PeopleList>["list"]["edges"][number]["node"];

function approvesIn({ roles, approverSpaces, approverGroups }: Person) {
  if (!roles.includes("HUMAN_APPROVER")) return null;
  const where = approverSpaces.map(({ name }) => name).join(", ") || "Every space";
  return approverGroups.length > 0 ? `${where}, as ${approverGroups.join(", ")}` : where;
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
];

export function People() {
  const admin = useShell().can("ADMIN");
  const list = useLiveList(PeopleList, {});
  const actions: Column<Person> = { header: "Actions", place: "actions", cell: (person) => <Actions person={person} /> };
  return (
    <Section
      title="People"
      about="Roles add up. Being an administrator gives no authority to approve."
      actions={admin && <NewPerson />}
    >
      <List label="People" list={list} columns={admin ? [...columns, actions] : columns} empty={null} />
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

const password = (
  <TextField
    name="password"
    label="Password"
    type="password"
    autoComplete="new-password"
    hint="At least 12 characters. Ask them to change it."
    required
  />
);

function NewPerson() {
  const create = (values: Values) =>
    mutate(Create, { input: { email: values.text("email"), password: values.raw("password"), ...personInput(values) } });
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
      {password}
      <PersonFields />
    </FormDialog>
  );
}

function Actions({ person }: { person: Person }) {
  const { id, email } = person;
  const own = useShell().viewer.id === id;
  return (
    <>
      {!own && (
        <Confirm
          trigger={<Button kind="quiet">Reset password</Button>}
          verb="Reset"
          object={`the password of ${email}`}
          about="They are signed out everywhere."
          onSubmit={(values) =>
            mutate(Reset, { id, password: values.raw("password") }).then(() => toast(`Reset the password of ${email}`))
          }
        >
          {password}
        </Confirm>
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
