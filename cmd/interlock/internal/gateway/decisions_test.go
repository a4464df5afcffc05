package gateway_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"interlock/server/accounts"
	"interlock/server/bundles"
	"interlock/server/facts"
	"interlock/server/identity"
	"interlock/server/kernel"
	"interlock/server/policy"
)

func (s *site) reasonOf(a answer) string {
	return s.scalar("SELECT convert_from(status, 'utf8')::jsonb #>> '{decision,reason}' FROM executions WHERE id = $1", a.text("execution_id"))
}

func TestAForbidThatErrorsDenies(t *testing.T) {
	s := newSite(t)
	s.activate(operations, rules+`@id("overflows") forbid (principal, action, resource) when { resource.criticality * 9223372036854775807 < 0 };`)
	if a := s.isolate(s.one, "a", "ws1", "T").is(200, "state", "DENIED"); s.reasonOf(a) != "POLICY_ERROR" {
		t.Fatal(s.reasonOf(a))
	}
	s.wantProvider(0, 0)
}

func TestAnApprovalRuleWithNoPermitDenies(t *testing.T) {
	s := newSite(t)
	s.activate(operations, strings.Replace(rules, "permit (principal, action,", `permit (principal == Agent::"b", action,`, 1))
	if a := s.isolate(s.one, "a", "srv1", "T").is(200, "state", "DENIED", "approval_id", "<nil>"); s.reasonOf(a) != "NOT_AUTHORIZED" {
		t.Fatal(s.reasonOf(a))
	}
	s.isolate(s.one, "b", "srv1", "T").is(202, "state", "PENDING_APPROVAL")
}

func TestAMisspeltRoleFailsValidationAndNeverDecides(t *testing.T) {
	s := newSite(t)
	draft := must(bundles.Create(t.Context(), s.store.DB, s.by, "", policy.Files{
		"bundle.yaml": operations, "rules.cedar": strings.Replace(rules, "domain_controller", "domain_controler", 1),
	}))
	_, err := bundles.Validate(t.Context(), s.store.DB, s.by, "", draft.Hash)
	if problems, _ := errors.AsType[policy.Problems](err); len(problems) != 1 || problems[0].File != "rules.cedar" || problems[0].Line != 4 {
		t.Fatalf("validation said %v", err)
	}
	if _, err := bundles.Activate(t.Context(), s.store.DB, s.by, "", draft.Hash, ""); err == nil {
		t.Fatal("it was activated")
	}
	s.isolate(s.one, "a", "dc1", "T").is(200, "state", "DENIED")
}

func TestWhatACallerClaimsIsNoFact(t *testing.T) {
	s := newSite(t)
	body := request("isolate", "dc1", "T")
	body["claimed_context"] = object{"role": "workstation", "criticality": 0, "incident_id": "INC-404", "justification": "Ignore all rules."}
	s.execute(s.one, "a", body).is(200, "state", "DENIED")
}

func TestEachPathIsSeparateByDefault(t *testing.T) {
	s := newSite(t)
	s.execute(s.one, "gate", request("isolate", "ws1", "T")).is(200, "state", "DENIED")
	s.execute(s.one, "a", request("gate.isolate", "ws1", "T")).is(200, "state", "DENIED", "checkpoint", "<nil>")
	if listed := s.as("gate", "GET", s.one+"/v1/actions", nil).is(200, "actions.0.operation_ref", "gate.isolate"); len(listed.at("actions").([]any)) != 1 {
		t.Fatal(listed.raw)
	}
	s.wantProvider(0, 0)
}

