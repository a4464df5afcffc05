package identity

import (
	"cmp"
	"context"
	"strings"
	"time"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/names"
	"interlock/server/policy"
	"interlock/server/sequencer"
)

// NewAgent describes an agent to add.
type NewAgent struct {
	Name      string
	Space     string // by name or id; empty means the default space
	Groups    []string
	Paths     []policy.Path // nil means execute alone
	Observing bool
}

// AgentChange holds what to change. A nil field stays as it is.
type AgentChange struct {
	Space     *string
	Groups    []string
	Paths     []policy.Path
	Disabled  *bool // none of a disabled agent's tokens works
	Observing *bool // an observing agent's requests are decided, and nothing more
}

// CreateAgent adds an agent, which has no token yet.
func CreateAgent(ctx context.Context, d sequencer.Database, by Principal, in NewAgent) (agent db.Agent, err error) {
	if err := names.Check("name", in.Name); err != nil {
		return agent, err
	}
	if strings.EqualFold(in.Name, policy.UndoAgent) {
		return agent, fault.Invalid("name", "%q is the built-in agent that undoes executions; choose another", policy.UndoAgent)
	}
	err = sequencer.Change(ctx, d, by.TenantID, func(q *db.Queries, now time.Time) (audit.Entry, error) {
		blank := db.Agent{TenantID: by.TenantID, Groups: []string{}, Paths: []string{string(policy.PathExecute)}}
		a, err := AgentChange{Space: &in.Space, Groups: in.Groups, Paths: in.Paths, Observing: &in.Observing}.apply(ctx, q, blank, now)
		if err != nil {
			return audit.Entry{}, err
		}
		agent, err = q.AgentCreate(ctx, db.AgentCreateParams{
			ID: names.NewID(), TenantID: by.TenantID, SpaceID: a.SpaceID, Name: in.Name, Groups: a.Groups, Paths: a.Paths, ObservingSince: a.ObservingSince,
		})
		return by.Did(AgentCreated, describeAgent(agent)), names.Taken(err, "name", "agent", in.Name)
	})
	return agent, err
}

// UpdateAgent moves, regroups, disables or enables an agent.
func UpdateAgent(ctx context.Context, d sequencer.Database, by Principal, ref string, change AgentChange) (agent db.Agent, err error) {
	err = sequencer.Change(ctx, d, by.TenantID, func(q *db.Queries, now time.Time) (audit.Entry, error) {
		before, err := names.Agent(ctx, q, by.TenantID, ref)
		if err != nil {
			return audit.Entry{}, err
		}
		a, err := change.apply(ctx, q, before, now)
		if err != nil {
			return audit.Entry{}, err
		}
		agent, err = q.AgentUpdate(ctx, db.AgentUpdateParams{
			TenantID: a.TenantID, ID: a.ID, SpaceID: a.SpaceID, Groups: a.Groups, Paths: a.Paths, DisabledAt: a.DisabledAt, ObservingSince: a.ObservingSince,
		})
		return by.Did(AgentUpdated, Revision[agentEvent]{describeAgent(before), describeAgent(agent)}), err
	})
	return agent, err
}

func (c AgentChange) apply(ctx context.Context, q *db.Queries, a db.Agent, now time.Time) (_ db.Agent, err error) {
	if c.Space != nil {
		space, err := names.Space(ctx, q, a.TenantID, *c.Space)
		if err != nil {
			return a, err
		}
		a.SpaceID = space.ID
	}
	if c.Groups != nil {
		if a.Groups, err = names.Set("groups", c.Groups); err != nil {
			return a, err
		}
	}
	if c.Paths != nil {
		if a.Paths, err = choose("paths", c.Paths, policy.PathExecute, policy.PathGate); err != nil {
			return a, err
		}
	}
	a.DisabledAt, a.ObservingSince = switched(a.DisabledAt, c.Disabled, now), switched(a.ObservingSince, c.Observing, now)
	return a, nil
}

// switched returns since when a setting is on, after it is turned on, turned off or left alone.
func switched(since *time.Time, on *bool, now time.Time) *time.Time {
	switch {
	case on == nil:
		return since
	case *on:
		return cmp.Or(since, &now)
	default:
		return nil
	}
}
