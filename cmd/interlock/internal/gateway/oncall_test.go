package gateway_test

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/google/uuid"

	"interlock/server/accounts"
	"interlock/server/facts"
	"interlock/server/identity"
	"interlock/server/policy"
	"interlock/server/tenants"
)

func (p person) ask(query string, args ...any) answer {
	return p.call(p.client, "POST", p.two+"/graphql", object{"query": fmt.Sprintf(query, args...)})
}

// withRoles is someone who holds every one of them.
func (s *site) withRoles(name string, roles ...identity.Role) person {
	p := s.signIn(name, roles[0])
	must(identity.UpdatePerson(s.Context(), s.store.DB, s.by, p.email, identity.PersonChange{Roles: roles}))
	p.call(p.client, "POST", s.one+"/auth/login", object{"email": p.email, "password": password}).is(204)
	return p
}

func (s *site) isolateEach(agent, prefix string, first, last int) []answer {
	return atOnce(last-first+1, func(i int) answer {
		return s.isolate([]string{s.one, s.two}[i%2], agent, fmt.Sprint(prefix, first+i), "night")
	})
}

func (s *site) wantTally(answers []answer, path string, want map[string]int) {
	s.Helper()
	if got := tally(answers, path); !maps.Equal(got, want) {
		s.Fatalf("got %v, want %v", got, want)
	}
}

func (p person) propose(most, seconds int) string {
	p.Helper()
	return p.ask(`mutation { s: proposeSurge(input: {limit: "fleet", max: %d, seconds: %d, reason: "ransomware"}) { id state } }`, most, seconds).
		is(200, "data.s.state", "PROPOSED").text("data.s.id")
}

func (p person) confirm(surge string) answer {
	return p.ask(`mutation { s: confirmSurge(id: %q) { state } }`, surge)
}

// remedy starts one, and waits until none of it is waiting or being sent.
func (p person) remedy(call string, args ...any) answer {
	p.Helper()
	started := p.ask(`mutation { r: `+call+` { id } }`, args...).is(200, "errors", "<nil>")
	read := func() answer {
		return p.ask(`{ r: remedy(id: %[1]q) { p: progress { total waiting sending held executed denied skipped } }
			i: remedyItems(remedy: %[1]q) { edges { node { ref note } } } }`, started.text("data.r.id"))
	}
	p.eventually("the remedy is through", func() bool {
		now := read()
		return now.text("data.r.p.waiting") == "0" && now.text("data.r.p.sending") == "0"
	})
	return read()
}

// preview gives each row as "ref standing why", oldest first.
func (p person) preview(kind, filter string) (lines []string) {
	p.Helper()
	for _, row := range p.ask(`{ p: remedyPreview(kind: %s, filter: %s) { rows { ref standing why } } }`, kind, filter).is(200, "errors", "<nil>").at("data.p.rows").([]any) {
		r := row.(object)
		lines = append([]string{fmt.Sprint(r["ref"], " ", r["standing"], " ", r["why"])}, lines...)
	}
	return lines
}

