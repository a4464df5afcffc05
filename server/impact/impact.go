// Package impact reads limits and the ledger for people: how full each limit
// is and has been, and the charges behind it. It changes no charge.
package impact

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/kernel"
	"interlock/server/sequencer"
)

// Reader reads through the sequencer, whose running totals are the ones that decide.
type Reader struct {
	Queries   *db.Queries
	Sequencer *sequencer.Sequencer
}

// Limits returns how full each of a tenant's active limits is.
func (r Reader) Limits(tenant uuid.UUID) (usage []kernel.Usage, err error) {
	err = r.Sequencer.Inspect(tenant, func(k *kernel.Kernel, now time.Time) { usage = k.Usage(now) })
	return usage, err
}

// Headroom returns the limits that each plan would count against.
func (r Reader) Headroom(_ context.Context, tenant uuid.UUID, plans []*kernel.Plan) (map[*kernel.Plan][]kernel.Headroom, error) {
	found := make(map[*kernel.Plan][]kernel.Headroom, len(plans))
	return found, r.Sequencer.Inspect(tenant, func(k *kernel.Kernel, now time.Time) {
		for _, plan := range plans {
			found[plan] = k.Headroom(now, plan)
		}
	})
}

// Sample notes the use of every limit that has any, for History.
func (r Reader) Sample(ctx context.Context) error {
	tenants, err := r.Queries.LimitSampleListTenants(ctx)
	if err != nil {
		return fmt.Errorf("list tenants: %w", err)
	}
	var spaces []uuid.UUID
	var limits []string
	var used []int32
	for _, tenant := range tenants {
		usage, _ := r.Limits(tenant) // A tenant that is too busy to answer misses one sample.
		for _, u := range usage {
			if len(u.Shares) > 0 {
				spaces, limits, used = append(spaces, u.Space), append(limits, u.Limit.ID), append(used, int32(u.Shares[0].Used))
			}
		}
	}
	if err := r.Queries.LimitSamplePutMany(ctx, spaces, limits, used); err != nil {
		return fmt.Errorf("store limit samples: %w", err)
	}
	return r.Queries.LimitSamplePrune(ctx)
}

// Series names the history of one limit over the last so many hours.
type Series struct {
	Space uuid.UUID
	Limit string
	Hours int
}

// Point is the highest use in one step of a history.
type Point struct {
	At   time.Time
	Used int
}

// History returns each series in up to about 180 even steps, oldest first.
func (r Reader) History(ctx context.Context, tenant uuid.UUID, series []Series) (map[Series][]Point, error) {
	samples := map[int]map[Series]map[int64]int{} // by hours, so that like series share a query
	found := make(map[Series][]Point, len(series))
	for _, s := range series {
		step := time.Duration((s.Hours+2)/3) * time.Minute
		since := time.Unix(0, 0).Add(time.Since(time.Unix(0, 0).Add(time.Duration(s.Hours) * time.Hour)).Truncate(step))
		if samples[s.Hours] == nil {
			rows, err := r.Queries.LimitSampleHistory(ctx, int32(step.Minutes()), tenant, since)
			if err != nil {
				return nil, fmt.Errorf("read limit samples: %w", err)
			}
			samples[s.Hours] = bySeries(rows, s.Hours)
		}
		for at := since; at.Before(time.Now()); at = at.Add(step) {
			found[s] = append(found[s], Point{At: at, Used: samples[s.Hours][s][at.Unix()]})
		}
	}
	return found, nil
}

func bySeries(rows []db.LimitSampleHistoryRow, hours int) map[Series]map[int64]int {
	used := map[Series]map[int64]int{}
	for _, row := range rows {
		s := Series{Space: row.SpaceID, Limit: row.LimitID, Hours: hours}
		if used[s] == nil {
			used[s] = map[int64]int{}
		}
		used[s][row.At.Unix()] = int(row.Used)
	}
	return used
}
