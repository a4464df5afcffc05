// Package attest owns signed statements about an outcome, and the keys that may
// sign them. It says who signed what, and leaves what follows to the kernel.
package attest

import (
	"time"

	"github.com/google/uuid"

	"interlock/server/fault"
	"interlock/server/kernel"
	"interlock/server/protocol"
)

// Domain is part of everything signed, so that a signature made for another
// purpose is no statement. The string is ExecBound's, for wire compatibility.
const Domain = "execbound.executor.outcome"

// Binding ties a statement to one dispatch.
type Binding struct {
	OperationID uuid.UUID `json:"operation_id"`
	AccountID   uuid.UUID `json:"account_id"`
	IntentHash  string    `json:"intent_hash"`
	PlanHash    string    `json:"plan_hash"`
}

// BindingOf returns the binding of a frozen command.
func BindingOf(c *protocol.Command) Binding {
	return Binding{OperationID: c.OperationID, AccountID: c.AccountID, IntentHash: c.IntentHash, PlanHash: c.PlanHash}
}

// Statement is what a signer says became of a dispatch.
type Statement struct {
	Version int `json:"version"`
	Binding
	Outcome    string    `json:"outcome"`
	Reason     string    `json:"reason"`
	ReportedAt time.Time `json:"reported_at"`
}

// ParseOutcome reads the outcome and reason of a report or a statement.
func ParseOutcome(outcome, reason string) (kernel.Outcome, error) {
	switch o := kernel.Outcome(reason); outcome {
	case string(kernel.Executed):
		if o != kernel.Done {
			return "", fault.Invalid("reason", "must be EXECUTED when the outcome is EXECUTED")
		}
		return o, nil
	case string(kernel.FailedNotExecuted):
		if o != kernel.Cancelled && o != kernel.TargetNotFound && o != kernel.VersionMismatch {
			return "", fault.Invalid("reason", "must be CANCELLED_NOT_EXECUTED, TARGET_NOT_FOUND or VERSION_MISMATCH when the outcome is FAILED_NOT_EXECUTED")
		}
		return o, nil
	case string(kernel.FailedEffectUnknown):
		if o != kernel.ReportedFailure {
			return "", fault.Invalid("reason", "must be REPORTED_FAILURE when the outcome is FAILED_EFFECT_UNKNOWN")
		}
		return o, nil
	case string(kernel.Unknown):
		if reason != "" {
			return "", fault.Invalid("reason", "must be absent when the outcome is UNKNOWN")
		}
		return kernel.Unknown, nil
	default:
		return "", fault.Invalid("outcome", "must be EXECUTED, FAILED_NOT_EXECUTED, FAILED_EFFECT_UNKNOWN or UNKNOWN")
	}
}
