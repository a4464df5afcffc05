package bench

import (
	"time"

	"interlock/harness/rig"
	"interlock/harness/trial"
)

type object = map[string]any

// ask sends one request, and fails unless its answer has this state.
func ask(t *trial.T, agent rig.Agent, request rig.Request, state string) rig.View {
	view, err := agent.Execute(t.Context(), request)
	wantState(t, view, err, state)
	return view
}

func wantState(t *trial.T, view rig.View, err error, state string) {
	if t.Must(err); view.State != state {
		t.Fatalf("the answer should be %s, and is: %.400s", state, view.Answer)
	}
}

// approve times a reviewer's click on a held request. Its answer comes once the action is done.
func approve(t *trial.T, reviewer rig.Client, held rig.View) time.Duration {
	var got struct {
		DecideApproval struct{ Execution struct{ State string } }
	}
	took := timed(func() {
		t.Must(reviewer.GraphQL(t.Context(), `mutation($id: ID!, $plan: String!) { decideApproval(id: $id, planHash: $plan, approve: true) { execution { state } } }`,
			object{"id": held.ApprovalID, "plan": held.PlanHash}, &got))
	})
	t.Want("the approved request", got.DecideApproval.Execution.State, "EXECUTED")
	return took
}