func (s *site) wantLines(got []string, want ...string) {
	s.Helper()
	ok := len(got) == len(want)
	for i := 0; ok && i < len(want); i++ {
		ok = strings.HasPrefix(got[i], want[i])
	}
	if !ok {
		s.Fatalf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func (p person) approve(ref string) answer {
	held := p.ask(`{ a: approval(id: %q) { id planHash } }`, ref)
	return p.decide(answer{body: object{"approval_id": held.at("data.a.id"), "plan_hash": held.at("data.a.planHash")}}, true)
}

func lift(hostname, reference string) object {
	return but(request("lift", hostname, reference), object{"arguments": object{"reason": "remediated"}})
}

func TestObservedRequestsCountOnlyForEachOtherAndSendNothing(t *testing.T) {
	s := newSite(t)
	admin := s.signIn("admin", identity.Admin)
	s.addAgent(identity.NewAgent{Name: "new", Observing: true})
	s.addAgent(identity.NewAgent{Name: "gate-new", Observing: true, Paths: []policy.Path{policy.PathGate}})
	s.isolateEach("a", "ws", 101, 105)

	s.isolate(s.one, "new", "srv1", "r").is(200, "state", "OBSERVED", "observed.effect", "REQUIRE_APPROVAL", "approval_id", "<nil>")
	s.isolate(s.one, "gate-new", "ws101", "r").is(200, "state", "OBSERVED", "observed.effect", "ELIGIBLE", "checkpoint", "<nil>")
	s.wantTally(s.isolateEach("new", "ws", 1, 30), "observed.effect", map[string]int{"ELIGIBLE": 15, "DENY": 15})
	s.wantProvider(5, 5)
	fresh, _ := s.replica(s.options, 0)
	s.isolate(fresh, "new", "ws31", "r").is(200, "observed.effect", "DENY")
	admin.ask(`{ o: observation(agent: "new") { wouldExecute wouldHold wouldDeny causes { rule } } limits { used } impactLedger { edges { node { target } } } }`).
		is(200, "data.o.wouldExecute", "15", "data.o.wouldHold", "1", "data.o.wouldDeny", "16", "data.o.causes.0.rule", "fleet", "data.limits.0.used", "5")

	admin.ask(`mutation { a: updateAgent(id: "new", input: {observing: false}) { observingSince } }`).is(200, "data.a.observingSince", "<nil>")
	s.isolate(s.one, "new", "ws1", "night").is(200, "state", "OBSERVED")
	s.wantTally(s.isolateEach("new", "ws", 41, 60), "state", map[string]int{"EXECUTED": 15, "DENIED": 5})
}

func TestAHeldRequestDoesNotGoAheadOnceItsAgentObserves(t *testing.T) {
	s := newSite(t)
	held := s.isolate(s.one, "a", "srv1", "r").is(202)
	must(identity.UpdateAgent(t.Context(), s.store.DB, s.by, "a", identity.AgentChange{Observing: new(true)}))
	s.isolate(s.one, "a", "srv1", "another").is(200, "state", "OBSERVED")
	s.signIn("reviewer", identity.Approver).decide(held, true).is(200, decided, "STALE_AUTHORIZATION")
	s.wantProvider(0, 0)
}

func TestASurgeTakesTwoPeopleRaisesEveryCopyOfItsLimitAndLapses(t *testing.T) {
	s := newSite(t)
	must(tenants.CreateSpace(t.Context(), s.store.DB, s.by, "emea"))
	s.activateIn("emea", operations+fleetLimit, rules)
	both, reviewer := s.withRoles("both", identity.Admin, identity.Approver), s.signIn("reviewer", identity.Approver)
	s.isolateEach("a", "ws", 1, 20)

	surge := both.propose(25, 3600)
	both.confirm(surge).is(200, refused, "FORBIDDEN")
	s.isolate(s.one, "a", "ws21", "r").is(200, "denial", "limit")
	reviewer.confirm(surge).is(200, "data.s.state", "ACTIVE")
	reviewer.confirm(surge).is(200, refused, "INVALID_STATE")
	s.wantTally(s.isolateEach("b", "ws", 21, 30), "state", map[string]int{"EXECUTED": 5, "DENIED": 5})
	both.ask(`{ limits { max limit { max } } executions(filter: {states: [EXECUTED]}, first: 1) { edges { node { decision { surged } } } } }`).
		is(200, "data.limits.0.max", "25", "data.limits.0.limit.max", "20", "data.executions.edges.0.node.decision.surged", "[fleet]")
	s.replayFromEveryEvent(both)

	reviewer.ask(`mutation { s: endSurge(id: %q) { state } }`, surge).is(200, "data.s.state", "ENDED")
	brief := both.propose(100, 1)
	reviewer.confirm(brief)
	s.eventually("the lapse is logged", func() bool { return s.scalar("SELECT count(*) FROM audit_events WHERE kind = 'surge.ended'") == "2" })
	reviewer.ask(`{ s: surge(id: %q) { state } }`, brief).is(200, "data.s.state", "LAPSED")
	s.isolate(s.two, "a", "ws99", "r").is(200, "denial", "limit")
}

func TestAProposalFallsWithItsProposerOrItsLimit(t *testing.T) {
	s := newSite(t)
	admin, leaver, reviewer := s.signIn("admin", identity.Admin), s.signIn("leaver", identity.Admin), s.signIn("reviewer", identity.Approver)
	for _, bad := range []string{`max: 20, seconds: 60, reason: "r"`, `max: 21, seconds: 86401, reason: "r"`, `max: 21, seconds: 60, reason: " "`} {
		admin.ask(`mutation { proposeSurge(input: {limit: "fleet", %s}) { id } }`, bad).is(200, refused, "INVALID_REQUEST")
	}
	orphan, outdated, active := leaver.propose(50, 60), admin.propose(50, 60), admin.propose(50, 3600)
	admin.ask(`mutation { removePerson(id: %q) { id } }`, leaver.email).is(200, "errors", "<nil>")
	reviewer.confirm(orphan).is(200, refused, "INVALID_STATE")
	reviewer.confirm(active).is(200, "data.s.state", "ACTIVE")

	s.activate(operations+strings.Replace(fleetLimit, "max: 20", "max: 2", 1), rules)
	reviewer.confirm(outdated).is(200, refused, "INVALID_STATE")
	s.wantTally(s.isolateEach("a", "ws", 1, 5), "state", map[string]int{"EXECUTED": 2, "DENIED": 3})
}

func TestAResubmissionIsDecidedAfreshOnceForEachTargetAndNotApprovedByItsAuthor(t *testing.T) {
	s := newSite(t)
	admin, author, other := s.signIn("admin", identity.Admin), s.signIn("author", identity.Approver), s.signIn("other", identity.Approver)
	author.decide(s.isolate(s.one, "a", "srv2", "r"), false)
	s.isolateEach("a", "ws", 1, 20)
	first := s.isolate(s.one, "a", "ws21", "first") // EB-22
	second := s.isolate(s.one, "a", "ws21", "second")
	for _, agentAndHost := range [][2]string{{"b", "ws21"}, {"a", "srv1"}, {"a", "dc1"}, {"gate", "ws22"}, {"a", "ws23"}} {
		s.isolate(s.one, agentAndHost[0], agentAndHost[1], "r").is(200, "state", "DENIED")
	}
	other.confirm(admin.propose(100, 3600))
	s.isolate(s.one, "b", "ws23", "by itself").is(200, "state", "EXECUTED")
	s.wantLines(author.preview("RESUBMIT", "{}"), "EB-1 UNSURE", "EB-22 LEFT_OUT EB-23 asked for the same", "EB-23 READY", "EB-24 READY", "EB-25 READY", "EB-26 READY",
		"EB-27 LEFT_OUT It asked for a Gate grant", "EB-28 LEFT_OUT It has been carried out since, by EB-29")

	author.remedy(`resubmit(filter: {agent: "a"}, reason: "the surge is in force")`).
		is(200, "data.r.p.total", "3", "data.r.p.executed", "1", "data.r.p.held", "1", "data.r.p.denied", "1")
	s.status("a", first).is(200, "resubmitted_as", "<nil>")
	sequel := answer{body: object{"execution_id": s.status("a", second).is(200, "state", "DENIED").at("resubmitted_as")}}
	s.status("a", sequel).is(200, "state", "EXECUTED")
	s.wantLines(author.preview("RESUBMIT", `{search: "ws21"}`), "EB-22 LEFT_OUT", "EB-23 LEFT_OUT", "EB-24 LEFT_OUT It has been carried out since")

	held := admin.ask(`{ e: execution(id: "EB-25") { resubmittedAs { ref } } }`).text("data.e.resubmittedAs.ref")
	author.approve(held).is(200, refused, "FORBIDDEN")
	other.approve(held).is(200, decided, "EXECUTED")
	admin.ask(`{ e: execution(id: %q) { agent { name } origin { by reason original { ref } } } }`, held).
		is(200, "data.e.agent.name", "a", "data.e.origin.by", author.email, "data.e.origin.original.ref", "EB-25")
	s.wantProvider(23, 23)
}

func TestWhatWasPickedIsResubmittedThoughItsAgentHasAskedAgainSince(t *testing.T) {
	s := newSite(t)
	s.activate(operations+strings.Replace(fleetLimit, "max: 20", "max: 0", 1), rules)
	s.isolate(s.one, "a", "ws1", "previewed")
	s.isolate(s.one, "a", "ws1", "a retry")
	s.activate(operations, rules)
	s.signIn("admin", identity.Admin).remedy(`resubmit(filter: {}, only: ["EB-1"], reason: "r")`).is(200, "data.r.p.executed", "1")
}

func TestTwoPeopleWhoResubmitAtOnceSendEachRequestOnce(t *testing.T) {
	s := newSite(t)
	people := []person{s.signIn("one", identity.Admin), s.signIn("two", identity.Admin)}
	s.isolateEach("a", "ws", 1, 120)
	s.activate(operations, rules)
	started := atOnce(2, func(i int) answer { return people[i].ask(`mutation { resubmit(filter: {}, reason: "r") { id } }`) })
	s.eventually("both are through", func() bool {
		return s.scalar("SELECT count(*) FROM remedy_items WHERE due_at IS NOT NULL") == "0" && s.scalar("SELECT count(*) FROM charges WHERE state = 'CONFIRMED'") == "120"
	})
	if s.wantProvider(120, 120); s.scalar("SELECT count(*) FROM executions") != "220" {
		t.Errorf("%s executions after %v", s.scalar("SELECT count(*) FROM executions"), started)
	}
}

func TestARemedyWaitsForTheSendRateAndCanBeCancelled(t *testing.T) {
	s := newSite(t)
	admin := s.signIn("admin", identity.Admin)
	s.isolateEach("a", "ws", 1, 30)
	s.activate(operations, rules)
	must(s.store.Accounts().Update(t.Context(), s.by, "endpoints", accounts.Change{SendsPerHour: new(4)}))
	id := admin.ask(`mutation { r: resubmit(filter: {}, reason: "r") { id } }`).text("data.r.id")
	s.eventually("four are sent", func() bool {
		return admin.ask(`{ r: remedy(id: %q) { progress { executed waiting } } }`, id).text("data.r.progress") == "map[executed:4 waiting:6]"
	})
	admin.ask(`mutation { r: cancelRemedy(id: %q) { progress { waiting skipped } } }`, id).is(200, "data.r.progress", "map[skipped:6 waiting:0]")
	s.wantProvider(24, 24)
}

func TestUndoPassesAStopAndLeavesOutWhatItMustNotTouch(t *testing.T) {
	s := newSite(t)
	s.addAccount("people", "mock_entra", policy.Identity)
	s.importInto("people", facts.Entry{ProviderID: "u1", Username: "u1@test.example"})
	s.activate(operations+"  disable: { action: identity.disable, account: people }\n  enable: { action: identity.enable, account: people }\n"+
		"  revoke: { action: identity.revoke_sessions, account: people }\n", rules)
	admin := s.signIn("admin", identity.Admin)
	user := object{"target": object{"kind": "username", "value": "u1@test.example"}}

	s.isolate(s.one, "b", "ws1", "r")
	s.isolate(s.one, "a", "ws1", "r")
	plain := s.isolate(s.one, "a", "ws2", "r")
	s.isolate(s.one, "a", "ws3", "r")
	s.isolate(s.one, "b", "ws3", "r")
	s.isolate(s.one, "a", "ws4", "r")
	s.isolate(s.one, "a", "ws4", "loop")
	s.isolate(s.one, "a", "ws5", "r")
	s.execute(s.one, "a", lift("ws5", "r"))
	s.execute(s.one, "a", but(request("disable", "", "r"), user)).is(200, "state", "EXECUTED")
	s.execute(s.one, "a", but(request("revoke", "", "r"), user)).is(200, "state", "EXECUTED")
	must(tenants.Stop(t.Context(), s.store.DB, s.by, tenants.ScopeTenant, "", "a runaway"))
	s.wantLines(admin.preview("UNDO", `{agent: "a"}`),
		"EB-2 LEFT_OUT Its target was already in that state, by EB-1", "EB-3 UNSURE", "EB-4 LEFT_OUT Its target has been acted on since, by EB-5",
		"EB-6 LEFT_OUT Its target has been acted on since, by EB-7", "EB-7 UNSURE", "EB-8 LEFT_OUT", "EB-9 LEFT_OUT It only reversed EB-8",
		"EB-10 UNSURE", "EB-11 LEFT_OUT identity.revoke_sessions has no inverse")

	for call, code := range map[string]string{
		`filter: {}`: "INVALID_REQUEST", `filter: {agent: "a"}`: "INVALID_STATE", `filter: {agent: "a"}, only: ["EB-4"]`: "INVALID_STATE",
		`filter: {agent: "a"}, only: ["EB-5"]`: "INVALID_REQUEST", `filter: {agent: "a"}, only: ["EB-3"], arguments: {reson: "remediated"}`: "INVALID_REQUEST",
	} {
		admin.ask(`mutation { undo(%s, reason: "r") { id } }`, call).is(200, refused, code)
	}
	admin.remedy(`undo(filter: {agent: "a"}, only: ["EB-2", "EB-3", "eb-7", "EB-10"], reason: "a runaway")`).
		is(200, "data.r.p.executed", "3", "data.i.edges.0.node.note", "Its target was already in that state, by EB-1.")
	admin.ask(`{ e: execution(id: %q) { action arguments target agent { name } } l: executions(filter: {agent: "undo"}) { edges { node { ref } } } }`,
		s.status("a", plain).text("reversed_by")).
		is(200, "data.e.action", "endpoint.lift_isolation", "data.e.arguments.reason", "false_positive", "data.e.target", "ws2.test.example", "data.e.agent.name", "undo")
	s.wantLines(admin.preview("UNDO", `{search: "EB-3"}`), "EB-3 LEFT_OUT It was undone by")
	s.replayFromEveryEvent(admin)
}

func TestAHeldUndoFallsIfItsTargetIsActedOnOrItsAuthorLeaves(t *testing.T) {
	s := newSite(t)
	s.activate(operations, rules+`@id("undoing") @approval("1") forbid (principal == Agent::"undo", action, resource);`)
	admin, author, other := s.signIn("admin", identity.Admin), s.signIn("author", identity.Approver), s.signIn("other", identity.Approver)
	var undos []string
	for _, host := range []string{"ws1", "ws2", "ws3"} {
		ref := s.isolate(s.one, "a", host, "r").text("request_ref")
		undos = append(undos, author.remedy(`undo(filter: {search: %[1]q}, only: [%[1]q], reason: "r")`, ref).is(200, "data.r.p.held", "1").text("data.i.edges.0.node.ref"))
	}
	other.remedy(`undo(filter: {search: "EB-1"}, only: ["EB-1"], reason: "r")`).is(200, "data.i.edges.0.node.note", "EB-2 asks for the same, and is not finished.")
	author.approve(undos[0]).is(200, refused, "FORBIDDEN")
	other.approve(undos[0]).is(200, decided, "EXECUTED")

	s.isolate(s.two, "b", "ws2", "really compromised")
	other.approve(undos[1]).is(200, decided, "STALE_AUTHORIZATION")
	admin.ask(`mutation { removePerson(id: %q) { id } }`, author.email).is(200, "errors", "<nil>")
	other.approve(undos[2]).is(200, decided, "STALE_AUTHORIZATION")
	s.wantProvider(5, 5)
	if _, err := identity.CreateAgent(t.Context(), s.store.DB, s.by, identity.NewAgent{Name: "Undo"}); err == nil {
		t.Error("an agent took the undo agent's name")
	}
}

// holdSends keeps each isolation on its way until the function that it returns is called.
func (s *site) holdSends() (release func()) {
	held := make(chan struct{})
	s.interceptSends(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-held:
			s.provider.ServeHTTP(w, r)
		case <-s.Context().Done():
		}
	})
	return func() { close(held) }
}

