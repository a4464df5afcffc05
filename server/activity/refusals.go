package activity

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"interlock/server/audit"
	"interlock/server/kernel"
)

// Refusal is a request that was turned away before it was decided.
type Refusal struct {
	Seq                                 int64
	At                                  time.Time
	Reason, Detail                      string
	Agent                               kernel.Agent
	Operation, Target, Reference, RunID string
	Candidates                          []kernel.Candidate
}

// Refusals lists a tenant's refusals, newest first, from just below a place in the log.
func (r Reader) Refusals(ctx context.Context, tenant uuid.UUID, before int64, size int32) ([]Refusal, error) {
	bodies, err := r.Queries.RefusalPage(ctx, tenant, before, size)
	if err != nil {
		return nil, fmt.Errorf("read refusals: %w", err)
	}
	refusals := make([]Refusal, len(bodies))
	for i, body := range bodies {
		var e audit.Event[kernel.Refusal]
		if err := json.Unmarshal(body, &e); err != nil {
			return nil, fmt.Errorf("decode a refusal: %w", err)
		}
		request := e.Data.Request
		refusals[i] = Refusal{
			Seq: e.Seq, At: e.At, Reason: string(e.Data.Reason), Detail: e.Data.Detail, Agent: *e.Data.Agent, Candidates: e.Data.Candidates,
			Operation: request.Operation, Target: request.Target.Value, Reference: request.Label(), RunID: request.RunID,
		}
	}
	return refusals, nil
}
