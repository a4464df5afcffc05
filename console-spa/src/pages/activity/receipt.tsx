import { Link } from "@tanstack/react-router";
import { Download } from "lucide-react";
import { query } from "~/api/client";
import { graphql } from "~/api/graphql";
import { buttonStyle } from "~/ui/button";
import { Code } from "~/ui/copy";
import { save } from "~/ui/download";
import { Form, Submit } from "~/ui/form";
import { Section } from "~/ui/page";

const Proof = graphql(`query Receipt($execution: ID!) { receipt(execution: $execution) }`);

export function Receipt({ execution }: { execution: string }) {
  const name = `${execution}.receipt.jsonl`;
  const footer = (
    <>
      <Link to="/audit" search={{ q: execution }} className={buttonStyle("quiet")}>
        Events and key
      </Link>
      <Submit kind="plain" icon={Download}>
        Download receipt
      </Submit>
    </>
  );
  return (
    <Section title="Receipt" about="Proves this execution's events, offline, to anyone who has the log's public key.">
      <Form footer={footer} onSubmit={async () => save(name, (await query(Proof, { execution })).receipt)}>
        <Code what="command">{`interlock audit verify ${name} --key log.key`}</Code>
      </Form>
    </Section>
  );
}
