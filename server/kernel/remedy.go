package kernel

import (
	"github.com/google/uuid"

	"interlock/server/fault"
	"interlock/server/policy"
)

// Remedy is a way for a person to make one execution from another.
type Remedy string

// The remedies.
const (
	Resubmit Remedy = "RESUBMIT" // the same request again, for the same agent
	Undo     Remedy = "UNDO"     // the inverse action, by the undo agent
)

// UndoAgent returns the built-in agent that undoes a space's executions. It
// has its tenant's id, and no token.
func UndoAgent(tenant uuid.UUID, space string, spaceID uuid.UUID) *Agent {
	return &Agent{ID: tenant, Name: policy.UndoAgent, Paths: []policy.Path{policy.PathExecute}, Space: space, SpaceID: spaceID}
}

// Deed names an execution, with what it does, to which resource, and who asked.
type Deed struct {
	Action    string    `json:"action"`
	Agent     uuid.UUID `json:"agent"`
	Execution uuid.UUID `json:"execution"`
	Number    int64     `json:"number"`
	Resource  uuid.UUID `json:"resource"`
}

// Ref returns the short name that people use, such as EB-7.
func (d *Deed) Ref() string { return Ref(d.Number) }

// Deed returns how other executions name this plan's.
func (p *Plan) Deed() Deed {
	return Deed{Action: p.Action, Agent: p.Agent.ID, Execution: p.ExecutionID, Number: p.Number, Resource: p.Facts.Resource.ID}
}

// Origin says that a person made a plan from an earlier execution.
type Origin struct {
	By       Person    `json:"by"`
	ID       uuid.UUID `json:"id"` // shared by all that the person asked for at once
	Original Deed      `json:"original"`
	Reason   string    `json:"reason"`
	Remedy   Remedy    `json:"remedy"`
}

// Concerns reports whether an execution is of the kind that a remedy is for. An undo is for whatever
// may have acted. A resubmission that came to nothing can be made again, since no agent waits to retry it.
func (r Remedy) Concerns(e *Execution) bool {
	if r == Undo {
		return e.Charge == Confirmed || e.Charge == Unresolved
	}
	return e.State == Denied || e.State == StaleAuthorization || e.State == FailedNotExecuted && e.Plan.Origin != nil
}

// Allows returns why an execution cannot be the original of a remedy, if it cannot.
func (r Remedy) Allows(e *Execution) error {
	switch {
	case r == Undo && e.ReversedBy != nil:
		return fault.New(fault.InvalidState, "It was undone by %s.", e.ReversedBy.Ref())
	case r == Undo && !e.Closed():
		return fault.New(fault.InvalidState, "It is not settled yet.")
	case r == Undo && e.Charge != Confirmed:
		return fault.New(fault.InvalidState, "It had no effect.")
	case r == Undo:
		return nil
	case e.ResubmittedAs != nil:
		return fault.New(fault.InvalidState, "It was resubmitted as %s.", e.ResubmittedAs.Ref())
	case !r.Concerns(e):
		return fault.New(fault.InvalidState, "It was neither denied nor expired.")
	case e.Charge == Confirmed:
		return fault.New(fault.InvalidState, "Later evidence shows that it was carried out.")
	case e.Plan.Path != policy.PathExecute:
		return fault.New(fault.InvalidState, "It asked for a Gate grant, which only its agent can take.")
	case e.Plan.Origin != nil && e.Plan.Origin.Remedy == Undo:
		return fault.New(fault.InvalidState, "It is an undo. Undo %s again instead.", e.Plan.Origin.Original.Ref())
	}
	return nil
}

// Overtaken returns an error if what has been done to a target since an
// original rules the remedy out.
func (r Remedy) Overtaken(bundle *policy.Bundle, original Deed, since []Deed) error {
	for _, later := range since {
		// Each vendor keeps its own state, so what is done to one linked resource is not done to another.
		action, linked := bundle.Actions[later.Action], later.Resource != original.Resource
		switch {
		case r == Resubmit && linked && later.Action == original.Action:
		case r == Undo && linked && (later.Agent == original.Agent || action != nil && action.Inverse == original.Action):
		case r == Resubmit && later.Action == original.Action:
			return fault.New(fault.InvalidState, "It has been carried out since, by %s.", later.Ref())
		case r == Resubmit && action != nil && action.Inverse != original.Action:
		case r == Undo && action != nil && action.Inverse == "" && later.Agent == original.Agent:
			// Agents disable an account and then revoke its sessions. The second leaves no state to overturn.
		default:
			return fault.New(fault.InvalidState, "Its target has been acted on since, by %s.", later.Ref())
		}
	}
	return nil
}

// checkOrigin refuses a plan that is not the remedy that it claims to be, or that comes too late.
func (k *Kernel) checkOrigin(plan *Plan, o *Origin, since []Deed) error {
	bundle := k.bundles[plan.Agent.SpaceID]
	switch undone := bundle.Actions[o.Original.Action]; {
	case plan.Path != policy.PathExecute:
		return fault.New(fault.InvalidState, "%s is now on the Gate path.", plan.Request.Operation)
	case o.Remedy == Undo && (undone == nil || undone.Inverse != plan.Action):
		return fault.New(fault.InvalidState, "%s does not undo %s.", plan.Action, o.Original.Action)
	case o.Remedy == Undo && k.Ledger.Claimed(plan.Facts.Resource.TargetID):
		return fault.New(fault.InvalidState, "Another action on its target is still unsettled.")
	case plan.Agent.Observing:
		return fault.New(fault.InvalidState, "Its agent is in observe mode.")
	}
	return o.Remedy.Overtaken(bundle, o.Original, since)
}

// Sequel is the execution that a remedy made.
type Sequel struct {
	Deed   Deed   `json:"deed"`
	Failed bool   `json:"failed,omitzero"` // the vendor took the undo, and could not carry it out
	Remedy Remedy `json:"remedy"`
}

// Sequel returns what the step tells its execution's original, if anything: that it
// has been resubmitted, that its undo has been executed, or that this then failed.
func (s *Step) Sequel() *Sequel {
	o := s.After.Plan.Origin
	if o == nil {
		return nil
	}
	if o.Remedy == Resubmit && s.Before == nil || o.Remedy == Undo && s.Before != nil && s.After.tookEffect() != s.Before.tookEffect() {
		return &Sequel{Deed: s.After.Plan.Deed(), Remedy: o.Remedy, Failed: s.After.Effect() == Failed}
	}
	return nil
}

func (s *Status) tookEffect() bool { return s.State == Executed && s.Effect() != Failed }

// link notes a sequel on its original.
func (s *Step) link() error {
	sequel := s.Command.Sequel
	if sequel.Failed {
		s.After.ReversedBy = nil
		return nil
	}
	if sequel.Remedy.Allows(s.After) != nil {
		return errNothingToDo
	}
	if sequel.Remedy == Undo {
		s.After.ReversedBy = &sequel.Deed
	} else {
		s.After.ResubmittedAs = &sequel.Deed
	}
	return nil
}
