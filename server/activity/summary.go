package activity

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/sequencer"
	"interlock/server/wire"
)

const (
	maxBuckets     = 1500
	maxSummaryRows = 10_000
	talliedAtOnce  = 20_000
)

var buckets = map[string]time.Duration{"MINUTE": time.Minute, "HOUR": time.Hour, "DAY": 24 * time.Hour}

// Summary counts executions by the dimensions in by: TIME, AGENT, ACTION, STATE,
// RULE and WOULD. The filter's range is widened to whole buckets, in UTC.
func (r Reader) Summary(ctx context.Context, by identity.Principal, f Filter, dimensions []string, bucket string) (_ []db.TallySummaryRow, err error) {
	width := buckets[bucket]
	until := cmp.Or(f.Until, new(time.Now())).Add(width - 1).Truncate(width)
	since := cmp.Or(f.Since, new(until.Add(-24*width))).Truncate(width)
	switch {
	case f.Search != "" || f.NeedsAttention:
		return nil, fault.Invalid("filter", "a summary takes no search and no needsAttention")
	case until.Sub(since)/width > maxBuckets:
		return nil, fault.Invalid("bucket", "that range has over %d of them; take a longer bucket or a shorter range", maxBuckets)
	}
	space, spaceErr := r.spaceID(ctx, by, f.Space)
	agent, agentErr := r.agentID(ctx, by, f.Agent)
	if err := cmp.Or(spaceErr, agentErr, wire.Line("action", f.Action, maxSearch)); err != nil {
		return nil, err
	}
	params := db.TallySummaryParams{
		TenantID: by.TenantID, By: dimensions, Grain: strings.ToLower(bucket), Since: since, Until: until,
		AgentID: agent, OnlyAction: f.Action, Most: maxSummaryRows + 1,
	}
	for _, state := range f.States {
		params.States = append(params.States, upper(state))
	}
	if params.Spaces, err = r.spacesAsked(ctx, by, space); err != nil {
		return nil, err
	}
	rows, err := r.Queries.TallySummary(ctx, params)
	if len(rows) > maxSummaryRows {
		return nil, fault.New(fault.TooLarge, "the summary has over %d rows; group by less, or narrow the filter", maxSummaryRows)
	}
	return rows, err
}

// Tally counts and indexes every tenant's newly final executions, so that a summary
// or a search reads few rows. Any replica may call it at any time.
func Tally(ctx context.Context, d sequencer.Database) error {
	behind, err := db.New(d).TallyListBehind(ctx)
	for i := 0; err == nil && i < len(behind); i++ {
		for caughtUp := false; err == nil && !caughtUp; {
			err = pgx.BeginFunc(ctx, d, func(tx pgx.Tx) (err error) {
				if err = db.New(tx).TallyLock(ctx, behind[i]); err == nil {
					caughtUp, err = db.New(tx).TallyAdvance(ctx, behind[i], talliedAtOnce)
				}
				return err
			})
		}
	}
	if err != nil {
		return fmt.Errorf("count executions: %w", err)
	}
	return nil
}