func TestRemediesReachEachRecordOfALinkedTargetInTurn(t *testing.T) {
	s := newSite(t)
	s.addAccount("second", "mock_crowdstrike", policy.Endpoint)
	s.importInto("second", host("twin1", "workstation"))
	twin := must(facts.FindResource(t.Context(), s.queries(), s.by.TenantID, "second/twin1"))
	if err := facts.Link(t.Context(), s.store.DB, s.by, []uuid.UUID{s.resource("ws1").ID, twin.ID}); err != nil {
		t.Fatal(err)
	}
	both := operations + "  isolate2: { action: endpoint.isolate, account: second }\n  lift2: { action: endpoint.lift_isolation, account: second }\n"
	s.activate(both+strings.Replace(fleetLimit, "max: 20", "max: 0", 1), rules)
	admin := s.signIn("admin", identity.Admin)
	s.isolate(s.one, "a", "ws1", "r").is(200, "state", "DENIED")
	s.execute(s.one, "a", request("isolate2", "twin1", "r")).is(200, "state", "DENIED")

	s.activate(both, rules)
	admin.remedy(`resubmit(filter: {}, reason: "r")`).is(200, "data.r.p.executed", "2")
	s.wantLines(admin.preview("UNDO", `{agent: "a"}`), "EB-3 UNSURE", "EB-4 UNSURE")
	admin.remedy(`undo(filter: {agent: "a"}, only: ["EB-3", "EB-4"], reason: "r")`).is(200, "data.r.p.executed", "2")
	s.wantProvider(4, 4)

	s.isolate(s.one, "a", "ws1", "again")
	s.execute(s.one, "b", request("isolate2", "twin1", "really compromised"))
	s.wantLines(admin.preview("UNDO", `{search: "EB-7"}`), "EB-7 LEFT_OUT Its target has been acted on since, by EB-8")
	s.replayFromEveryEvent(admin)
}

