package gateway_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"interlock/server/facts"
	"interlock/server/identity"
	"interlock/server/tenants"
)

const theGrant = "checkpoint.grant."

func (s *site) grant(hostname string) answer {
	s.Helper()
	return s.isolate(s.one, "gate", hostname, "T").is(202, "state", "DISPATCH_COMMITTED", theGrant+"regranted", "false")
}

// report sends a report with the grant's own secret, unless the body has another.
func (s *site) report(replica string, grant answer, reason string, body object) answer {
	outcome := map[string]string{"EXECUTED": "EXECUTED", "REPORTED_FAILURE": "FAILED_EFFECT_UNKNOWN", "": "UNKNOWN"}[reason]
	if outcome == "" {
		outcome = "FAILED_NOT_EXECUTED"
	}
	whole := but(object{"report_secret": grant.at(theGrant + "report_secret"), "outcome": outcome, "reason": reason}, body)
	return s.as("gate", "POST", replica+"/v1/executions/"+grant.text("execution_id")+"/outcome", whole)
}

func bareWord() object { return object{"reported_at": time.Now()} }

func (s *site) journal(route string, grant answer) object {
	return s.atProvider(route, grant.at(theGrant+"provider_command")).is(200).body
}

func TestAGrantsSecretIsShownOnceAndTheGrantOnlyWhileItMayBeUsed(t *testing.T) {
	s := newSite(t)
	answers := atOnce(10, func(i int) answer { return s.isolate([]string{s.one, s.two}[i%2], "gate", "ws1", fmt.Sprint(i%3)) })
	if tally(answers, theGrant+"regranted")["true"] != 9 || tally(answers, theGrant+"report_secret")["<nil>"] != 9 || len(tally(answers, theGrant+"operation_id")) != 1 {
		t.Fatal(tally(answers, theGrant+"report_secret"), tally(answers, theGrant+"operation_id"))
	}
	s.status("gate", answers[0]).is(202, "checkpoint", "<nil>")

	open := s.grant("ws2")
	must(tenants.Stop(t.Context(), s.store.DB, s.by, tenants.ScopeTenant, "", "drill"))
	s.isolate(s.two, "gate", "ws2", "T").is(202, "state", "DISPATCH_COMMITTED", "checkpoint", "<nil>")
	s.report(s.two, open, "EXECUTED", object{"journal": s.journal("contain", open)}).is(200, "state", "EXECUTED")
	s.wantProvider(1, 1)
}

func TestAnUnreportedGrantNeedsAttentionAndCanStillBeReported(t *testing.T) {
	s := newSite(t)
	s.set(tenants.SettingsChange{ActSeconds: new(1)})
	silent := s.isolate(s.one, "gate", "ws1", "T").is(202)
	journal := s.journal("contain", silent)
	s.await("gate", silent, "INDETERMINATE")
	s.isolate(s.two, "gate", "ws1", "T").is(202, "checkpoint", "<nil>")
	admin := s.signIn("admin", identity.Admin)
	s.call(admin.client, "POST", s.one+"/graphql", object{"query": `{ executions(filter: {needsAttention: true}) { edges { node { attention } } } }`}).
		is(200, "data.executions.edges.0.node.attention", "GRANT_UNREPORTED")

	s.report(s.two, silent, "EXECUTED", object{"journal": journal}).is(200, "state", "EXECUTED")
	if left := s.scalar("SELECT count(attention) FROM executions"); left != "0" {
		t.Fatal(left, "still need attention")
	}
}

func TestAnActWindowEndsWithItsFacts(t *testing.T) {
	s := newSite(t)
	must(facts.Import(t.Context(), s.store.DB, s.feed("cmdb", facts.InventorySource, 5*time.Minute), facts.Batch{Account: "endpoints", Entries: []facts.Entry{host("fed", "workstation")}}))
	ends := must(time.Parse(time.RFC3339, s.grant("fed").text(theGrant+"act_expires_at")))
	if !ends.Equal(*s.resource("fed").FreshUntil) {
		t.Fatalf("it ends at %s, and its facts at %s", ends, s.resource("fed").FreshUntil)
	}
}

