import { OctagonPause, Play } from "lucide-react";
import { mutate } from "~/api/client";
import { type Enum, graphql } from "~/api/graphql";
import { nodes } from "~/api/live";
import { Button } from "~/ui/button";
import { Confirm } from "~/ui/dialog";
import { TextField } from "~/ui/form";
import { Notice } from "~/ui/state";
import { Time } from "~/ui/time";
import { capitalize } from "~/words";
import { useShell } from "./viewer";

const Stop = graphql(
  `mutation Stop($scope: StopScope!, $subject: String!, $reason: String!) { stop(scope: $scope, subject: $subject, reason: $reason) { scope } }`,
);
const Resume = graphql(
  `mutation Resume($scope: StopScope!, $subject: String!) { resume(scope: $scope, subject: $subject) { scope } }`,
);

type Scoped = { scope: Enum<"StopScope">; subject?: string | null };

const covered = ({ scope, subject }: Scoped) => (scope === "TENANT" ? "every agent" : `the ${scope.toLowerCase()} ${subject}`);

/** Says whether a stop of exactly this scope is in force. */
export function useStopped() {
  const stops = nodes(useShell().stops);
  return ({ scope, subject = null }: Scoped) => stops.some((stop) => stop.scope === scope && stop.subject === subject);
}

/** Stops a scope, or resumes it if it is stopped. Only administrators see it. */
export function StopButton({ label = "Stop", ...scoped }: Scoped & { label?: string }) {
  const stopped = useStopped()(scoped);
  const variables = { scope: scoped.scope, subject: scoped.subject ?? "" };
  if (!useShell().can("ADMIN")) return null;
  return stopped ? (
    <Confirm
      key="resume"
      trigger={<Button icon={Play}>Resume</Button>}
      verb="Resume"
      object={covered(scoped)}
      danger={false}
      about="New requests are decided again, and held ones can be approved. Any other stop stays in force."
      onSubmit={() => mutate(Resume, variables)}
    />
  ) : (
    <Confirm
      key="stop"
      trigger={<Button icon={OctagonPause}>{label}</Button>}
      verb="Stop"
      object={covered(scoped)}
      about="New requests and approvals are refused at once, until an administrator resumes. Commands already sent are not recalled."
      onSubmit={(values) => mutate(Stop, { ...variables, reason: values.text("reason") })}
    >
      <TextField name="reason" label="Reason" hint="Optional. Everyone sees it in the banner." />
    </Confirm>
  );
}

export function StopSwitch() {
  return useStopped()({ scope: "TENANT" }) ? null : <StopButton scope="TENANT" label="Stop all agents" />;
}

export function StopBanners() {
  const stops = nodes(useShell().stops);
  return stops.map((stop) => (
    <Notice
      key={covered(stop)}
      tone="bad"
      icon={OctagonPause}
      title={`${capitalize(covered(stop))} is stopped`}
      action={
        <span className="text-ink">
          <StopButton scope={stop.scope} subject={stop.subject} />
        </span>
      }
    >
      By {stop.createdBy}, <Time at={stop.createdAt} />
      {stop.reason && `: ${stop.reason}`}
    </Notice>
  ));
}
