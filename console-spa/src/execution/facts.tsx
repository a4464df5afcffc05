import type { ReactNode } from "react";
import { Details, Section } from "~/ui/page";
import { Badge, Notice, Tags } from "~/ui/state";
import { Time } from "~/ui/time";
import { humanize } from "~/words";
import type { Whole } from "./fragments";

type Inventory = Whole["facts"]["resource"]["inventory"];

/** Inventory's facts in words. Null is unknown. A host has a role and an account a privilege; with neither, the kind is unknown. */
export function describe({ role, privilegeClass, environment, criticality }: Omit<Inventory, "tags">) {
  const kind = role ?? privilegeClass;
  return [
    {
      name: privilegeClass ? "Privilege" : "Role",
      value: kind && humanize(kind),
      risk: "It could be a domain controller or a tier 0 account.",
    },
    { name: "Environment", value: environment, risk: "It could be production." },
    { name: "Criticality", value: criticality === null ? null : `${criticality} of 4`, risk: "Rules take it as 4, the highest." },
  ];
}

export function TargetInBrief({ inventory }: { inventory: Omit<Inventory, "tags"> }) {
  const values = describe(inventory).map(({ value }) => value);
  return (
    <>
      {values.slice(0, 2).filter(Boolean).join(", ")} {values.includes(null) && <Badge tone="warn">Unknown facts</Badge>}
    </>
  );
}

export function UnknownFacts({ execution }: { execution: Whole }) {
  const unknown = describe(execution.facts.resource.inventory).filter(({ value }) => value === null);
  if (unknown.length === 0) return null;
  return (
    <Notice tone="warn">
      {unknown.map(({ name, risk }) => (
        <p key={name}>
          <b className="font-semibold">{name} is unknown.</b> {risk}
        </p>
      ))}
    </Notice>
  );
}

function Sourced({ from, at, children }: { from: string; at: string; children: ReactNode }) {
  return (
    <div className="flex flex-col gap-2 p-3">
      {children}
      <p className="text-muted text-xs">
        From {from}, observed <Time at={at} />
      </p>
    </div>
  );
}

/** What trusted sources said when the request was decided, each with its source and age. */
export function Facts({
  execution: {
    facts: { resource, incident, signals },
    compromise,
  },
}: {
  execution: Whole;
}) {
  const known = describe(resource.inventory).map(({ name, value }): [string, ReactNode] => [
    name,
    value ?? (
      <Badge key={name} tone="warn">
        Unknown
      </Badge>
    ),
  ]);
  const { tags } = resource.inventory;
  return (
    <Section title="Trusted facts">
      <div className="divide-y rounded-lg border">
        <Sourced from={resource.sources.map(({ name }) => name).join(", ")} at={resource.observedAt}>
          <Details
            rows={[...known, ["Tags", tags.length > 0 && <Tags key="tags" values={tags} />], ["Account", resource.account.name]]}
          />
        </Sourced>
        {incident && (
          <Sourced from={incident.source.name} at={incident.observedAt}>
            <Details rows={[["Incident", `${incident.id}, ${incident.status}, ${incident.severity} severity`]]} />
          </Sourced>
        )}
        {signals.map((signal) => (
          <Sourced key={signal.source.name} from={signal.source.name} at={signal.observedAt}>
            <Details
              rows={[
                ["Signal", signal.verdict],
                ["Kind", signal.capability],
                ["Confidence", `${signal.confidence} of 1000`],
                ["Producer", `${signal.producer} ${signal.producerVersion}`],
                ["Received", <Time key="received" at={signal.receivedAt} />],
              ]}
            />
          </Sourced>
        ))}
        <div className="p-3">
          <Details
            rows={[
              [
                "Compromise",
                compromise ? (
                  <code key="c">{compromise}</code>
                ) : (
                  <span key="c" className="text-muted">
                    No signal was consulted
                  </span>
                ),
              ],
            ]}
          />
        </div>
      </div>
    </Section>
  );
}