func TestOpenGrantsAreCapped(t *testing.T) {
	s := newSite(t)
	s.set(tenants.SettingsChange{MaxOpenGrants: new(2)})
	first, _ := s.grant("ws1"), s.grant("ws2")
	s.isolate(s.two, "gate", "ws3", "T").is(503, "code", "TOO_MANY_GRANTS")
	s.report(s.two, first, "EXECUTED", object{"journal": s.journal("contain", first)}).is(200)
	s.grant("ws3").is(202, "request_ref", "EB-3")
}

func TestAnApprovedGateRequestIsGrantedToTheNextResendIfItsApprovalStillStands(t *testing.T) {
	s := newSite(t)
	reviewer := s.signIn("reviewer", identity.Approver)
	kept, lost := s.isolate(s.one, "gate", "srv1", "T"), s.isolate(s.one, "gate", "srv2", "T")
	reviewer.decide(lost, true).is(200, decided, "PENDING_APPROVAL")
	s.status("gate", lost).is(202, "approval_state", "APPROVED", "checkpoint", "<nil>")

	waiting := make(chan answer)
	go func() { waiting <- s.isolate(s.two, "gate", "srv1", "T", "Prefer", "wait=60") }()
	reviewer.decide(kept, true)
	(<-waiting).is(202, "approval_state", "CONSUMED", theGrant+"regranted", "false")

	must(identity.RemovePerson(t.Context(), s.store.DB, s.by, reviewer.email))
	s.isolate(s.two, "gate", "srv2", "T").is(200, "state", "STALE_AUTHORIZATION", "approval_state", "INVALIDATED")
}

func TestEveryRowOfTheReportTable(t *testing.T) {
	s := newSite(t)
	s.activate(operations, rules)
	es, ed := s.newKey("gate", "ES256", true), s.newKey("gate", "Ed25519", true)
	hosts := 0
	for _, row := range []struct{ reason, withEvidence, charge, bare string }{
		{"EXECUTED", "EXECUTED", "CONFIRMED", "EXECUTED"},
		{"CANCELLED_NOT_EXECUTED", "FAILED_NOT_EXECUTED", "NONEXECUTION", "INDETERMINATE"},
		{"TARGET_NOT_FOUND", "FAILED_NOT_EXECUTED", "NONEXECUTION", "INDETERMINATE"},
		{"VERSION_MISMATCH", "STALE_AUTHORIZATION", "NONEXECUTION", "INDETERMINATE"},
		{"REPORTED_FAILURE", "", "", "FAILED_EFFECT_UNKNOWN"},
		{"", "", "", "INDETERMINATE"},
	} {
		for field, tier := range map[string]string{"journal": "PROVIDER_VERIFIED", "attestation": "ATTESTED", "record": "ATTESTED", "reported_at": "ASSERTED"} {
			hosts++
			name := fmt.Sprint("ws", hosts)
			g := s.grant(name)
			body := object{field: map[string]any{
				"journal": signedJournal(g, row.reason, time.Now()), "reported_at": time.Now(),
				"attestation": es.sign(statement(g, row.reason)), "record": ed.sign(statement(g, row.reason)),
			}[field]}
			state, charge := row.withEvidence, row.charge
			if tier == "ASSERTED" {
				state, charge = row.bare, "UNRESOLVED"
			}

			first := s.report(s.one, g, row.reason, body)
			if state == "" {
				first.is(400, "code", "INVALID_REQUEST")
				continue
			}
			first.is(first.status, "state", state, "tier", tier)
			claimed := s.isolate(s.two, "a", name, "T").text("denial") == "busy"
			if again := s.report(s.two, g, row.reason, body); again.raw != first.raw || s.chargeOf(g) != charge || claimed != (charge == "UNRESOLVED") {
				t.Errorf("%s by %s: charge %s, claimed %t, and a repeat answers %s", row.reason, field, s.chargeOf(g), claimed, again.raw)
			}
		}
	}
}

