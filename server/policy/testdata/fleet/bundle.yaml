operations:
  endpoint.isolate:      { action: endpoint.isolate, account: endpoints }
  isolate.corroborated:  { action: endpoint.isolate, account: [endpoints, servers], contract: corroborated.v2 }
  gate.endpoint.isolate: { action: endpoint.isolate, account: endpoints, path: gate }
  endpoint.lift:         { action: endpoint.lift_isolation, account: endpoints }
  endpoint.scan:         { action: endpoint.scan, account: endpoints }
  identity.disable:      { action: identity.disable, account: directory }
contracts:
  corroborated.v2:
    incident: required # not optional
    approvals_outlive_facts: true
    signal:
      sources: [MDE lab]
      verdicts:
        None: no_detection
        Low: { as: suspect, min_confidence: 200 }
        Medium: { as: compromised, min_confidence: 700, otherwise: suspect }
        High: compromised
limits:
  - { id: fleet-isolation, actions: [endpoint.isolate], scope: tenant, window: 15m, max: 20 }
  - id: critical-servers
    actions: endpoint.isolate
    scope: agent
    where: { role: [server, domain_controller], environment: Production, criticality: [3, 4], tags: [pci, sox] }
    window: 7d
    max: 2
    count: executions
    on_exceed: review
actions:
  endpoint.scan:
    target: endpoint
    arguments:
      minutes: { type: integer, minimum: 1, maximum: 60 }
      depth: { type: string, values: [quick, full] }
      notify: { type: boolean }
