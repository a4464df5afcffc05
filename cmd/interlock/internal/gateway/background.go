package gateway

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"interlock/db"
	"interlock/server/activity"
	"interlock/server/metrics"
	"interlock/server/remedies"
	"interlock/server/surges"
)

// sweep is idempotent work that every replica repeats.
type sweep struct {
	name  string
	every time.Duration
	run   func(context.Context) error
}

func (g *Gateway) sweeps(jobs *river.Client[pgx.Tx]) []sweep {
	return []sweep{
		{"expiry", 250 * time.Millisecond, g.sequencer.ExpireDue},
		{"recovery", 500 * time.Millisecond, g.execute.Recover},
		{"queued sends", 500 * time.Millisecond, g.execute.SendQueued},
		{"remedies", 250 * time.Millisecond, remedies.Desk{DB: g.DB, Activity: activity.Reader{Queries: db.New(g.DB), Gateway: g.execute}}.Work},
		{"surges", time.Second, func(ctx context.Context) error { return surges.RecordLapses(ctx, g.DB) }},
		{"effects", time.Second, g.execute.FollowEffects},
		{"syncs", time.Second, func(ctx context.Context) error { return g.startSyncs(ctx, jobs) }},
		{"notices", 500 * time.Millisecond, func(ctx context.Context) error { return g.followLogs(ctx, jobs) }},
		{"checkpoints", time.Second, g.log.Sweep},
		{"tallies", time.Second, func(ctx context.Context) error { return activity.Tally(ctx, g.DB) }},
	}
}

// startBackground starts the sweeps and the job queue, and returns the function that stops them.
func (g *Gateway) startBackground(ctx context.Context) (stop func(), err error) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	jobs, err := g.jobs()
	if err == nil {
		err = jobs.Start(ctx)
	}
	if err != nil {
		cancel()
		return nil, fmt.Errorf("start the job queue: %w", err)
	}
	var running sync.WaitGroup
	sweeps := g.sweeps(jobs)
	if g.certificate != nil {
		sweeps = append(sweeps, sweep{"certificate", 2 * time.Second, g.certificate.reload})
	}
	for _, s := range sweeps {
		running.Go(func() { s.repeat(ctx, g.metrics) })
	}
	return func() {
		cancel()
		running.Wait()
		<-jobs.Stopped()
	}, nil
}

// repeat logs when the sweep starts to fail and when it recovers, and not each time between.
func (s sweep) repeat(ctx context.Context, m *metrics.Metrics) {
	ticks, failing := time.Tick(s.every), false
	for {
		err := s.run(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && !failing:
			slog.ErrorContext(ctx, "a sweep is failing", "sweep", s.name, "error", err)
		case err == nil && failing:
			slog.InfoContext(ctx, "a sweep works again", "sweep", s.name)
		}
		failing = err != nil
		m.Swept(s.name, err)
		select {
		case <-ticks:
		case <-ctx.Done():
		}
	}
}
