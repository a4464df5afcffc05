package sequencer

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/kernel"
)

// Remedy admits a request that a person makes from an original. The same origin always gets the same execution.
func (s *Sequencer) Remedy(original *kernel.Plan, origin *kernel.Origin, r *kernel.Request) (Result, error) {
	// An agent's identities begin with its id, so none can be one of these.
	identity := digest(string(origin.ID[:]), "remedy", original.ExecutionID.String())
	a := &ask{request: r, identity: identity, fingerprint: identity, origin: origin, original: original}
	return s.do(original.TenantID, &job{ask: a, sheddable: true, run: a.run})
}

// asker returns the agent that a request is decided for, if whoever sent it still may.
func (b *batch) asker(a *ask) (*kernel.Agent, error) {
	if a.origin != nil {
		return b.remedier(a.origin, &a.original.Agent)
	}
	return b.caller(a.token, b.Now)
}

// remedier returns the agent that a remedy runs as, in the space of the one that is given.
func (b *batch) remedier(o *kernel.Origin, was *kernel.Agent) (*kernel.Agent, error) {
	agent := b.agents[was.ID]
	if o.Remedy == kernel.Undo {
		agent = kernel.UndoAgent(b.tenant, was.Space, was.SpaceID)
	}
	if agent == nil {
		return nil, fault.New(fault.InvalidState, "Its agent is disabled.")
	}
	if p := b.people[o.By.ID]; p == nil || !p.Admin && !Covers(p.ApproverSpaces, agent.SpaceID) {
		return nil, fault.New(fault.Forbidden, "%s may not resubmit or undo in the space %q.", o.By.Name, agent.Space)
	}
	return agent, nil
}

// mayRemedy checks a remedy's original as it is now, and returns what has been done to its target since.
func (b *batch) mayRemedy(a *ask) ([]kernel.Deed, error) {
	if a.origin == nil {
		return nil, nil
	}
	original, err := b.fetch(a.original.ExecutionID)
	if err == nil {
		err = a.origin.Remedy.Allows(original.Execution)
	}
	if err != nil {
		return nil, err
	}
	since := b.since(a.original.ExecutionID, a.original.Facts.Resource.TargetID)
	return since, b.failure
}

// since adds the batch's own charges to those that are stored.
func (b *batch) since(original, target uuid.UUID) []kernel.Deed {
	var found map[uuid.UUID][]kernel.Deed
	found, b.failure = Since(b.ctx, db.New(b.conn), []uuid.UUID{original}, []uuid.UUID{target})
	deeds := found[original]
	for _, c := range b.charges {
		if c.State == kernel.Confirmed && c.Target == target && c.Execution != original {
			deeds = append(deeds, b.executions[c.Execution].Plan.Deed())
		}
	}
	return deeds
}

// Since returns, by execution, what has been done to each one's target after it.
func Since(ctx context.Context, q *db.Queries, executions, targets []uuid.UUID) (map[uuid.UUID][]kernel.Deed, error) {
	rows, err := q.ChargeListSince(ctx, executions, targets)
	if err != nil {
		return nil, fmt.Errorf("read later charges: %w", err)
	}
	found := map[uuid.UUID][]kernel.Deed{}
	for _, r := range rows {
		found[r.Original] = append(found[r.Original], kernel.Deed{Execution: r.ExecutionID, Number: r.Number, Action: r.Action, Agent: r.AgentID, Resource: r.ResourceID})
	}
	return found, nil
}

// link tells an original of its sequel, in the commit that made it one.
func (b *batch) link(origin *kernel.Origin, sequel *kernel.Sequel) {
	original, err := b.fetch(origin.Original.Execution)
	if err == nil {
		_, err = b.step(original, kernel.Command{Kind: kernel.Link, Sequel: sequel}, audit.System)
	}
	b.failure = err
}

// fetch reads an execution that the batch may not have yet.
func (b *batch) fetch(id uuid.UUID) (*row, error) {
	if b.executions[id] == nil {
		p := db.NewPipeline(b.conn)
		if b.failure = send(b.ctx, p, b.readExecutions(p, []uuid.UUID{id}, nil)); b.failure != nil {
			return nil, b.failure
		}
	}
	return b.execution(id)
}
