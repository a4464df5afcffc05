package kernel

import (
	"slices"
	"time"

	"interlock/server/fault"
)

// settle applies a finding. Only evidence refunds.
func (s *Step) settle() error {
	e, f := s.After, s.Command.Finding
	if err := e.mayHear(f, s.now); err != nil {
		return err
	}
	if f.Outcome == WrittenOff && e.State.Final() {
		return s.acknowledge()
	}
	heard := Heard{Outcome: f.Outcome, Tier: f.weight()}
	if i := slices.IndexFunc(e.Dispatch.Heard, func(h Heard) bool { return h.Outcome == heard.Outcome && h.Tier == heard.Tier }); i >= 0 {
		if e.Dispatch.Heard[i].Refused && f.Witness == Caller {
			return e.settledOtherwise()
		}
		return errNothingToDo
	}
	if e.State.Final() {
		return s.hearLate(heard)
	}

	e.Dispatch.Heard = append(e.Dispatch.Heard, heard)
	e.Dispatch.Outcome, e.Dispatch.Tier = heard.Outcome, heard.Tier
	switch {
	case heard.Outcome.State() == Indeterminate, heard.Outcome.refunds() && heard.Tier == Asserted:
		e.Attention = OutcomeUnknown
		if e.State != Indeterminate {
			s.enter(Indeterminate)
		}
		return nil
	case heard.Outcome.refunds():
		e.Charge = Nonexecution
	case heard.Tier != Asserted || passed(e.Dispatch.Deadline, s.now):
		// A bare word leaves the charge and claim until the caller can no longer act.
		e.Charge = Confirmed
	}
	if heard.Outcome == VersionMismatch {
		e.Stale = TargetChanged
	}
	e.Dispatch.Already, e.Dispatch.Changed, e.Dispatch.Ticket = f.Already, f.Changed, f.Ticket
	s.reach(f.Effect)
	s.enter(heard.Outcome.State())
	return nil
}

func (e *Execution) mayHear(f *Finding, now time.Time) error {
	switch d := e.Dispatch; {
	case d == nil:
		return e.WasDispatched()
	case f.Witness == Caller:
		return e.TakesReports(now)
	case f.Witness == Administrator && f.Tier != ProviderVerified && !e.State.Final() && !passed(d.Deadline, now):
		return &fault.Error{
			Code: fault.InvalidState, RetryAfter: d.Deadline.Sub(now),
			Detail: e.Ref() + " may still act until " + d.Deadline.Format(time.RFC3339) + "; before then only the provider's journal can settle it",
		}
	}
	return nil
}

// WasDispatched returns an error if there is no outcome to learn.
func (e *Execution) WasDispatched() error {
	if e.Dispatch != nil {
		return nil
	}
	return fault.New(fault.InvalidState, "%s is %s and was never sent or granted, so there is nothing to settle", e.Ref(), e.State)
}

// TakesReports returns an error once a grant's report window has closed.
func (e *Execution) TakesReports(now time.Time) error {
	if now.Before(e.Dispatch.ReportBy) {
		return nil
	}
	return fault.New(fault.ReportWindowClosed, "the report window of %s closed at %s; an administrator can still settle it", e.Ref(), e.Dispatch.ReportBy.Format(time.RFC3339))
}

// hearLate takes a finding about an execution whose state is final. The state
// stays, but evidence is always logged, and an effect is always counted.
func (s *Step) hearLate(heard Heard) error {
	e, fromCaller := s.After, s.Command.Finding.Witness == Caller
	heard.Refused = heard.Outcome.State() != e.State
	if heard.Refused && fromCaller {
		s.Refusal = e.settledOtherwise()
	}
	if !heard.Tier.isEvidence() {
		if s.Refusal != nil {
			return s.Refusal
		}
		return errNothingToDo
	}

	e.Dispatch.Heard = append(e.Dispatch.Heard, heard)
	switch {
	case !heard.Refused:
		if e.Dispatch.Tier != ProviderVerified {
			e.Dispatch.Tier = heard.Tier
		}
		if e.Charge == Unresolved {
			e.Charge = Confirmed
		}
	case heard.Outcome == Done && e.Charge == Nonexecution:
		e.Charge, e.Attention = Confirmed, EffectAfterRefund
	case heard.Tier == ProviderVerified && e.State == Executed:
		e.Attention = EffectDisproved
	}
	return nil
}

// acknowledge is a write-off of a final execution: a person has seen what
// late evidence showed.
func (s *Step) acknowledge() error {
	if s.After.Attention == "" {
		return s.After.settledOtherwise()
	}
	s.After.Attention = ""
	return nil
}

func (e *Execution) settledOtherwise() error {
	return fault.New(fault.InvalidState, "%s is already settled as %s", e.Ref(), e.State)
}