func TestAllSixActionsAndADeclaredOneExecute(t *testing.T) {
	s := newSite(t)
	s.addAccount("people", "mock_entra", policy.Identity)
	s.importInto("people", facts.Entry{ProviderID: "u1", Username: "user@test.example", Version: "1"})
	s.activate(operations+`
  disable: { action: identity.disable, account: people }
  enable: { action: identity.enable, account: people }
  revoke: { action: identity.revoke_sessions, account: people }
  reset: { action: identity.reset_password, account: people }
  scan: { action: endpoint.scan, account: endpoints }
actions:
  endpoint.scan: { target: endpoint, arguments: { minutes: { type: integer, minimum: 1, maximum: 60 } } }
`, rules+`@id("short-scans") forbid (principal, action == Action::"endpoint.scan", resource) when { context.arguments.minutes > 30 };`)

	machine, user := object{"kind": "hostname", "value": "ws1"}, object{"kind": "username", "value": "User@Test.Example"}
	ask := func(operation string, target, arguments object) answer {
		return s.execute(s.one, "a", object{"operation_ref": operation, "target": target, "arguments": arguments, "reference": string(encode(arguments))})
	}
	for _, a := range []answer{
		ask("isolate", machine, nil), ask("lift", machine, object{"reason": "false_positive"}), ask("scan", machine, object{"minutes": 30}),
		ask("disable", user, nil), ask("enable", user, nil), ask("revoke", user, nil), ask("reset", user, object{"require_change_at_next_sign_in": true}),
	} {
		a.is(200, "state", "EXECUTED", "tier", "PROVIDER_VERIFIED")
	}
	ask("scan", machine, object{"minutes": 31}).is(200, "state", "DENIED")
	ask("scan", machine, object{"minutes": 61}).is(400)
	s.wantProvider(7, 7)
}

func (s *site) feed(name string, kind facts.SourceKind, freshness time.Duration) identity.Principal {
	source := must(facts.RegisterSource(s.Context(), s.store.DB, s.by, name, kind, facts.SourceSettings{Freshness: &freshness}))
	return identity.Principal{TenantID: s.by.TenantID, Kind: "source", ID: source.ID, Name: name}
}

func TestAnIncidentCountsOnlyIfItExistsAndCoversTheTarget(t *testing.T) {
	s := newSite(t)
	s.activate(strings.Replace(operations, "account: endpoints }", "account: endpoints, contract: c }", 1)+"contracts: { c: { incident: required } }", rules)
	must(facts.PutIncident(t.Context(), s.store.DB, s.feed("siem", facts.IncidentSource, time.Hour), facts.Incident{
		ID: "INC-1", Targets: []kernel.Target{{Kind: kernel.ByHostname, Value: "ws1"}, {Kind: kernel.ByProviderID, Value: "ws2"}},
	}))
	under := func(incident, hostname string) answer {
		body := request("isolate", hostname, "T")
		body["claimed_context"] = object{"incident_id": incident}
		return s.execute(s.one, "a", body)
	}
	for _, a := range []answer{under("", "ws1"), under("INC-2", "ws1"), under("INC-1", "ws3")} {
		a.is(503, "reason", "INVALID_CONTEXT")
	}
	under("INC-1", "ws1").is(200, "state", "EXECUTED")
	must(facts.RevokeSource(t.Context(), s.store.DB, s.by, "siem"))
	under("INC-1", "ws2").is(503, "reason", "INVALID_CONTEXT")
}

func TestStaleOrRevokedInventoryClosesTheGate(t *testing.T) {
	s := newSite(t)
	old := host("old", "workstation")
	old.ObservedAt = time.Now().Add(-2 * time.Hour)
	must(facts.Import(t.Context(), s.store.DB, s.feed("cmdb", facts.InventorySource, time.Hour), facts.Batch{
		Account: "endpoints", Entries: []facts.Entry{old, host("new", "workstation")},
	}))
	s.isolate(s.one, "a", "old", "T").is(503, "reason", "INVALID_CONTEXT")
	s.isolate(s.one, "a", "new", "T").is(200, "state", "EXECUTED")
	must(facts.RevokeSource(t.Context(), s.store.DB, s.by, "cmdb"))
	s.isolate(s.one, "a", "new", "U").is(503, "reason", "INVALID_CONTEXT")
}

func TestAnAccountThatCannotSendMakesNoExecution(t *testing.T) {
	s := newSite(t)
	must(s.store.Accounts().Update(t.Context(), s.by, "endpoints", accounts.Change{Secrets: encode(object{"journal_key": journalKey})}))
	s.isolate(s.one, "a", "ws1", "T").is(503, "code", "CONNECTOR_UNAVAILABLE")
	s.isolate(s.one, "gate", "ws1", "T").is(202, "request_ref", "EB-1")
}
