package activity

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/identity"
	"interlock/server/kernel"
)

const maxCandidates = 5000

var restingStates = func() (names []string) {
	for _, state := range kernel.RestingStates {
		names = append(names, string(state))
	}
	return names
}()

// between turns a range of time into a range of numbers.
func (r Reader) between(ctx context.Context, tenant uuid.UUID, since, until *time.Time, params *db.ActivityPageParams) (err error) {
	if since != nil {
		params.FromNumber, err = r.Queries.ActivityNumberAt(ctx, tenant, *since)
	}
	if until != nil && err == nil {
		var end int64
		end, err = r.Queries.ActivityNumberAt(ctx, tenant, *until)
		params.Before = min(cmp.Or(params.Before, end), end)
	}
	return err
}

// search reads a page through whichever index suits its filters. Left to
// itself, PostgreSQL would walk back through every execution to find a rare one.
func (r Reader) search(ctx context.Context, by identity.Principal, params db.ActivityPageParams) (found []*kernel.Execution, _ error) {
	find, err := r.finder(ctx, by, &params)
	if err != nil {
		return nil, err
	}
	if find == nil {
		return r.fetch(ctx, by, params)
	}
	// The index may know only some of the filters, so its candidates can fall short of a page.
	for want, below := params.Size, cmp.Or(params.Before, math.MaxInt64); ; want = min(want*8, maxCandidates) {
		if params.Numbers, err = find(below, want); err != nil {
			return nil, fmt.Errorf("search executions: %w", err)
		}
		if len(params.Numbers) == 0 {
			return found, nil
		}
		page, err := r.fetch(ctx, by, params)
		found, below = append(found, page...), params.Numbers[len(params.Numbers)-1]
		if params.Size -= int32(len(page)); err != nil || params.Size == 0 || len(params.Numbers) < int(want) || below <= params.FromNumber {
			return found, err
		}
	}
}

// finder returns nil where the plain query already has a good index.
func (r Reader) finder(ctx context.Context, by identity.Principal, p *db.ActivityPageParams) (func(below int64, size int32) ([]int64, error), error) {
	spaces, err := r.spacesAsked(ctx, by, p.SpaceID)
	switch {
	case err != nil, p.ID != nil, p.ApprovalID != nil, p.Number != nil, p.NeedsAttention, p.WithApproval:
		return nil, err
	case p.Search != "":
		states := p.States
		if len(states) == 0 {
			states = restingStates
		}
		return func(below int64, size int32) ([]int64, error) {
			return r.Queries.ActivityFindByName(ctx, db.ActivityFindByNameParams{TenantID: by.TenantID, Search: p.Search, States: states, High: below, Size: size})
		}, nil
	case len(spaces) > 0 || p.AgentID != nil || p.Action != "" || len(p.States) > 0:
		return func(below int64, size int32) ([]int64, error) {
			return r.Queries.ActivityFindByFacets(ctx, db.ActivityFindByFacetsParams{
				TenantID: by.TenantID, Spaces: spaces, AgentID: p.AgentID, OnlyAction: p.Action, States: p.States, High: below, Size: size,
			})
		}, nil
	default:
		return nil, nil
	}
}

// spacesAsked narrows the spaces that someone sees to the one that they asked for. None means all.
func (r Reader) spacesAsked(ctx context.Context, by identity.Principal, asked *uuid.UUID) ([]uuid.UUID, error) {
	visible, err := r.VisibleSpaces(ctx, by)
	switch {
	case asked == nil:
		return visible, err
	case len(visible) == 0 || slices.Contains(visible, *asked):
		return []uuid.UUID{*asked}, err
	default:
		return []uuid.UUID{uuid.Nil}, err
	}
}
