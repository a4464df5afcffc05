import { Details, Section } from "~/ui/page";
import { Badge } from "~/ui/state";
import type { Whole } from "./fragments";

function claim(claimed?: string | number | null, trusted?: string | number | null) {
  const differs = claimed != null && trusted != null && String(claimed).toLowerCase() !== String(trusted).toLowerCase();
  return differs ? (
    <>
      {claimed} <Badge tone="warn">Differs from the facts</Badge>
    </>
  ) : (
    claimed
  );
}

/** The caller's own words, fenced off: an injected prompt may have written them. */
export function Claims({ execution: { claims, externalCase, reference, runId, facts } }: { execution: Whole }) {
  const { inventory } = facts.resource;
  return (
    <Section title="What the agent says" about="Unverified. No rule reads it.">
      <div className="flex flex-col gap-3 overflow-hidden rounded-lg border border-edge border-dashed bg-canvas p-3">
        {claims?.justification && (
          <blockquote className="whitespace-pre-wrap border-edge border-l-2 pl-3">{claims.justification}</blockquote>
        )}
        <Details
          rows={[
            ["Reference", reference],
            ["Incident", !facts.incident && claims?.incidentId],
            ["Severity", claim(claims?.severity, facts.incident?.severity)],
            ["Role", claim(claims?.role, inventory.role ?? inventory.privilegeClass)],
            ["Environment", claim(claims?.environment, inventory.environment)],
            ["Criticality", claim(claims?.criticality, inventory.criticality)],
            ["Case", externalCase && `${externalCase.source} ${externalCase.id}`],
            [
              "Case link",
              externalCase?.url && (
                <a key="url" href={externalCase.url} target="_blank" rel="noreferrer" className="link">
                  {externalCase.url}
                </a>
              ),
            ],
            ["Run", runId],
          ]}
        />
      </div>
    </Section>
  );
}
