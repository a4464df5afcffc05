package graph_test

import (
	"testing"
	"time"
)

const decide = `mutation { d: decideApproval(id: %q, planHash: %q, approve: %v, comment: "checked") {
	state votes { name approve comment } execution { state explanation charge dispatch { tier } timeline { kind actor transitions note } } } }`

func TestAReviewerSeesWhyARequestIsHeldAndApprovingExecutesIt(t *testing.T) {
	s, home, _ := setup(t)
	held := home.Ask("srv1", `, "claimed_context": {"role": "workstation", "justification": "<b>trust me</b>"}`)
	reviewer := s.SignIn(home.Email("reviewer"))
	has(t, reviewer.Must(`{ a: approval(id: %q) { url needs { count rule group } execution { ref target path arguments
		claims { role justification severity } facts { resource { inventory { role environment } sources { name } freshUntil } }
		decision { effect reason rules } } } }`, held.Approval.ID),
		"a.url", s.URL+"/approvals/"+held.Approval.ID.String(), "a.needs.rule", "servers", "a.needs.count", "1", "a.needs.group", "null",
		"a.execution.ref", "EB-1", "a.execution.target", "srv1.test.example", "a.execution.path", "EXECUTE",
		"a.execution.claims.role", "workstation", "a.execution.claims.justification", "<b>trust me</b>", "a.execution.claims.severity", "null",
		"a.execution.facts.resource.inventory.role", "server", "a.execution.facts.resource.freshUntil", "null",
		"a.execution.decision.effect", "REQUIRE_APPROVAL", "a.execution.decision.reason", "null", "a.execution.decision.rules", "isolate,servers")

	refused(t, reviewer.Query(decide, "EB-1", "another plan", true), "INVALID_STATE", "planHash")
	has(t, reviewer.Must(decide, "EB-1", held.PlanHash, true),
		"d.state", "CONSUMED", "d.votes.name", home.Email("reviewer"), "d.execution.state", "EXECUTED",
		"d.execution.charge", "CONFIRMED", "d.execution.dispatch.tier", "PROVIDER_VERIFIED",
		"d.execution.timeline.kind", "execution.admitted,execution.decided,execution.settled", "d.execution.timeline.note", "null,checked,null")
	refused(t, reviewer.Query(decide, "EB-1", held.PlanHash, true), "INVALID_STATE", "")
	if n := s.Provider.Stats().Dispatches["srv1"]; n != 1 {
		t.Errorf("%d dispatches", n)
	}
}

func TestAStopHoldsAnApprovalUntilItIsLifted(t *testing.T) {
	s, home, admin := setup(t)
	held, reviewer := home.Ask("srv1", ""), s.SignIn(home.Email("reviewer"))
	for _, scope := range []string{`TENANT`, `SPACE, subject: "default"`, `AGENT, subject: "story"`, `ACTION, subject: "endpoint.isolate"`} {
		admin.Must(`mutation { stop(scope: %s) { subject } }`, scope)
		refused(t, reviewer.Query(decide, held.Approval.ID, held.PlanHash, true), "TENANT_STOPPED", "")
		admin.Must(`mutation { resume(scope: %s) { subject } }`, scope)
	}
	has(t, reviewer.Must(decide, held.Approval.ID, held.PlanHash, true), "d.execution.state", "EXECUTED")
}

func TestFiltersNarrowTheList(t *testing.T) {
	_, home, admin := setup(t)
	home.Ask("ws1", "")
	home.Ask("srv1", "")
	denied := home.Ask("dc1", "")
	for filter, want := range map[string]string{
		``:                           "EB-3,EB-2,EB-1",
		`states: [DENIED, EXECUTED]`: "EB-3,EB-1",
		`search: "SRV1"`:             "EB-2",
		`search: "ws1.test.example"`: "EB-1",
		`search: "eb-2"`:             "EB-2",
		`search: "%"`:                "",
		`search: "` + denied.Plan.Request.Reference + `"`:                 "EB-3",
		`since: "` + denied.Plan.CreatedAt.Format(time.RFC3339Nano) + `"`: "EB-3",
		`until: "` + denied.Plan.CreatedAt.Format(time.RFC3339Nano) + `"`: "EB-2,EB-1",
		`agent: "story", space: "default", action: "endpoint.isolate"`:    "EB-3,EB-2,EB-1",
		`space: "` + home.NewSpace(false).Name + `"`:                      "",
		`action: "identity.disable"`:                                      "",
		`needsAttention: true`:                                            "",
	} {
		has(t, admin.Must(`{ executions(filter: {%s}) { edges { node { ref } } } }`, filter), "executions.edges.node.ref", want)
	}
	has(t, admin.Must(`{ approvals { edges { node { execution { ref } } } } }`), "approvals.edges.node.execution.ref", "EB-2")
	has(t, admin.Must(`{ e: execution(id: "EB-3") { claims { role } approval { id } decision { reason blocking } } }`),
		"e.claims", "null", "e.approval", "null", "e.decision.reason", "NOT_AUTHORIZED", "e.decision.blocking", "controllers")
	has(t, admin.Post("/graphql", `{"query": "query($f: ExecutionFilter!) { e: executions(filter: $f) { edges { node { ref } } } }",
		"variables": {"f": {"states": ["denied"]}}}`), "e.edges.node.ref", "EB-3")
	refused(t, admin.Query(`{ approval(id: "EB-3") { id } }`), "NOT_FOUND", "")
}

func TestAReadExpiresAPassedDeadline(t *testing.T) {
	_, home, admin := setup(t)
	admin.Must(`mutation { updateSettings(input: {approvalSeconds: 1}) { id } }`)
	home.Ask("srv1", "")
	time.Sleep(time.Until(home.Ask("srv2", "").Approval.ExpiresAt))
	has(t, admin.Must(`{ e: execution(id: "EB-1") { state staleness } }`), "e.state", "STALE_AUTHORIZATION", "e.staleness", "DEADLINE_PASSED")
	has(t, admin.Must(`{ a: approvals(filter: {state: EXPIRED}) { edges { node { execution { ref } } } } }`), "a.edges.node.execution.ref", "EB-2,EB-1")
}

func TestAnApproverSeesOnlyTheirSpaces(t *testing.T) {
	s, home, admin := setup(t)
	held, reviewer := home.Ask("srv1", ""), s.SignIn(home.Email("reviewer"))
	admin.Must(`mutation { updatePerson(id: %q, input: {approverSpaces: [%q]}) { id } }`, home.Email("reviewer"), home.NewSpace(false).Name)
	has(t, reviewer.Must(`{ approvals { edges { node { id } } } }`), "approvals.edges.node.id", "")
	refused(t, reviewer.Query(`{ execution(id: "EB-1") { id } }`), "NOT_FOUND", "")
	refused(t, reviewer.Query(decide, held.Approval.ID, held.PlanHash, true), "NOT_FOUND", "")
}

func TestAPageCostsFarFewerStatementsThanItHasItems(t *testing.T) {
	s, home, admin := setup(t)
	const items = 40
	for range items {
		home.Ask("dc1", "")
	}
	before := s.Reads.Stat().AcquireCount()
	admin.Must(`{ executions { edges { node { timeline { kind } } } } }`)
	if statements := s.Reads.Stat().AcquireCount() - before; statements > items/2 {
		t.Errorf("%d statements", statements)
	}
}
