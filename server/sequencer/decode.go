package sequencer

import (
	"fmt"

	"github.com/go-json-experiment/json"

	"interlock/db"
	"interlock/server/kernel"
)

// DecodeExecution reads an execution from the body of the event that admitted it, and its status column.
func DecodeExecution(admission, status []byte) (*kernel.Execution, error) {
	var event struct {
		Data struct {
			Plan     *kernel.Plan `json:"plan"`
			PlanHash string       `json:"plan_hash"`
		} `json:"data"`
	}
	if err := json.Unmarshal(admission, &event); err != nil {
		return nil, fmt.Errorf("decode a plan: %w", err)
	}
	return withStatus(&kernel.Execution{Plan: event.Data.Plan, PlanHash: event.Data.PlanHash}, status)
}

func withStatus(known *kernel.Execution, status []byte) (*kernel.Execution, error) {
	e := &kernel.Execution{Plan: known.Plan, PlanHash: known.PlanHash}
	if err := json.Unmarshal(status, &e.Status); err != nil {
		return nil, fmt.Errorf("decode the status of %s: %w", e.Ref(), err)
	}
	return e, nil
}

// DecodeCharge reads a charges row.
func DecodeCharge(row *db.Charge) (kernel.Charge, error) {
	c := kernel.Charge{Execution: row.ExecutionID, Target: row.TargetID, State: kernel.ChargeState(row.State), ConfirmedAt: orZero(row.ConfirmedAt)}
	if err := json.Unmarshal(row.Profile, &c.Profile); err != nil {
		return c, fmt.Errorf("decode the charge of %s: %w", row.ExecutionID, err)
	}
	return c, nil
}

// DecodeSurge reads a surges row.
func DecodeSurge(row *db.Surge) kernel.Surge {
	s := kernel.Surge{
		ID: row.ID, SpaceID: row.SpaceID, Limit: row.LimitID, LimitHash: row.LimitHash, UsualMax: int(row.UsualMax), Max: int(row.Max),
		Seconds: int(row.Seconds), Reason: row.Reason, ProposedBy: kernel.Person{ID: row.ProposerID, Name: row.Proposer},
	}
	if row.ConfirmedAt != nil {
		s.ConfirmedAt, s.ConfirmedBy = row.ConfirmedAt.UTC(), kernel.Person{ID: *row.ConfirmerID, Name: row.Confirmer}
	}
	return s
}
