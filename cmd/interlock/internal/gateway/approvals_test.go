package gateway_test

import (
	"maps"
	"strings"
	"testing"

	"interlock/server/facts"
	"interlock/server/identity"
	"interlock/server/policy"
	"interlock/server/tenants"
)

func TestAnApprovalOnOneReplicaAnswersACallerWaitingOnTheOther(t *testing.T) {
	s := newSite(t)
	held := s.isolate(s.two, "a", "srv1", "T").is(202, "state", "PENDING_APPROVAL", "approval_state", "PENDING")
	held.is(202, "approval_url", s.two+"/approvals/"+held.text("approval_id"))
	waiting := make(chan answer, 2)
	go func() { waiting <- s.isolate(s.two, "a", "srv1", "T", "Prefer", "respond-async, wait=60") }()
	go func() { waiting <- s.await("a", held, "EXECUTED") }()
	reviewer := s.signIn("reviewer", identity.Approver)
	s.wantProvider(0, 0)

	clicks := atOnce(5, func(int) answer { return reviewer.decide(held, true) })
	if tally(clicks, decided)["EXECUTED"] != 1 || tally(clicks, refused)["INVALID_STATE"] != 4 {
		t.Fatal(tally(clicks, decided), tally(clicks, refused))
	}
	(<-waiting).is(200, "state", "EXECUTED", "approval_state", "CONSUMED")
	(<-waiting).is(200, "state", "EXECUTED")
	s.wantProvider(1, 1)
}

func TestOnlyASignedInApproverWhoSawThePlanDecides(t *testing.T) {
	s := newSite(t)
	held := s.isolate(s.one, "a", "srv1", "T")
	reviewer := s.signIn("reviewer", identity.Approver)
	s.tokens["personal"] = must(identity.IssueToken(t.Context(), s.store.DB, reviewer.Principal, identity.NewToken{Kind: identity.PersonalToken}))
	for _, a := range []answer{
		s.as("personal", "POST", s.one+"/graphql", decision(held, true)),
		s.as("a", "POST", s.one+"/graphql", decision(held, true)),
		s.signIn("admin", identity.Admin).decide(held, true),
	} {
		if a.at("errors") == nil {
			t.Errorf("accepted: %s", a.raw)
		}
	}
	another := held
	another.body = maps.Clone(held.body)
	another.body["plan_hash"] = s.isolate(s.one, "a", "srv2", "T").at("plan_hash")
	reviewer.decide(another, true).is(200, refused, "INVALID_STATE")

	must(tenants.CreateSpace(t.Context(), s.store.DB, s.by, "lab"))
	must(identity.UpdatePerson(t.Context(), s.store.DB, s.by, reviewer.email, identity.PersonChange{ApproverSpaces: []string{"lab"}}))
	reviewer.decide(held, true).is(200, refused, "NOT_FOUND")
	s.status("a", held).is(202, "approval_state", "PENDING")
	s.wantProvider(0, 0)
}

func TestAQuorumNeedsDistinctPeopleWhoAreStillEntitled(t *testing.T) {
	s := newSite(t)
	first, second, third := s.signIn("first", identity.Approver, "leads"), s.signIn("second", identity.Approver, "leads"), s.signIn("third", identity.Approver, "leads")
	s.activate(operations, strings.Replace(rules, `@approval("1")`, `@approval("2") @approvers("leads")`, 1))
	held, vetoed := s.isolate(s.one, "a", "srv1", "T"), s.isolate(s.one, "a", "srv2", "T")

	first.decide(vetoed, true).is(200, decided, "PENDING_APPROVAL")
	second.decide(vetoed, false).is(200, decided, "DENIED")
	s.status("a", vetoed).is(200, "approval_state", "DENIED")

	s.signIn("outsider", identity.Approver).decide(held, true).is(200, refused, "FORBIDDEN")
	first.decide(held, true).is(200, decided, "PENDING_APPROVAL")
	first.decide(held, true).is(200, refused, "INVALID_STATE")
	must(identity.RemovePerson(t.Context(), s.store.DB, s.by, first.email))
	second.decide(held, true).is(200, decided, "PENDING_APPROVAL")
	third.decide(held, true).is(200, decided, "EXECUTED")
	s.wantProvider(1, 1)
}

func TestAnApprovalIsCheckedAgainWhenItIsUsed(t *testing.T) {
	s := newSite(t)
	reviewer := s.signIn("reviewer", identity.Approver)
	tagged := host("srv2", "server")
	tagged.Tags = []string{"payments"}
	for _, c := range []struct {
		agent, host, want string
		change            func()
	}{
		{"a", "srv1", "DENIED", func() { s.importInto("endpoints", host("srv1", "domain_controller")) }},
		{"a", "srv2", "STALE_AUTHORIZATION", func() { s.importInto("endpoints", tagged) }},
		{"a", "srv3", "STALE_AUTHORIZATION", func() { _ = facts.SetRetired(t.Context(), s.store.DB, s.by, s.resource("srv3").ID, true) }},
		{"a", "srv4", "STALE_AUTHORIZATION", func() {
			s.execute(s.one, "b", object{"operation_ref": "lift", "target": object{"kind": "hostname", "value": "srv4"}, "reference": "T", "arguments": object{"reason": "remediated"}})
		}},
		{"a", "srv5", "EXECUTED", func() { s.importInto("endpoints", host("srv5", "server")); s.activate(operations, rules) }},
		{"b", "srv6", "STALE_AUTHORIZATION", func() { must(identity.RevokeToken(t.Context(), s.store.DB, s.by, s.tokens["b"].Token.ID.String())) }},
		{"a", "srv7", "DENIED", func() {
			must(identity.UpdateAgent(t.Context(), s.store.DB, s.by, "a", identity.AgentChange{Paths: []policy.Path{policy.PathGate}}))
		}},
	} {
		held := s.isolate(s.two, c.agent, c.host, "T").is(202)
		c.change()
		if got := reviewer.decide(held, true); got.text(decided) != c.want {
			t.Errorf("%s: got %s, want %s", c.host, got.raw, c.want)
		}
	}
	s.wantProvider(2, 2)
}

func TestAnUndecidedRequestExpiresAndCostsNothing(t *testing.T) {
	s := newSite(t)
	reviewer := s.signIn("reviewer", identity.Approver)
	s.set(tenants.SettingsChange{ApprovalSeconds: new(1)})
	expired := s.isolate(s.one, "a", "srv1", "T", "Prefer", "wait=60").is(200, "state", "STALE_AUTHORIZATION", "approval_state", "EXPIRED")
	reviewer.decide(expired, true).is(200, refused, "INVALID_STATE")
	s.as("a", "POST", s.one+"/v1/executions/"+expired.text("execution_id")+"/cancel", nil).is(409, "code", "INVALID_STATE")
	if s.chargeOf(expired) != "" {
		t.Fatal("it was charged")
	}
}

func TestAnAgentCannotFloodTheReviewers(t *testing.T) {
	s := newSite(t)
	s.set(tenants.SettingsChange{MaxPendingApprovals: new(3)})
	answers := atOnce(9, func(i int) answer { return s.isolate([]string{s.one, s.two}[i%2], "a", "srv"+string(rune('1'+i)), "T") })
	if tally(answers, "state")["PENDING_APPROVAL"] != 3 || tally(answers, "code")["BUSY"] != 6 {
		t.Fatal(tally(answers, "state"), tally(answers, "code"))
	}
	s.isolate(s.one, "a", "ws1", "T").is(200, "request_ref", "EB-4")
	s.isolate(s.one, "b", "srv1", "T").is(202)
}