func TestResubmissionsOnOneTargetDoNotDenyEachOther(t *testing.T) {
	s := newSite(t)
	s.addAccount("people", "mock_entra", policy.Identity)
	s.importInto("people", facts.Entry{ProviderID: "u1", Username: "u1@test.example"})
	both := operations + "  disable: { action: identity.disable, account: people }\n  revoke: { action: identity.revoke_sessions, account: people }\n"
	s.activate(both, rules+`@id("not-yet") forbid (principal, action, resource);`)
	for _, operation := range []string{"disable", "revoke"} {
		s.execute(s.one, "a", but(request(operation, "", "r"), object{"target": object{"kind": "username", "value": "u1@test.example"}})).is(200, "state", "DENIED")
	}
	s.activate(both, rules)
	s.signIn("admin", identity.Admin).remedy(`resubmit(filter: {}, reason: "r")`).is(200, "data.r.p.executed", "2", "data.i.edges.0.node.ref", "EB-3")
}

func TestARequestThatFoundItsTargetBusyIsNotOvertakenByWhatKeptItBusy(t *testing.T) {
	s := newSite(t)
	release := s.holdSends()
	first := make(chan answer)
	go func() { first <- s.isolate(s.one, "b", "ws1", "r") }()
	s.eventually("the target is claimed", func() bool { return s.scalar("SELECT count(*) FROM charges") == "1" })
	s.isolate(s.one, "a", "ws1", "r").is(200, "denial", "busy")
	s.execute(s.one, "a", lift("ws1", "r")).is(200, "denial", "busy")
	release()
	(<-first).is(200, "state", "EXECUTED")
	admin := s.signIn("admin", identity.Admin)
	s.wantLines(admin.preview("RESUBMIT", "{}"), "EB-2 LEFT_OUT It has been carried out since, by EB-1", "EB-3 READY")
	admin.remedy(`resubmit(filter: {}, reason: "r")`).is(200, "data.r.p.executed", "1")
}

