package driver

import (
	"path"

	"interlock/harness/rig"
	"interlock/harness/trial"
)

type people struct{}

// SignIn returns a client with a person's cookie.
func SignIn(t *trial.T, who rig.Login) rig.Client {
	client, err := rig.SignIn(t.Context(), t.Rig.URL, who)
	t.Must(err)
	return client
}

func (people) Decide(t *trial.T, who rig.Login, approvalURL string, approve bool) {
	client, id := SignIn(t, who), path.Base(approvalURL)
	var seen struct{ Approval struct{ PlanHash string } }
	t.Must(client.GraphQL(t.Context(), `query($id: ID!) { approval(id: $id) { planHash } }`, trial.Object{"id": id}, &seen))
	t.Must(client.GraphQL(t.Context(), `mutation($id: ID!, $hash: String!, $approve: Boolean!) { decideApproval(id: $id, planHash: $hash, approve: $approve) { id } }`,
		trial.Object{"id": id, "hash": seen.Approval.PlanHash, "approve": approve}, nil))
}

func (people) Settle(t *trial.T, who rig.Login, ref, record, reason string) {
	t.Must(SignIn(t, who).GraphQL(t.Context(), `mutation($id: ID!, $input: SettlementInput!) { settleExecution(id: $id, input: $input) { id } }`,
		trial.Object{"id": ref, "input": trial.Object{"record": record, "reason": reason}}, nil))
}
