package activity

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/identity"
	"interlock/server/kernel"
	"interlock/server/names"
	"interlock/server/policy"
	"interlock/server/wire"
)

const maxSearch = 254

// Filter says which executions to list. A zero field matches all.
type Filter struct {
	Space, Agent   string // by name or id
	Action         string
	States         []kernel.State
	NeedsAttention bool
	Since, Until   *time.Time
	Search         string // a target's name or first label, a reference, an id or an EB-n
}

// ApprovalFilter says which approvals to list. A zero field matches all.
type ApprovalFilter struct {
	Space string // by name or id
	State kernel.ApprovalState
}

// Executions lists executions, newest first, from just below the number before
// or, if that is zero, from the newest.
func (r Reader) Executions(ctx context.Context, by identity.Principal, f Filter, before int64, size int32) (_ []*kernel.Execution, err error) {
	if err := cmp.Or(wire.Line("search", f.Search, maxSearch), wire.Line("action", f.Action, maxSearch)); err != nil {
		return nil, err
	}
	search := strings.TrimSpace(f.Search)
	params, identified := identify(search)
	if !identified {
		params.Search = search
	}
	params.Before, params.Size = before, size
	params.Action, params.NeedsAttention = f.Action, f.NeedsAttention
	if err := r.between(ctx, by.TenantID, f.Since, f.Until, &params); err != nil {
		return nil, err
	}
	for _, state := range f.States {
		params.States = append(params.States, upper(state))
	}
	if params.SpaceID, err = r.spaceID(ctx, by, f.Space); err != nil {
		return nil, err
	}
	if params.AgentID, err = r.agentID(ctx, by, f.Agent); err != nil {
		return nil, err
	}
	return r.list(ctx, by, params)
}

// Approvals is Executions for those that were held for approval.
func (r Reader) Approvals(ctx context.Context, by identity.Principal, f ApprovalFilter, before int64, size int32) (_ []*kernel.Execution, err error) {
	params := db.ActivityPageParams{Before: before, Size: size, WithApproval: true, ApprovalState: upper(f.State)}
	if params.SpaceID, err = r.spaceID(ctx, by, f.Space); err != nil {
		return nil, err
	}
	return r.list(ctx, by, params)
}

// upper lets a state be given in any case, as the GraphQL parser does in variables.
func upper[State ~string](state State) string { return strings.ToUpper(string(state)) }

func (r Reader) spaceID(ctx context.Context, by identity.Principal, ref string) (id *uuid.UUID, err error) {
	if ref != "" {
		var space db.Space
		space, err = names.Space(ctx, r.Queries, by.TenantID, ref)
		id = &space.ID
	}
	return id, err
}

func (r Reader) agentID(ctx context.Context, by identity.Principal, ref string) (id *uuid.UUID, err error) {
	if ref == policy.UndoAgent || ref == by.TenantID.String() {
		return &by.TenantID, nil
	}
	if ref != "" {
		var agent db.Agent
		agent, err = names.Agent(ctx, r.Queries, by.TenantID, ref)
		id = &agent.ID
	}
	return id, err
}
