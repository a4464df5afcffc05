package execute

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/kernel"
	"interlock/server/policy"
	"interlock/server/sequencer"
	"interlock/server/wire"
)

// Decision is a person's answer to an approval.
type Decision struct {
	Approval uuid.UUID
	PlanHash string // of the plan that they saw
	Approve  bool
	Comment  string
}

// Decide takes a signed-in approver's answer. On Execute the last approval
// sends at once, and the execution returned has the result.
func (g *Gateway) Decide(ctx context.Context, by identity.Principal, d Decision) (*kernel.Execution, error) {
	if !by.Cookie || !by.Has(identity.Approver) {
		return nil, fault.New(fault.Forbidden, "only a signed-in person with the approver role can decide; a token never can")
	}
	if err := wire.Text("comment", d.Comment, 2000); err != nil {
		return nil, err
	}
	errNoApproval := fault.New(fault.NotFound, "there is no such approval")
	id, err := g.queries.ExecutionOfApproval(ctx, d.Approval)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, errNoApproval
	}
	if err != nil {
		return nil, fmt.Errorf("find approval %s: %w", d.Approval, err)
	}

	r, err := g.sequencer.Decide(by.TenantID, id, kernel.Vote{Person: by.ID, Name: by.Name, Approve: d.Approve, Comment: d.Comment, PlanHash: d.PlanHash})
	if errors.Is(err, sequencer.ErrNoExecution) {
		return nil, errNoApproval
	}
	if err == nil && r.Duty != nil && r.Plan.Path == policy.PathExecute {
		r, err = g.send(ctx, r)
	}
	if err != nil {
		return nil, err
	}
	return r.Execution, nil
}
