import { Link } from "@tanstack/react-router";
import { graphql as graphqlLanguage } from "cm6-graphql";
import { buildClientSchema, type GraphQLSchema, getIntrospectionQuery, type IntrospectionQuery } from "graphql";
import { Play } from "lucide-react";
import { type KeyboardEvent, useEffect, useState } from "react";
import { gql } from "urql";
import { type ApiError, query } from "~/api/client";
import type { Live } from "~/api/live";
import { Button } from "~/ui/button";
import { Code } from "~/ui/copy";
import { Editor } from "~/ui/editor";
import { Select } from "~/ui/form";
import { Empty, Loaded, Page } from "~/ui/page";
import { examples } from "./examples";

const Introspection = gql<IntrospectionQuery, Record<string, never>>(getIntrospectionQuery());

export default function ExplorerPage() {
  const [schema, setSchema] = useState<Live<GraphQLSchema>>({});
  useEffect(() => {
    query(Introspection, {}).then(
      (answer) => setSchema({ data: buildClientSchema(answer) }),
      (error: ApiError) => setSchema({ error }),
    );
  }, []);
  const about = (
    <>
      This runs as you, on real data. Scripts post to /graphql with a{" "}
      <Link to="/settings" search={{ tab: "account" }} className="link">
        personal token
      </Link>
      .
    </>
  );
  return (
    <Page title="API" about={about}>
      <Loaded live={schema}>{(data) => <Explorer schema={data} />}</Loaded>
    </Page>
  );
}

/** The answer as a script would get it, errors and all. */
async function ask(text: string) {
  const response = await fetch("/graphql", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ query: text }),
  });
  return JSON.stringify(await response.json(), null, 2);
}

function Explorer({ schema }: { schema: GraphQLSchema }) {
  const [example, setExample] = useState<string>(examples[0].query);
  const [text, setText] = useState(example);
  const [answer, setAnswer] = useState<string>();
  const run = () => ask(text).then(setAnswer, () => setAnswer("The gateway does not answer."));
  function onKey(event: KeyboardEvent) {
    if (event.key !== "Enter" || !(event.metaKey || event.ctrlKey)) return;
    event.preventDefault();
    run();
  }
  return (
    <div className="grid items-start gap-3 lg:grid-cols-2" onKeyDownCapture={onKey}>
      <div className="flex gap-2 lg:col-span-2">
        <Select
          aria-label="Example"
          className="md:w-64"
          value={example}
          options={examples.map(({ label, query }) => ({ label, value: query }))}
          onChange={({ target }) => {
            setExample(target.value);
            setText(target.value);
          }}
        />
        <Button kind="primary" icon={Play} onClick={run}>
          Run
        </Button>
      </div>
      <Editor key={example} label="Query" initial={example} language={graphqlLanguage(schema)} onChange={setText} />
      {answer ? (
        <Code what="answer">{answer}</Code>
      ) : (
        <Empty icon={Play} title="The answer appears here">
          Ctrl-Enter runs the query. Ctrl-Space lists the fields that fit, with what each means.
        </Empty>
      )}
    </div>
  );
}