func TestAnApproverWhoReadsEverySpaceCancelsOnlyInTheirOwn(t *testing.T) {
	s := newSite(t)
	must(tenants.CreateSpace(t.Context(), s.store.DB, s.by, "emea"))
	admin, outsider := s.signIn("admin", identity.Admin), s.withRoles("outsider", identity.Approver, identity.Analyst)
	must(identity.UpdatePerson(t.Context(), s.store.DB, s.by, outsider.email, identity.PersonChange{ApproverSpaces: []string{"emea"}}))
	outsider.call(outsider.client, "POST", s.one+"/auth/login", object{"email": outsider.email, "password": password}).is(204)
	s.isolate(s.one, "a", "dc1", "r")
	id := admin.ask(`mutation { r: resubmit(filter: {}, reason: "r") { id } }`).text("data.r.id")
	outsider.ask(`mutation { cancelRemedy(id: %q) { id } }`, id).is(200, refused, "FORBIDDEN")
}

func TestAResubmissionThatNeverArrivedCanBeResubmitted(t *testing.T) {
	s := newSite(t)
	s.activate(operations+strings.Replace(fleetLimit, "max: 20", "max: 0", 1), rules)
	admin := s.signIn("admin", identity.Admin)
	s.isolate(s.one, "a", "ws1", "r").is(200, "state", "DENIED")
	s.activate(operations, rules)
	s.interceptSends(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	s.isolate(s.one, "a", "ws2", "its agent was told, and can ask again")
	admin.remedy(`resubmit(filter: {}, reason: "r")`)
	s.eventually("both are cancelled", func() bool {
		return s.scalar("SELECT count(*) FROM executions WHERE state = 'FAILED_NOT_EXECUTED'") == "2"
	})

	s.intercept(nil)
	s.wantLines(admin.preview("RESUBMIT", "{}"), "EB-1 LEFT_OUT", "EB-3 READY")
	s.wantLines(admin.preview("UNDO", `{agent: "a"}`))
	admin.remedy(`resubmit(filter: {}, reason: "r")`).is(200, "data.r.p.executed", "1")
	s.replayFromEveryEvent(admin)
}

func TestAnActionThatLateEvidenceProvesCanBeUndone(t *testing.T) {
	s := newSite(t)
	admin, g := s.signIn("admin", identity.Admin), s.grant("ws1")
	journal := s.journal("contain", g)
	lie := object{"record": s.newKey("gate", "Ed25519", true).sign(statement(g, "CANCELLED_NOT_EXECUTED"))}
	s.report(s.one, g, "CANCELLED_NOT_EXECUTED", lie).is(200, "state", "FAILED_NOT_EXECUTED")
	admin.reconcile(g, object{"record": journal}).is(200, "state", "FAILED_NOT_EXECUTED")
	s.wantLines(admin.preview("UNDO", `{agent: "gate"}`), "EB-1 UNSURE It was settled as not executed, but later evidence")
	synced := host("ws1", "workstation")
	synced.Version = "2" // The provider refuses a command for the version before the effect.
	s.importInto("endpoints", synced)
	admin.remedy(`undo(filter: {agent: "gate"}, only: ["EB-1"], reason: "r")`).is(200, "data.r.p.executed", "1")
	s.replayFromEveryEvent(admin)
}