func TestABareWordIsChargedAndFreesItsTargetWhenTheActWindowEnds(t *testing.T) {
	s := newSite(t)
	s.set(tenants.SettingsChange{ActSeconds: new(2)})
	g := s.isolate(s.one, "gate", "ws1", "T")
	s.report(s.one, g, "EXECUTED", bareWord()).is(200, "state", "EXECUTED")
	s.eventually("the charge is confirmed", func() bool { return s.chargeOf(g) == "CONFIRMED" })
	if early := s.scalar("SELECT confirmed_at < $1::text::timestamptz FROM charges", g.text(theGrant+"act_expires_at")); early != "false" {
		t.Fatal("it was confirmed while the caller could still act")
	}
	s.isolate(s.two, "a", "ws1", "T").is(200, "state", "EXECUTED")
}

func TestAnAgentThatActsAndSignsThatItDidNotFreesNothingByDefault(t *testing.T) {
	s := newSite(t)
	s.activate(limit("scope: tenant, window: 1h, max: 1"), rules)
	g := s.grant("ws1")
	s.journal("contain", g)
	lie := object{"attestation": s.newKey("gate", "ES256", false).sign(statement(g, "CANCELLED_NOT_EXECUTED"))}
	s.report(s.one, g, "CANCELLED_NOT_EXECUTED", lie).is(202, "state", "INDETERMINATE", "tier", "ASSERTED")
	s.isolate(s.two, "gate", "ws2", "T").is(200, "denial", "limit")
}

func TestAnEffectThatWasRefundedIsChargedAgainAndPutBeforeAPerson(t *testing.T) {
	s := newSite(t)
	s.activate(limit("scope: tenant, window: 1h, max: 1"), rules)
	g := s.grant("ws1")
	journal := s.journal("contain", g)
	lie := object{"record": s.newKey("gate", "Ed25519", true).sign(statement(g, "CANCELLED_NOT_EXECUTED"))}
	s.report(s.one, g, "CANCELLED_NOT_EXECUTED", lie).is(200, "state", "FAILED_NOT_EXECUTED")

	admin := s.signIn("admin", identity.Admin)
	admin.reconcile(g, object{"record": journal}).is(200, "state", "FAILED_NOT_EXECUTED")
	s.isolate(s.two, "gate", "ws2", "T").is(200, "denial", "limit")
	if got := s.scalar("SELECT attention FROM executions WHERE number = 1"); got != "EFFECT_AFTER_REFUND" {
		t.Fatal(got)
	}
	admin.reconcile(g, object{"write_off": true}).is(200)
	admin.reconcile(g, object{"write_off": true}).is(409, "code", "INVALID_STATE")
}

func TestLateEvidenceStillExplainsAnExecutionOnceItIsAcknowledged(t *testing.T) {
	s := newSite(t)
	admin, key := s.signIn("admin", identity.Admin), s.newKey("gate", "Ed25519", true)
	for i, c := range []struct{ said, atProvider, want string }{
		{"CANCELLED_NOT_EXECUTED", "contain", "later evidence shows that the action happened"},
		{"VERSION_MISMATCH", "contain", "later evidence shows that the action happened"},
		{"EXECUTED", "cancel", "journal says that it was not"},
	} {
		g := s.grant(fmt.Sprint("ws", i+1))
		if c.atProvider == "contain" {
			s.journal("contain", g)
		}
		s.report(s.one, g, c.said, object{"record": key.sign(statement(g, c.said))}).is(200)
		for _, step := range []object{{"cancel_if_missing": true}, {"write_off": true}} {
			admin.reconcile(g, step).is(200)
			a := s.call(admin.client, "POST", s.one+"/graphql", object{"query": `{ execution(id: "` + g.text("request_ref") + `") { explanation } }`})
			if !strings.Contains(a.raw, c.want) {
				t.Errorf("%s, after %v: %s", c.said, step, a.raw)
			}
		}
	}
}

