tests:
  - name: A workstation is isolated unattended
    request: { operation: endpoint.isolate }
    facts: { role: workstation }
    expect: { effect: ELIGIBLE }

  - name: A server needs a person
    request: { operation: endpoint.isolate }
    facts: { role: server }
    expect: { effect: REQUIRE_APPROVAL, rule: only-workstations-unattended }

  - name: A domain controller is never isolated
    request: { operation: endpoint.isolate }
    facts: { role: domain_controller }
    expect: { effect: DENY, rule: never-domain-controllers }

  - name: A corroborated isolation goes straight through when the host is compromised
    request: { operation: isolate.corroborated }
    facts: { role: workstation }
    incident: { severity: high }
    signals: [{ source: MDE lab, verdict: Medium }]
    expect: { effect: ELIGIBLE }

  - name: And to review otherwise
    request: { operation: isolate.corroborated }
    facts: { role: workstation }
    incident: { severity: high }
    signals: [{ source: MDE lab, verdict: None }]
    expect: { effect: REQUIRE_APPROVAL, rule: review-unless-compromised }
