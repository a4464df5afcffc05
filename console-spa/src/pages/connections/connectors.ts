/** An input's name is its place in the API's input, such as settings.url, which is also how errors name it. */
export type Input = { name: `${"settings" | "secrets"}.${string}`; label: string; hint?: string; required?: boolean };

/** The form for each of the gateway's connectors. */
export const connectors: Record<string, { label: string; about: string; inputs: Input[] }> = {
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
