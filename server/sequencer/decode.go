package sequencer

import (
	"fmt"

	"github.com/go-json-experiment/json"

	"interlock/db"
	"interlock/server/kernel"
	"interlock/server/wire"
)

// DecodeExecution reads the plan and status columns of an executions row.
func DecodeExecution(plan, status []byte) (*kernel.Execution, error) {
	return decodeExecution(nil, plan, status)
}

func decodeExecution(known *kernel.Plan, plan, status []byte) (*kernel.Execution, error) {
	e := &kernel.Execution{Plan: known, PlanHash: wire.Hash(plan)}
	if known == nil {
		if err := json.Unmarshal(plan, &e.Plan); err != nil {
			return nil, fmt.Errorf("decode a plan: %w", err)
		}
	}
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
