package graph_test

import "testing"

func TestAHeldRequestIsCountedAndShowsItsRulesAndItsInverse(t *testing.T) {
	s, home, _ := setup(t)
	held, reviewer := home.Ask("srv1", ""), s.SignIn(home.Email("reviewer"))
	has(t, reviewer.Must(`{ waiting { approvals attention } e: execution(id: "EB-1") { actionType { label inverse } rules { id forbid approvals } } }`),
		"waiting.approvals", "1", "waiting.attention", "0",
		"e.actionType.label", "Isolate endpoint", "e.actionType.inverse", "endpoint.lift_isolation",
		"e.rules.id", "isolate,servers", "e.rules.forbid", "false,true", "e.rules.approvals", "0,1")

	reviewer.Must(decide, "EB-1", held.PlanHash, false)
	has(t, reviewer.Must(`{ waiting { approvals } }`), "waiting.approvals", "0")
}

func TestAReviewerCanFilterByAgentsAndActions(t *testing.T) {
	s, home, _ := setup(t)
	has(t, s.SignIn(home.Email("reviewer")).Must(`{ c: activityChoices { agents actions { label } } }`), "c.agents", "story",
		"c.actions.label", "Isolate endpoint,Lift isolation,Disable account,Enable account,Reset password,Revoke sessions")
}
