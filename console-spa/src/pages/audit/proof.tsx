import { Download } from "lucide-react";
import { useState } from "react";
import { graphql } from "~/api/graphql";
import { useLive } from "~/api/live";
import { Button } from "~/ui/button";
import { Code, CopyId } from "~/ui/copy";
import { DownloadLink, save } from "~/ui/download";
import { TextField } from "~/ui/form";
import { Details, Loaded, Section } from "~/ui/page";
import { Notice } from "~/ui/state";
import { Time } from "~/ui/time";
import { plural } from "~/words";

const Latest = graphql(`query Checkpoint { checkpoint { origin size root note signedAt publicKey } }`);

const dayAfter = (date: string) => new Date(Date.parse(date) + 86_400_000).toISOString().slice(0, 10);

export function Proof() {
  return (
    <div className="flex max-w-3xl flex-col gap-8">
      <Export />
      <Loaded live={useLive(Latest, {})}>
        {({ checkpoint: { origin, size, root, note, signedAt, publicKey } }) => (
          <>
            <Section
              title="Public key"
              about="Hand it over apart from the export, and keep it where the gateway cannot write."
              actions={
                <Button icon={Download} aria-label="Download the key" onClick={() => save("log.key", `${publicKey}\n`)}>
                  Download
                </Button>
              }
            >
              <Code what="public key">{publicKey}</Code>
            </Section>
            <Section
              title="Verify"
              about="FILE is the export, and no gateway is needed. The first proves it whole; the second decides every request again."
            >
              <Code what="command that verifies">interlock audit verify FILE --key log.key</Code>
              <Code what="command that replays">interlock replay FILE --key log.key</Code>
            </Section>
            <Section
              title="Latest checkpoint"
              about="Keep one now and then. Given to verify with --since, it exposes a log that was rewritten later."
              actions={
                <Button icon={Download} aria-label="Download the checkpoint" onClick={() => save(`checkpoint-${size}.txt`, note)}>
                  Download
                </Button>
              }
            >
              <Details
                rows={[
                  ["Covers", plural(size, "event")],
                  ["Signed", <Time key="signed" at={signedAt} />],
                  ["Root", <CopyId key="root" value={root} what="root" />],
                  ["Log", origin],
                ]}
              />
            </Section>
          </>
        )}
      </Loaded>
    </div>
  );
}

function Export() {
  const [first, setFirst] = useState("");
  const [last, setLast] = useState("");
  const range = new URLSearchParams({ ...(first && { from: first }), ...(last && { to: dayAfter(last) }) });
  const day = { type: "date", min: "2000-01-01", max: "2999-12-31" };
  const backwards = first && last && first > last;
  return (
    <Section
      title="Export"
      about="The whole log, or whole days in UTC. It holds no secret, but does hold names and what agents wrote."
    >
      <div className="flex flex-wrap items-end gap-3">
        <TextField
          {...day}
          name="first"
          label="First day"
          onChange={({ target }) => setFirst(target.validity.valid ? target.value : "")}
        />
        <TextField
          {...day}
          name="last"
          label="Last day"
          onChange={({ target }) => setLast(target.validity.valid ? target.value : "")}
        />
        {!backwards && (
          <DownloadLink href={`/v1/audit/export?${range}`} kind="primary">
            {first || last ? "Export these days" : "Export the whole log"}
          </DownloadLink>
        )}
      </div>
      {backwards && <Notice tone="bad">The first day must not be after the last.</Notice>}
    </Section>
  );
}
