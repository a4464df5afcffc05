package gateway_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"interlock/server/identity"
	"interlock/server/tenants"
)

func limit(settings string) string {
	return operations + "limits:\n  - { id: only, actions: [endpoint.isolate], " + settings + " }\n"
}

func TestTwoHundredRequestsThroughTwoReplicasFillALimitExactly(t *testing.T) {
	s := newSite(t)
	answers := atOnce(200, func(i int) answer {
		return s.isolate([]string{s.one, s.two}[i%2], []string{"a", "b"}[i/2%2], fmt.Sprint("ws", i+1), "storm")
	})
	if states, denials := tally(answers, "state"), tally(answers, "denial"); states["EXECUTED"] != 20 || denials["limit"] != 180 {
		t.Fatalf("states %v, denials %v", states, denials)
	}
	s.wantProvider(20, 20)
}

func TestGateAndExecuteFillOneLimitTogether(t *testing.T) {
	s := newSite(t)
	s.isolate(s.one, "gate", "ws201", "first").is(202, "state", "DISPATCH_COMMITTED")
	s.isolate(s.two, "a", "ws202", "second").is(200, "state", "EXECUTED")
	answers := atOnce(120, func(i int) answer {
		return s.isolate([]string{s.one, s.two}[i%2], []string{"a", "gate"}[i/2%2], fmt.Sprint("ws", i+1), "storm")
	})
	states := tally(answers, "state")
	if states["EXECUTED"]+states["DISPATCH_COMMITTED"] != 18 || tally(answers, "denial")["limit"] != 102 {
		t.Fatalf("states %v", states)
	}
	s.wantProvider(1+states["EXECUTED"], 1+states["EXECUTED"])
}

func TestANewLimitAndANewReplicaCountThePast(t *testing.T) {
	s := newSite(t)
	s.activate(operations, rules)
	s.isolate(s.one, "a", "ws1", "1").is(200, "state", "EXECUTED")
	s.isolate(s.two, "gate", "ws2", "2").is(202)

	s.activate(limit("scope: tenant, window: 2h, max: 3"), rules)
	s.isolate(s.one, "b", "ws3", "3").is(200, "state", "EXECUTED")
	late, _ := s.replica(s.options, 0)
	for _, replica := range []string{s.one, s.two, late} {
		s.isolate(replica, "a", "ws4", replica).is(200, "denial", "limit")
	}
	// A target that is already counted takes no more room.
	s.isolate(late, "a", "ws1", "again").is(200, "state", "EXECUTED")
}

func TestAConfirmedChargeLeavesTheWindowAndAnUnresolvedOneNever(t *testing.T) {
	s := newSite(t)
	s.activate(limit("scope: tenant, window: 1s, max: 2"), rules)
	s.isolate(s.one, "gate", "ws1", "open").is(202)
	s.isolate(s.one, "a", "ws2", "done").is(200, "state", "EXECUTED")
	attempt := 0
	s.eventually("the window has rolled", func() bool {
		attempt++
		return s.isolate(s.two, "gate", "ws3", fmt.Sprint(attempt)).status == 202
	})
	late, _ := s.replica(s.options, 0)
	s.isolate(late, "a", "ws4", "full").is(200, "denial", "limit")
	if waited := s.scalar("SELECT max(created_at) - max(confirmed_at) >= '1s' FROM charges"); waited != "true" {
		t.Fatal("the limit made room before its window had passed")
	}
}

func TestATenantLimitBindsEverySpaceAndASpaceLimitOnlyItsOwn(t *testing.T) {
	s := newSite(t)
	must(tenants.CreateSpace(t.Context(), s.store.DB, s.by, "lab"))
	s.addAgent(identity.NewAgent{Name: "c", Space: "lab"})
	s.isolate(s.one, "c", "ws1", "early").is(503, "code", "NO_ACTIVE_BUNDLE")
	s.activateIn("lab", operations, rules)

	s.activate(limit("scope: space, window: 1h, max: 1"), rules)
	s.isolate(s.one, "c", "ws1", "1").is(200, "state", "EXECUTED")
	s.isolate(s.one, "c", "ws2", "2").is(200, "state", "EXECUTED")
	s.isolate(s.one, "a", "ws3", "3").is(200, "state", "EXECUTED")
	s.isolate(s.one, "b", "ws4", "4").is(200, "denial", "limit")

	s.activate(limit("scope: tenant, window: 1h, max: 3"), rules)
	s.isolate(s.two, "c", "ws5", "5").is(200, "denial", "limit")
}

func TestAReviewLimitHoldsAndNoApprovalPassesAHardOne(t *testing.T) {
	s := newSite(t)
	s.activate(limit("scope: agent, window: 1h, max: 1, on_exceed: review")+
		"  - { id: hard, actions: [endpoint.isolate], scope: tenant, window: 1h, max: 2 }\n", rules)
	reviewer := s.signIn("reviewer", identity.Approver)
	s.isolate(s.one, "a", "ws1", "1").is(200, "state", "EXECUTED")
	second, third := s.isolate(s.one, "a", "ws2", "2").is(202), s.isolate(s.two, "a", "ws3", "3").is(202)

	reviewer.decide(second, true).is(200, decided, "EXECUTED")
	reviewer.decide(third, true).is(200, decided, "DENIED")
	s.status("a", third).is(200, "denial", "limit", "approval_state", "INVALIDATED")
	s.wantProvider(2, 2)
}

func TestATargetIsBusyUntilItsActionSettles(t *testing.T) {
	s := newSite(t)
	arrived, release := make(chan struct{}), make(chan struct{})
	s.interceptSends(func(w http.ResponseWriter, r *http.Request) {
		close(arrived)
		<-release
		s.provider.ServeHTTP(w, r)
	})
	first := make(chan answer)
	go func() { first <- s.isolate(s.one, "a", "ws1", "1") }()
	<-arrived
	if durable := s.scalar("SELECT string_agg(x.state || ' ' || c.state, ',') FROM executions x JOIN charges c ON c.execution_id = x.id"); durable != "DISPATCH_COMMITTED UNRESOLVED" {
		t.Errorf("the provider was called when the database held %q", durable)
	}
	busy := s.isolate(s.two, "b", "ws1", "2")
	close(release)
	busy.is(200, "denial", "busy")
	(<-first).is(200, "state", "EXECUTED")

	// The next action carries the version that the first one's journal reported.
	lift := request("lift", "ws1", "3")
	lift["arguments"] = object{"reason": "remediated"}
	s.execute(s.two, "b", lift).is(200, "state", "EXECUTED")
}

func TestAnAgentIsNotToldWhichRuleOrLimitDeniedIt(t *testing.T) {
	s := newSite(t)
	s.activate(limit("scope: tenant, window: 1h, max: 1"), rules)
	s.isolate(s.one, "a", "ws1", "1")
	full := s.isolate(s.one, "a", "ws2", "2").is(200, "denial", "limit")
	forbidden := s.isolate(s.one, "a", "dc1", "3").is(200, "denial", "withheld", "notice", "Ask the on-call engineer.")
	if strings.Contains(full.raw, "only") || strings.Contains(forbidden.raw, "no-controllers") {
		t.Fatalf("%s %s", full.raw, forbidden.raw)
	}
}
