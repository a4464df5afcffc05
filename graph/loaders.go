package graph

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/vikstrous/dataloadgen"

	"interlock/db"
	"interlock/server/activity"
	"interlock/server/impact"
	"interlock/server/kernel"
	"interlock/server/policy"
)

// loaders gather the lookups of one answer, so that a page costs the same few
// statements however long it is.
type loaders struct {
	spaces          *dataloadgen.Loader[uuid.UUID, db.Space]
	names           *dataloadgen.Loader[uuid.UUID, db.NameGetManyRow] // of agents, sources, people and spaces
	histories       *dataloadgen.Loader[impact.Series, []impact.Point]
	headroom        *dataloadgen.Loader[*kernel.Plan, []kernel.Headroom]
	recoveries      *dataloadgen.Loader[uuid.UUID, db.Recovery]
	inventories     *dataloadgen.Loader[uuid.UUID, db.ResourceCountByAccountRow]
	classifications *dataloadgen.Loader[uuid.UUID, db.ClassificationGetManyRow]
	decidedBy       *dataloadgen.Loader[string, *policy.Bundle] // by hash
	timelines       *dataloadgen.Loader[uuid.UUID, []activity.Step]
	progress        *dataloadgen.Loader[uuid.UUID, db.RemedyCountManyRow]
	surged          *dataloadgen.Loader[*db.Surge, *kernel.Usage]
}

type loadersKey struct{}

func (r *Resolver) withLoaders(ctx context.Context) context.Context {
	q := r.read()
	return context.WithValue(ctx, loadersKey{}, &loaders{
		spaces:          byID(q.SpaceGetMany, func(s db.Space) uuid.UUID { return s.ID }),
		names:           byID(q.NameGetMany, func(n db.NameGetManyRow) uuid.UUID { return n.ID }),
		histories:       newLoader(r.impact().History),
		headroom:        newLoader(r.impact().Headroom),
		recoveries:      byID(q.RecoveryGetMany, func(r db.Recovery) uuid.UUID { return r.ExecutionID }),
		inventories:     byID(q.ResourceCountByAccount, func(c db.ResourceCountByAccountRow) uuid.UUID { return c.ID }),
		classifications: byID(q.ClassificationGetMany, func(c db.ClassificationGetManyRow) uuid.UUID { return c.ID }),
		decidedBy:       newLoader(r.activity().Bundles),
		timelines:       newLoader(r.activity().Timelines),
		progress:        byID(q.RemedyCountMany, func(c db.RemedyCountManyRow) uuid.UUID { return c.ID }),
		surged:          newLoader(r.surgedLimits),
	})
}

func load(ctx context.Context) *loaders { return ctx.Value(loadersKey{}).(*loaders) }

// newLoader returns a loader that fetches within the caller's tenant.
func newLoader[Key comparable, Value any](fetch func(context.Context, uuid.UUID, []Key) (map[Key]Value, error)) *dataloadgen.Loader[Key, Value] {
	return dataloadgen.NewMappedLoader(func(ctx context.Context, keys []Key) (map[Key]Value, error) {
		return fetch(ctx, caller(ctx).TenantID, keys)
	}, dataloadgen.WithWait(2*time.Millisecond))
}

// byID returns a loader over a query that takes a tenant and ids.
func byID[Row any](query func(context.Context, uuid.UUID, []uuid.UUID) ([]Row, error), id func(Row) uuid.UUID) *dataloadgen.Loader[uuid.UUID, Row] {
	return newLoader(func(ctx context.Context, tenant uuid.UUID, ids []uuid.UUID) (map[uuid.UUID]Row, error) {
		rows, err := query(ctx, tenant, ids)
		found := make(map[uuid.UUID]Row, len(rows))
		for _, row := range rows {
			found[id(row)] = row
		}
		return found, err
	})
}
