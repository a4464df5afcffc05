package gateway

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"interlock/db"
)

// tidy is the job that deletes rows which nothing will read again. One replica runs it.
type tidy struct{}

func (tidy) Kind() string { return "tidy" }

func (g *Gateway) tidy(ctx context.Context, _ *river.Job[tidy]) error {
	return db.New(g.DB).RecoveryPrune(ctx)
}

func (g *Gateway) jobs() (*river.Client[pgx.Tx], error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(g.tidy))
	return river.NewClient(riverpgxv5.New(g.DB), &river.Config{
		Logger:  slog.New(warningsOnly{slog.Default().Handler()}),
		Queues:  map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 4}},
		Workers: workers,
		PeriodicJobs: []*river.PeriodicJob{
			river.NewPeriodicJob(river.PeriodicInterval(10*time.Minute), func() (river.JobArgs, *river.InsertOpts) {
				return tidy{}, &river.InsertOpts{MaxAttempts: 1}
			}, &river.PeriodicJobOpts{RunOnStart: true}),
		},
	})
}

// warningsOnly keeps River's account of its own routine out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && ctx.Err() == nil && h.Handler.Enabled(ctx, level)
}
