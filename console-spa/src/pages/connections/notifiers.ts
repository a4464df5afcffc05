import type { Enum } from "~/api/graphql";

type Input = { name: `${"settings" | "secrets"}.${string}`; label: string; hint?: string; required?: boolean };

const url: Input = { name: "secrets.url", label: "Webhook URL", required: true };

/** Each kind of channel, and what it asks for. */
export const notifiers: Record<string, { label: string; about: string; inputs: Input[] }> = {
  slack: { label: "Slack", about: "An incoming webhook of a Slack app.", inputs: [url] },
  teams: { label: "Teams", about: "A workflow that posts to a channel when a webhook request is received.", inputs: [url] },
  email: {
    label: "Email",
    about: "Through your SMTP server. Mail is encrypted unless the server is on the gateway's own machine.",
    inputs: [
      { name: "settings.server", label: "Server", hint: "Such as smtp.example.com:587.", required: true },
      { name: "settings.from", label: "From", required: true },
      { name: "settings.username", label: "User name" },
      { name: "secrets.password", label: "Password" },
    ],
  },
  pagerduty: {
    label: "PagerDuty",
    about: "An Events API v2 integration. A page resolves once what it is about is over.",
    inputs: [
      { name: "secrets.routing_key", label: "Integration key", required: true },
      { name: "settings.url", label: "Events URL", hint: "Only outside the US region." },
    ],
  },
  webhook: { label: "Webhook", about: "JSON, signed as Standard Webhooks describes.", inputs: [url] },
};

/** A pager takes the urgent ones unless told otherwise. */
export const topics: Record<Enum<"Topic">, { label: string; urgent?: boolean }> = {
  HELD: { label: "Held requests", urgent: true },
  HALFWAY: { label: "Halfway reminders", urgent: true },
  DECIDED: { label: "Decided requests" },
  ATTENTION: { label: "Needs attention", urgent: true },
  LIMIT: { label: "Full limits", urgent: true },
  UNKNOWN_TARGET: { label: "Unknown targets" },
  STOP: { label: "Stops", urgent: true },
  SURGE: { label: "Surges", urgent: true },
  POLICY: { label: "Policy activations" },
  ROLE: { label: "Role changes" },
  SOURCE: { label: "Stale source or sync" },
  TOKEN: { label: "Expiring tokens" },
};
