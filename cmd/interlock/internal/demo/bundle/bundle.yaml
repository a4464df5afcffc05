operations:
  endpoint.isolate: { action: endpoint.isolate, account: endpoints }
  isolate.corroborated: { action: endpoint.isolate, account: endpoints, contract: endpoint-isolation.v2 }
  gate.endpoint.isolate: { action: endpoint.isolate, account: endpoints, path: gate }
  endpoint.lift_isolation: { action: endpoint.lift_isolation, account: endpoints }
  identity.disable: { action: identity.disable, account: identities }
  identity.enable: { action: identity.enable, account: identities }
  identity.revoke_sessions: { action: identity.revoke_sessions, account: identities }
  identity.reset_password: { action: identity.reset_password, account: identities }

contracts:
  endpoint-isolation.v2:
    incident: required
    signal:
      sources: [MDE lab]
      max_age: 5m
      verdicts: { None: no_detection, Informational: no_detection, Low: suspect, Medium: compromised, High: compromised }

limits:
  - { id: fleet-isolation, actions: [endpoint.isolate], scope: tenant, window: 15m, max: 20 }
