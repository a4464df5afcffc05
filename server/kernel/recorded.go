package kernel

import (
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"interlock/server/wire"
)

// Check refuses a record from outside that lacks something which a step of
// its kind always has.
func (r *Record) Check(kind CommandKind) error {
	switch c := &r.Command; {
	case kind == Admit && len(r.Plan) == 0:
		return errors.New("it has no plan")
	case kind == Decide && c.Vote == nil:
		return errors.New("it has no vote")
	case (kind == Decide || kind == Use) && c.Recheck == nil:
		return errors.New("it has no recheck")
	case (kind == Settle || kind == Follow) && c.Finding == nil:
		return errors.New("it has no finding")
	case kind == Link && c.Sequel == nil:
		return errors.New("it has no sequel")
	case r.Reopened == nil:
		return r.Status.check()
	}
	if err := r.Reopened.Check(); err != nil {
		return fmt.Errorf("the execution that it reopens: %w", err)
	}
	if !r.Reopened.Closed() || r.Reopened.Plan.ExecutionID != r.Execution {
		return errors.New("the execution that it reopens is another one, or was not closed")
	}
	return r.Status.check()
}

// Check refuses an execution from outside that the kernel could not have made.
func (e *Execution) Check() error {
	if e.Plan == nil {
		return errors.New("it has no plan")
	}
	frozen, err := wire.Ordered(e.Plan)
	if err != nil {
		return err
	}
	if wire.Hash(frozen) != e.PlanHash {
		return errors.New("its plan does not have its plan_hash")
	}
	return e.check()
}

func (s *Status) check() error {
	switch {
	case s.State == "":
		return errors.New("its status has no state")
	case s.State == PendingApproval && s.Approval == nil:
		return errors.New("its status has no approval")
	case s.Dispatch == nil && (s.Charge != "" && s.Charge != WouldBe || s.State == DispatchCommitted || s.State == Indeterminate):
		return errors.New("its status has no dispatch")
	}
	return nil
}

// AsRecorded returns the step that a checked record claims, without deciding
// anything. It is for following a history that the kernel would not have made.
func (r *Record) AsRecorded(at time.Time, before *Execution) (*Step, error) {
	s := &Step{Before: before, After: &Execution{PlanHash: r.PlanHash, Status: r.Status}, Transitions: r.Transitions, now: at.UTC()}
	if before != nil {
		s.After.Plan = before.Plan
		return s, nil
	}
	s.After.Plan = new(Plan)
	if err := json.Unmarshal(r.Plan, s.After.Plan); err != nil {
		return nil, fmt.Errorf("decode the plan: %w", err)
	}
	return s, nil
}

// Resume enters the charge of an execution that is still open, if it has one.
func (k *Kernel) Resume(open *Execution) { k.Commit(&Step{After: open}) }
