import { useState } from "react";
import { mutate } from "~/api/client";
import { type Enum, graphql, type ResultOf } from "~/api/graphql";
import { Button } from "~/ui/button";
import { Section } from "~/ui/page";
import { Badge, Notice, type Tone } from "~/ui/state";

const Test = graphql(
  `mutation TestAccount($id: ID!) { testAccount(id: $id) { problem checks { permission purpose standing } } }`,
);

const standings: Record<Enum<"PermissionStanding">, { tone: Tone; label: string }> = {
  GRANTED: { tone: "good", label: "Granted" },
  MISSING: { tone: "bad", label: "Missing" },
  UNCHECKED: { tone: "neutral", label: "Only acting shows" },
};

export function ConnectionTest({ account }: { account: string }) {
  const [report, setReport] = useState<ResultOf<typeof Test>["testAccount"]>();
  const [busy, setBusy] = useState(false);
  async function run() {
    setBusy(true);
    setReport(undefined);
    await mutate(Test, { id: account }).then(
      ({ testAccount }) => setReport(testAccount),
      (error: Error) => setReport({ problem: error.message, checks: [] }),
    );
    setBusy(false);
  }
  return (
    <Section
      title="Permissions"
      about="The test signs in and reads. It changes nothing."
      actions={
        <Button disabled={busy} onClick={run}>
          Test connection
        </Button>
      }
    >
      {report && <Notice tone={report.problem ? "bad" : "good"}>{report.problem || "The connection works."}</Notice>}
      <ul className="flex flex-col gap-2 empty:hidden">
        {report?.checks.map(({ permission, purpose, standing }) => (
          <li key={permission} className="flex items-start justify-between gap-3">
            <div className="min-w-0">
              <p className="font-medium">{permission}</p>
              <p className="text-muted text-xs">To {purpose}</p>
            </div>
            <Badge tone={standings[standing].tone}>{standings[standing].label}</Badge>
          </li>
        ))}
      </ul>
    </Section>
  );
}
