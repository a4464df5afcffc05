package sequencer

import (
	"errors"
	"slices"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/kernel"
)

// recheck returns a command with what is true now of a held plan, and of those who vote on it.
func (b *batch) recheck(kind kernel.CommandKind, r *row, voters ...uuid.UUID) kernel.Command {
	plan, now := r.Plan, &kernel.Recheck{}
	command := kernel.Command{Kind: kind, Recheck: now, Timing: b.timing}
	if r.State != kernel.PendingApproval {
		return command
	}
	for _, vote := range r.Approval.Votes {
		if !slices.Contains(voters, vote.Person) {
			voters = append(voters, vote.Person)
		}
	}
	for _, person := range voters {
		if approver, ok := b.approver(person, plan.Agent.SpaceID); ok {
			now.Approvers = append(now.Approvers, approver)
		}
	}
	if now.Agent = b.tokens[plan.Agent.TokenID].agent; plan.Origin != nil {
		now.Agent, _ = b.remedier(plan.Origin, &plan.Agent) // The kernel needs no reason.
	}
	if now.Agent == nil {
		return command
	}

	l := lookupOf(kernel.Target{Kind: kernel.ByCanonical, Value: plan.Facts.Resource.ID.String()}, plan.Request.Claims.IncidentID)
	b.wantSignals(l, now.Agent, plan.Request.Operation)
	p := db.NewPipeline(b.conn)
	b.failure = errors.Join(send(b.ctx, p, readResources(b.ctx, p, b.tenant, []*lookup{l})), b.readSignals([]*lookup{l}))
	if found := b.facts(l, now.Agent); len(found) == 1 {
		now.Facts = &found[0]
	}
	if plan.Origin != nil && b.failure == nil {
		command.Since = b.since(plan.Origin.Original.Execution, plan.Facts.Resource.TargetID)
	}
	return command
}
