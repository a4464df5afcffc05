import { ArrowUp, Plus, Trash2 } from "lucide-react";
import type { ReactElement } from "react";
import { mutate } from "~/api/client";
import { graphql, type ResultOf, type VariablesOf } from "~/api/graphql";
import { nodes, useLive } from "~/api/live";
import { useShell } from "~/shell/viewer";
import { Button } from "~/ui/button";
import { Confirm, FormDialog } from "~/ui/dialog";
import { TextField, type Values } from "~/ui/form";
import { type Column, List } from "~/ui/list";
import { Empty, Loaded, Section } from "~/ui/page";
import { Holding } from "./accounts";
import { FactFields, Facts, factsInWords, factsOf } from "./fact-fields";

const Classified = graphql(
  `fragment Classified on Account { ...Holding classificationRules { when { name os tag group } set { ...Facts } } }`,
  [Holding, Facts],
);
const All = graphql(`query Classification { accounts(first: 200) { edges { node { ...Classified } } } }`, [Classified]);
const One = graphql(`query AccountRules($id: ID!) { account(id: $id) { ...Classified } }`, [Classified]);
const Classify = graphql(
  `mutation Classify($account: ID!, $rules: [ClassificationRuleInput!]!) { classifyResources(account: $account, rules: $rules) { id } }`,
);

type Account = ResultOf<typeof Classified>;
type Rule = Account["classificationRules"][number];
type RuleInput = VariablesOf<typeof Classify>["rules"][number];

const patterns = [
  { name: "name", label: "Name", placeholder: "Such as dc-*" },
  { name: "os", label: "System", placeholder: "Such as *server*" },
  { name: "tag", label: "Tag", placeholder: "Any" },
  { name: "group", label: "Vendor group", placeholder: "Any" },
] as const;

const condition = ({ when }: Rule) =>
  patterns.flatMap(({ name, label }) => (when[name] ? `${label} is ${when[name]}` : [])).join(", and ");

/** Replaces `count` of an account's rules, from `at`. */
const splice = ({ name, classificationRules }: Account, at: number, count: number, ...rules: RuleInput[]) =>
  mutate(Classify, { account: name, rules: (classificationRules as RuleInput[]).toSpliced(at, count, ...rules) });

type Props = {
  account: Account;
  trigger: ReactElement;
  rule?: { when: Partial<Rule["when"]>; set?: Facts };
  onRule: (rule: RuleInput) => Promise<unknown>;
};

function RuleDialog({ account, trigger, rule, onRule }: Props) {
  const submit = (values: Values) =>
    onRule({
      when: Object.fromEntries(patterns.map(({ name }) => [name, values.text(name) || undefined])),
      set: factsOf(values),
    });
  return (
    <FormDialog
      trigger={trigger}
      title={`Classification rule for ${account.name}`}
      about="It applies at once, and to resources that come later. It can raise what a vendor says, but not lower it, and yields to your own file or feed."
      submit="Save"
      onSubmit={submit}
    >
      <fieldset className="grid grid-cols-2 gap-3">
        <legend className="mb-2 text-muted">When all of these fit. A * stands for any text.</legend>
        {patterns.map((pattern) => (
          <TextField key={pattern.name} {...pattern} defaultValue={rule?.when[pattern.name] ?? ""} />
        ))}
      </fieldset>
      <fieldset className="grid grid-cols-2 gap-3">
        <legend className="mb-2 text-muted">State these facts</legend>
        <FactFields type={account.resourceType} facts={rule?.set} blank="Leave as it is" />
      </fieldset>
    </FormDialog>
  );
}

/** Starts a rule for one resource. It goes first, so that it wins over wider ones. */
export function ClassifyOne({ account: id, name }: { account: string; name: string }) {
  const account = useLive(One, { id }).data?.account;
  return (
    account && (
      <RuleDialog
        account={account}
        trigger={<Button>Classify</Button>}
        rule={{ when: { name } }}
        onRule={(rule) => splice(account, 0, 0, rule)}
      />
    )
  );
}

export function Classification() {
  return (
    <Loaded live={useLive(All, {})}>
      {({ accounts }) => nodes(accounts).map((account) => <Rules key={account.name} account={account} />)}
    </Loaded>
  );
}

function Rules({ account }: { account: Account }) {
  const admin = useShell().can("ADMIN");
  const rules = account.classificationRules;
  const columns: Column<{ id: number; rule: Rule }>[] = [
    { header: "When", place: "main", cell: ({ rule }) => <span className="font-medium">{condition(rule)}</span> },
    { header: "States", cell: ({ rule }) => factsInWords(rule.set) },
    { header: "Actions", place: "actions", cell: ({ id, rule }) => admin && <Controls account={account} at={id} rule={rule} /> },
  ];
  const add = (
    <Button icon={Plus} aria-label={`New rule for ${account.name}`}>
      New rule
    </Button>
  );
  return (
    <Section
      title={account.name}
      about={rules.length > 1 && "For each fact, the first rule that fits wins."}
      actions={admin && <RuleDialog account={account} trigger={add} onRule={(rule) => splice(account, rules.length, 0, rule)} />}
    >
      <List
        label={`Rules of ${account.name}`}
        list={{ data: rules.map((rule, id) => ({ id, rule })) }}
        columns={columns}
        empty={<Empty title="No rules">A rule states what a vendor cannot know, such as which targets matter most.</Empty>}
      />
    </Section>
  );
}

function Controls({ account, at, rule }: { account: Account; at: number; rule: Rule }) {
  const above = account.classificationRules[at - 1];
  const named = `the rule “${condition(rule)}”`;
  return (
    <div className="flex md:justify-end">
      {above && (
        <Confirm
          trigger={<Button kind="quiet" icon={ArrowUp} aria-label={`Move up ${named}`} />}
          verb="Move up"
          object={named}
          danger={false}
          about={`It will win over “${condition(above)}” where both fit.`}
          onSubmit={() => splice(account, at - 1, 2, rule, above)}
        />
      )}
      <RuleDialog
        account={account}
        rule={rule}
        trigger={<Button kind="quiet">Edit</Button>}
        onRule={(next) => splice(account, at, 1, next)}
      />
      <Confirm
        trigger={<Button kind="quiet" icon={Trash2} aria-label={`Remove ${named}`} />}
        verb="Remove"
        object={named}
        about="Resources lose the facts that it stated, at once."
        onSubmit={() => splice(account, at, 1)}
      />
    </div>
  );
}
