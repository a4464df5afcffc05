package kernel

import (
	"github.com/google/uuid"

	"interlock/server/fault"
	"interlock/server/policy"
)

// admit freezes a new request, and denies it, holds it or commits to it.
func (k *Kernel) admit(s *Step) error {
	proposal := s.Command.Proposal
	plan, op, err := freeze(s.now, k.bundles[proposal.Agent.SpaceID], proposal)
	if err != nil {
		return err
	}
	if plan.Origin != nil {
		if err := k.checkOrigin(plan, plan.Origin, s.Command.Since); err != nil {
			return err
		}
	}
	s.After = &Execution{Plan: plan}
	s.enter(Attempted)

	s.After.Decision = k.judge(plan, op)
	if plan.Agent.Observing {
		s.observe()
		return nil
	}
	switch s.After.Decision.Effect {
	case Deny:
		s.enter(Denied)
	case RequireApproval:
		deadline := after(s.now, s.Command.Timing.Approval)
		if !op.Contract.ApprovalsOutliveFacts {
			deadline = earliest(deadline, plan.FreshUntil)
		}
		s.After.Approval = &Approval{ID: uuid.NewSHA1(plan.ExecutionID, []byte("approval")), State: ApprovalPending, ExpiresAt: deadline}
		s.enter(PendingApproval)
	case Eligible:
		s.dispatch(plan)
	}
	return nil
}

// observe ends a request at its decision. It assumes that nobody would have
// approved, and that whatever went ahead would have succeeded at once.
func (s *Step) observe() {
	if s.enter(Observed); s.After.Decision.Effect == Eligible {
		s.After.Charge = WouldBe
	}
}

// dispatch charges the execution, claims its target and commits to acting.
// The plan is the one that was judged just now.
func (s *Step) dispatch(judged *Plan) {
	timing := s.Command.Timing
	d := &Dispatch{At: s.now, Deadline: after(s.now, timing.Send), Groups: judged.Agent.Groups}
	if judged.Path == policy.PathGate {
		d.Deadline = earliest(after(s.now, timing.Act), judged.FreshUntil)
		d.ReportBy, d.SecretDigest = after(s.now, timing.Report), s.Command.SecretDigest
	}
	s.After.Dispatch, s.After.Charge = d, Unresolved
	s.enter(Reserved, DispatchCommitted)
}

// join records another name for an unfinished execution, and extends nothing.
func (s *Step) join() error {
	if s.After.State.Final() {
		return fault.New(fault.InvalidState, "%s is already %s", s.After.Ref(), s.After.State)
	}
	return nil
}

// expire applies whichever deadline has passed.
func (s *Step) expire() error {
	e := s.After
	switch {
	case !e.Overdue(s.now):
		return errNothingToDo
	case e.State == PendingApproval:
		e.Approval.State, e.Stale = ApprovalExpired, DeadlinePassed
		s.enter(StaleAuthorization)
	case e.State == DispatchCommitted:
		e.Attention = OutcomeUnknown
		if e.Plan.Path == policy.PathGate {
			e.Attention = GrantUnreported
		}
		s.enter(Indeterminate)
	default:
		// It rests on the caller's bare word, and the caller can no longer act.
		e.Charge = Confirmed
	}
	return nil
}
