package sequencer

import (
	"time"

	"interlock/db"
	"interlock/server/fault"
	"interlock/server/kernel"
	"interlock/server/policy"
)

// afford refuses a step that the gateway has no means to carry out. Such a
// step is dropped unrecorded, so the same request can be sent again.
func (b *batch) afford(s *kernel.Step) error {
	plan := s.After.Plan
	holds := s.Before == nil && s.After.State == kernel.PendingApproval
	switch {
	case plan.Path == policy.PathExecute && (holds || s.Dispatches()):
		if err := b.sequencer.sendable(b.accounts[plan.Facts.Resource.Account.ID]); err != nil {
			return err
		}
	case s.Dispatches() && b.kernel.Ledger.OpenGrants(plan.Agent.ID) >= b.maxGrants:
		return fault.New(fault.TooManyGrants, "this agent already has %d unsettled grants; report their outcomes with evidence, since a bare word keeps one open at least until its act window ends", b.maxGrants)
	}
	switch {
	case holds:
		return b.affordHold(&plan.Agent)
	case plan.Path == policy.PathExecute && s.Dispatches():
		return b.affordSend(s)
	default:
		return nil
	}
}

// affordHold counts the agent's held requests once a batch. Any that the batch
// ends still count, which errs towards refusing.
func (b *batch) affordHold(agent *kernel.Agent) error {
	held, counted := b.held[agent.ID]
	if !counted {
		if held, b.failure = db.New(b.conn).ExecutionCountHeld(b.ctx, agent.ID); b.failure != nil {
			return b.failure
		}
		b.held[agent.ID] = held
	}
	if held >= int64(b.maxHeld) {
		refusal := fault.New(fault.Busy, "this agent already has %d requests waiting for approval; send this one again when some are decided", b.maxHeld)
		refusal.RetryAfter = 30 * time.Second
		return refusal
	}
	b.held[agent.ID]++
	return nil
}
