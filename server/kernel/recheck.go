package kernel

import "errors"

// rechecked is a held plan, made and judged again on what is true now.
type rechecked struct {
	plan     *Plan // nil if none could be made
	decision Decision
	stale    Staleness
}

func (k *Kernel) recheck(s *Step) rechecked {
	held, now := s.After.Plan, s.Command.Recheck
	if now.Agent == nil || now.Agent.Observing || now.Agent.SpaceID != held.Agent.SpaceID {
		return rechecked{stale: AgentNotEntitled}
	}
	if now.Facts == nil {
		return rechecked{stale: FactsUnavailable}
	}
	proposal := &Proposal{Agent: *now.Agent, Facts: *now.Facts, Request: held.Request}
	if held.Facts.Incident == nil {
		proposal.Facts.Incident = nil // The reviewer saw its id as a mere claim.
	}
	plan, op, err := freeze(s.now, k.bundles[held.Agent.SpaceID], proposal)
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Reason == InvalidContext {
		return rechecked{stale: FactsUnavailable}
	}
	if err != nil {
		return rechecked{stale: CommandChanged}
	}

	s.Bundle = plan.Bundle
	r := rechecked{plan: plan, decision: k.judge(plan, op)}
	switch {
	case !held.sameCommand(plan), held.Origin != nil && k.checkOrigin(plan, held.Origin, s.Command.Since) != nil:
		r.stale = CommandChanged
	case !held.sameFacts(plan):
		r.stale = FactsChanged
	}
	return r
}

// holds reports whether the plan still holds, and ends the execution if not.
func (s *Step) holds(current rechecked) bool {
	e := s.After
	switch {
	case current.decision.Effect == Deny:
		e.Decision, e.Approval.State = current.decision, ApprovalInvalidated
		s.enter(Denied)
		return false
	case current.stale != "":
		s.invalidate(current.stale)
		return false
	default:
		e.Decision = current.decision
		return true
	}
}

func (s *Step) invalidate(why Staleness) {
	s.After.Approval.State, s.After.Stale = ApprovalInvalidated, why
	s.enter(StaleAuthorization)
}
