/** An input's name is its place in the API's input, such as settings.url, which is also how errors name it. */
export type Input = { name: `${"settings" | "secrets"}.${string}`; label: string; hint?: string; required?: boolean };

type Connector = { label: string; about: string; inputs: Input[]; vendor?: true };

const clientSecret: Input = { name: "secrets.client_secret", label: "Client secret", required: true };

const microsoft = (api: string): Input[] => [
  { name: "settings.tenant_id", label: "Tenant id", hint: "The directory's GUID or domain name.", required: true },
  { name: "settings.client_id", label: "Client id", required: true },
  clientSecret,
  { name: "settings.api_url", label: "API address", hint: `Empty means ${api}.` },
  { name: "settings.login_url", label: "Sign-in address", hint: "Empty means Microsoft's public cloud." },
];

/** The form for each of the gateway's connectors. A vendor's supplies its own provider name and type of resource. */
export const connectors: Record<string, Connector> = {
  defender: {
    label: "Microsoft Defender for Endpoint",
    about: "An Entra application with Machine.Read.All and Machine.Isolate.",
    vendor: true,
    inputs: microsoft("api.security.microsoft.com"),
  },
  crowdstrike: {
    label: "CrowdStrike Falcon",
    about: "An API client with Hosts: Read and Hosts: Write.",
    vendor: true,
    inputs: [
      { name: "settings.api_url", label: "API address", hint: "Such as https://api.eu-1.crowdstrike.com. Empty means us-1." },
      { name: "settings.client_id", label: "Client id", required: true },
      clientSecret,
      { name: "settings.member_cid", label: "Member CID", hint: "Only to act for a child customer." },
    ],
  },
  entra: {
    label: "Microsoft Entra ID",
    about:
      "An application with User.Read.All, User.EnableDisableAccount.All, User.RevokeSessions.All and RoleManagement.Read.Directory.",
    vendor: true,
    inputs: microsoft("graph.microsoft.com"),
  },
  okta: {
    label: "Okta",
    about: "An API token whose administrator can read users and roles, and manage users.",
    vendor: true,
    inputs: [
      { name: "settings.url", label: "Organisation address", hint: "Such as https://acme.okta.com.", required: true },
      { name: "secrets.api_token", label: "API token", required: true },
    ],
  },
  http: {
    label: "Provider protocol",
    about: "A service that speaks Interlock's provider protocol and signs its journals.",
    inputs: [
      {
        name: "settings.url",
        label: "Address",
        hint: "Such as https://provider.example. Leave it and the tokens empty only to verify journals.",
      },
      { name: "secrets.dispatch_token", label: "Dispatch token", hint: "Sends commands." },
      { name: "secrets.control_token", label: "Control token", hint: "Looks commands up, and cancels them." },
      { name: "settings.key_id", label: "Journal key id", hint: "The key_id in the provider's journals.", required: true },
      { name: "secrets.journal_key", label: "Journal key", hint: "At least 16 characters.", required: true },
    ],
  },
  none: {
    label: "None (Gate only)",
    about: "Interlock holds no credential. Agents ask, act by themselves, and report.",
    inputs: [],
  },
};
