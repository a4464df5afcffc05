package kernel

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// State is where an execution is in its life.
type State string

// The states. Attempted and Reserved are passed through, never rested in.
const (
	Attempted           State = "ATTEMPTED"
	PendingApproval     State = "PENDING_APPROVAL"
	Reserved            State = "RESERVED"
	DispatchCommitted   State = "DISPATCH_COMMITTED"
	Indeterminate       State = "INDETERMINATE"
	Denied              State = "DENIED"
	Observed            State = "OBSERVED"
	StaleAuthorization  State = "STALE_AUTHORIZATION"
	Executed            State = "EXECUTED"
	FailedNotExecuted   State = "FAILED_NOT_EXECUTED"
	FailedEffectUnknown State = "FAILED_EFFECT_UNKNOWN"
)

// RestingStates are those that a stored execution can be in.
var RestingStates = []State{
	PendingApproval, DispatchCommitted, Indeterminate, Denied, Observed, StaleAuthorization, Executed, FailedNotExecuted, FailedEffectUnknown,
}

// Final reports whether no other state can follow.
func (s State) Final() bool {
	return s != PendingApproval && s != DispatchCommitted && s != Indeterminate
}

// Attention is why an execution needs a person.
type Attention string

// The reasons for attention.
const (
	OutcomeUnknown    Attention = "OUTCOME_UNKNOWN"     // nothing proves what happened
	GrantUnreported   Attention = "GRANT_UNREPORTED"    // the act window closed in silence
	EffectAfterRefund Attention = "EFFECT_AFTER_REFUND" // evidence shows an effect that was refunded
	EffectDisproved   Attention = "EFFECT_DISPROVED"    // the provider says that a reported effect never happened
	EffectFailed      Attention = "EFFECT_FAILED"       // the vendor took the command, and could not carry it out
	EffectOverdue     Attention = "EFFECT_OVERDUE"      // the vendor took the command, and has long not finished
)

// Execution is one plan's life, from decision to final state.
type Execution struct {
	Plan     *Plan  `json:"plan"`
	PlanHash string `json:"plan_hash"`
	Status   `json:"status"`
}

// Status is the part of an execution that changes. It holds codes and no
// prose, since replay compares it.
type Status struct {
	Approval      *Approval   `json:"approval,omitzero"`
	Attention     Attention   `json:"attention,omitempty"`
	Charge        ChargeState `json:"charge,omitempty"`
	Decision      Decision    `json:"decision"` // the latest
	Dispatch      *Dispatch   `json:"dispatch,omitzero"`
	ResubmittedAs *Deed       `json:"resubmitted_as,omitzero"`
	ReversedBy    *Deed       `json:"reversed_by,omitzero"`
	Stale         Staleness   `json:"stale,omitempty"` // why it is STALE_AUTHORIZATION
	State         State       `json:"state"`
}

// Dispatch is the commitment to act, and what has been heard since.
type Dispatch struct {
	Already      bool      `json:"already,omitzero"`
	At           time.Time `json:"at"`
	Changed      bool      `json:"changed,omitzero"`
	Deadline     time.Time `json:"deadline"` // of the send, or of a grant's act window
	Effect       Progress  `json:"effect,omitempty"`
	Groups       []string  `json:"groups,omitempty"` // the agent's, as charged
	Heard        []Heard   `json:"heard,omitempty"`
	Outcome      Outcome   `json:"outcome,omitempty"` // what the state rests on
	Overdue      bool      `json:"overdue,omitzero"`  // the effect has been flagged for staying pending
	ReportBy     time.Time `json:"report_by,omitzero"`
	SecretDigest string    `json:"secret_digest,omitempty"`
	Ticket       string    `json:"ticket,omitempty"`
	Tier         Tier      `json:"tier,omitempty"`
}

// Ref returns the short name that people use, such as EB-7.
func (e *Execution) Ref() string { return Ref(e.Plan.Number) }

// Ref returns the short name of the execution with a number.
func Ref(number int64) string { return "EB-" + strconv.FormatInt(number, 10) }

// Number reads a short name, in either case.
func Number(ref string) (int64, bool) {
	digits, ok := strings.CutPrefix(strings.ToUpper(ref), "EB-")
	number, err := strconv.ParseInt(digits, 10, 64)
	return number, ok && err == nil
}

// Closed reports whether only late evidence can still change the execution.
func (s *Status) Closed() bool { return s.State.Final() && s.Charge != Unresolved }

// DueAt returns when the execution's next deadline falls, or the zero time.
func (s *Status) DueAt() time.Time {
	switch {
	case s.State == PendingApproval:
		return s.Approval.ExpiresAt
	case s.State == DispatchCommitted:
		// An answer that left just inside the deadline needs a moment to land.
		grace := min(max(s.Dispatch.Deadline.Sub(s.Dispatch.At)/10, time.Second), time.Minute)
		return s.Dispatch.Deadline.Add(grace.Truncate(time.Second))
	case s.State.Final() && s.Charge == Unresolved:
		return s.Dispatch.Deadline
	default:
		return time.Time{}
	}
}

// Overdue reports whether Expire must be applied before anything else.
func (s *Status) Overdue(now time.Time) bool { return passed(s.DueAt(), now) }

// clone copies all that a step may change.
func (e *Execution) clone() *Execution {
	c := &Execution{Plan: e.Plan, PlanHash: e.PlanHash, Status: e.Status}
	if e.Approval != nil {
		c.Approval = new(*e.Approval)
		c.Approval.Votes = slices.Clone(e.Approval.Votes)
	}
	if e.Dispatch != nil {
		c.Dispatch = new(*e.Dispatch)
		c.Dispatch.Heard = slices.Clone(e.Dispatch.Heard)
	}
	return c
}
