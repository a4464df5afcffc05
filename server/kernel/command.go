package kernel

import (
	"errors"
	"sync"
	"time"

	"github.com/google/uuid"
)

// CommandKind names a command, and is the kind of the event that records it.
type CommandKind string

// The commands.
const (
	Admit    CommandKind = "execution.admitted"  // decide a new request
	Join     CommandKind = "execution.joined"    // another reference for the same unfinished intent
	Decide   CommandKind = "execution.decided"   // a person approves or refuses
	Use      CommandKind = "execution.resumed"   // an approved request gets its grant, or its turn to be sent
	Withdraw CommandKind = "execution.withdrawn" // the caller gives up a held request
	Expire   CommandKind = "execution.expired"   // a deadline has passed
	Settle   CommandKind = "execution.settled"   // something was learned about the outcome
	Follow   CommandKind = "execution.followed"  // something was learned about the effect
	Link     CommandKind = "execution.linked"    // it was resubmitted or undone
)

// Command is everything that a step depends on, besides the time, the active
// bundles, the ledger and the execution itself.
type Command struct {
	Kind     CommandKind `json:"-"`
	Proposal *Proposal   `json:"-"`                // Admit; the log has it as the plan
	Finding  *Finding    `json:"finding,omitzero"` // Settle, Follow
	Queue    bool        `json:"queue,omitzero"`   // Decide: the account's send rate has no room
	Recheck  *Recheck    `json:"recheck,omitzero"` // Decide, Use
	Request  *Request    `json:"request,omitzero"` // Join
	// SecretDigest is of the report secret that a grant would carry.
	SecretDigest string  `json:"secret_digest,omitempty"`
	Sequel       *Sequel `json:"sequel,omitzero"` // Link
	// Since is what was done to a remedy's target after its original.
	Since  []Deed `json:"since,omitempty"` // Admit, Decide, Use
	Timing Timing `json:"timing,omitzero"` // Admit, Decide, Use
	Vote   *Vote  `json:"vote,omitzero"`   // Decide
}

// Proposal is a new request, with who asks and what is known of its target.
type Proposal struct {
	Agent       Agent
	ExecutionID uuid.UUID
	Facts       Facts
	Number      int64
	Origin      *Origin
	Request     Request
	TenantID    uuid.UUID
}

// Recheck is what is true now of a held plan.
type Recheck struct {
	Agent *Agent `json:"agent"` // nil if it, its token or the person behind a remedy was withdrawn
	// Approvers are those who have voted or are voting, and who may now decide in the plan's space.
	Approvers []Approver `json:"approvers"`
	Facts     *Facts     `json:"facts"` // nil if the resource is gone
}

// Timing is the tenant's deadlines, in seconds.
type Timing struct {
	Act      int `json:"act"`
	Approval int `json:"approval"`
	Report   int `json:"report"`
	Send     int `json:"send"`
}

func after(t time.Time, seconds int) time.Time { return t.Add(time.Duration(seconds) * time.Second) }

// Step is what a command does.
type Step struct {
	Command     Command
	Before      *Execution // nil for Admit
	After       *Execution
	Transitions []State // the states entered, in order
	Bundle      string  // the hash of the bundle that decided again, if one did
	// Refusal is the caller's answer when the step records something that was not accepted.
	Refusal error
	now     time.Time
	sealing sync.Once
	sealErr error
	frozen  []byte // Admit's plan, as it was hashed
}

// errNothingToDo ends a command that leaves no step.
var errNothingToDo = errors.New("nothing to do")

func (s *Step) unless(err error) (*Step, error) {
	switch {
	case err == nil:
		return s, nil
	case errors.Is(err, errNothingToDo):
		return nil, nil // Apply documents this.
	default:
		return nil, err
	}
}

func (s *Step) enter(states ...State) {
	s.Transitions = append(s.Transitions, states...)
	s.After.State = states[len(states)-1]
}

// Dispatches reports whether this step commits the command, to be sent or granted.
func (s *Step) Dispatches() bool {
	return s.After.Dispatch != nil && (s.Before == nil || s.Before.Dispatch == nil)
}

// Charge returns the execution's ledger entry if this step makes or changes it.
func (s *Step) Charge() *Charge {
	if s.After.Charge == "" || s.Before != nil && s.Before.Charge == s.After.Charge {
		return nil
	}
	plan, groups := s.After.Plan, s.After.Plan.Agent.Groups
	if s.After.Dispatch != nil {
		groups = s.After.Dispatch.Groups
	}
	charge := &Charge{
		Execution: plan.ExecutionID,
		Target:    plan.Facts.Resource.TargetID,
		State:     s.After.Charge,
		Profile:   plan.profile(groups, s.After.Approval != nil),
	}
	if charge.State == Confirmed || charge.State == WouldBe {
		charge.ConfirmedAt = s.now
	}
	return charge
}