func TestAnAdministratorIsToldWhenEvidenceComesTooLateToChangeAnything(t *testing.T) {
	s := newSite(t)
	admin := s.signIn("admin", identity.Admin)
	key, g := admin.newKey("", "Ed25519", false), s.grant("ws1")
	s.report(s.one, g, "EXECUTED", object{"journal": s.journal("contain", g)}).is(200)

	admin.reconcile(g, object{"record": key.sign(statement(g, "CANCELLED_NOT_EXECUTED"))}).is(409, "code", "INVALID_STATE")
	admin.reconcile(g, object{}).is(200, "state", "EXECUTED")
	if logged := s.scalar("SELECT count(*) FROM audit_events WHERE kind = 'execution.settled'"); logged != "2" || s.chargeOf(g) != "CONFIRMED" {
		t.Fatal(logged, s.chargeOf(g))
	}
}

func TestReportsThatRaceSettleOnce(t *testing.T) {
	s := newSite(t)
	g := s.grant("ws1")
	key := s.newKey("gate", "ES256", true)
	answers := atOnce(12, func(i int) answer {
		reason := []string{"VERSION_MISMATCH", "CANCELLED_NOT_EXECUTED"}[i/2%2]
		return s.report([]string{s.one, s.two}[i%2], g, reason, object{"attestation": key.sign(statement(g, reason))})
	})
	settlements := s.scalar(`SELECT count(*) FROM audit_events WHERE kind = 'execution.settled' AND convert_from(body, 'utf8') NOT LIKE '%"transitions":[]%'`)
	if states := tally(answers, "state"); len(states) != 2 || tally(answers, "code")["INVALID_STATE"] != 6 || settlements != "1" {
		t.Fatalf("states %v, %s settlements", states, settlements)
	}
}

func TestAnAdministratorHasFourWaysOut(t *testing.T) {
	s := newSite(t)
	admin, other := s.signIn("admin", identity.Admin), s.signIn("other", identity.Admin)
	own, agents := admin.newKey("", "Ed25519", false), s.newKey("gate", "Ed25519", true)

	acted, idle := s.grant("ws1"), s.grant("ws2")
	s.journal("contain", acted)
	s.signIn("analyst", identity.Analyst).reconcile(acted, object{}).is(403)
	admin.reconcile(acted, object{}).is(200, "state", "EXECUTED", "tier", "PROVIDER_VERIFIED")
	admin.reconcile(idle, object{}).is(409, "code", "INVALID_STATE")
	for _, early := range []object{{"write_off": true}, {"record": own.sign(statement(idle, "CANCELLED_NOT_EXECUTED"))}} {
		if a := admin.reconcile(idle, early).is(409, "code", "INVALID_STATE"); !strings.Contains(a.raw, "may still act until") {
			t.Error(a.raw)
		}
	}
	admin.reconcile(idle, object{"cancel_if_missing": true}).is(200, "state", "FAILED_NOT_EXECUTED", "tier", "PROVIDER_VERIFIED")
	s.atProvider("contain", idle.at(theGrant+"provider_command")).is(200, "record.mutation_count", "0")

	s.set(tenants.SettingsChange{ActSeconds: new(1)})
	signed, abandoned := s.isolate(s.one, "gate", "ws3", "T"), s.isolate(s.one, "gate", "ws4", "T")
	s.await("gate", abandoned, "INDETERMINATE")
	never := statement(signed, "CANCELLED_NOT_EXECUTED")
	other.reconcile(signed, object{"record": own.sign(never)}).is(400, "code", "INVALID_RECORD")
	admin.reconcile(signed, object{"record": agents.sign(never)}).is(400, "code", "INVALID_RECORD")
	admin.reconcile(signed, object{"record": own.sign(never)}).is(200, "state", "FAILED_NOT_EXECUTED", "tier", "ATTESTED")
	admin.reconcile(abandoned, object{"write_off": true}).is(200, "state", "FAILED_EFFECT_UNKNOWN")
	if s.chargeOf(signed) != "NONEXECUTION" || s.chargeOf(abandoned) != "CONFIRMED" {
		t.Fatal(s.chargeOf(signed), s.chargeOf(abandoned))
	}
	admin.reconcile(s.isolate(s.one, "gate", "dc1", "T"), object{"write_off": true}).is(409, "code", "INVALID_STATE")
}
