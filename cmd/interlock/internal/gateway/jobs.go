package gateway

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"interlock/db"
	"interlock/server/connections"
	"interlock/server/facts"
	"interlock/server/impact"
)

// tidy is the job that deletes rows which nothing will read again. One replica runs it.
type tidy struct{}

func (tidy) Kind() string { return "tidy" }

const tidyEvery = 10 * time.Minute

type tidier struct {
	river.WorkerDefaults[tidy]
	q *db.Queries
}

// Timeout lets one run last until the next, since a large fleet leaves many signals.
func (*tidier) Timeout(*river.Job[tidy]) time.Duration { return tidyEvery }

func (t *tidier) Work(ctx context.Context, _ *river.Job[tidy]) error {
	return errors.Join(t.q.RecoveryPrune(ctx), t.q.SendPrune(ctx), t.q.DeliveryPrune(ctx), facts.PruneSignals(ctx, t.q))
}

// sampleLimits is the job that notes how full each limit is.
type sampleLimits struct{}

func (sampleLimits) Kind() string { return "sample_limits" }

func (g *Gateway) sampleLimits(ctx context.Context, _ *river.Job[sampleLimits]) error {
	return impact.Reader{Queries: db.New(g.DB), Sequencer: g.sequencer}.Sample(ctx)
}

// syncQueue keeps a slow vendor from holding up the other jobs.
const syncQueue = "sync"

type syncer struct {
	river.WorkerDefaults[connections.Attempt]
	vendors connections.Service
}

func (*syncer) Timeout(*river.Job[connections.Attempt]) time.Duration { return connections.SyncTimeout }

func (s *syncer) Work(ctx context.Context, job *river.Job[connections.Attempt]) error {
	return s.vendors.Sync(ctx, job.Args)
}

func (g *Gateway) startSyncs(ctx context.Context, jobs *river.Client[pgx.Tx]) error {
	return g.vendors.StartDue(ctx, func(tx pgx.Tx, attempt connections.Attempt) error {
		_, err := jobs.InsertTx(ctx, tx, attempt, &river.InsertOpts{Queue: syncQueue, MaxAttempts: 1})
		return err
	})
}

// every repeats a job. A run that fails is not tried again, since the next will come.
func every(interval time.Duration, job river.JobArgs) *river.PeriodicJob {
	return river.NewPeriodicJob(river.PeriodicInterval(interval), func() (river.JobArgs, *river.InsertOpts) {
		return job, &river.InsertOpts{MaxAttempts: 1}
	}, &river.PeriodicJobOpts{RunOnStart: true})
}

func (g *Gateway) jobs() (*river.Client[pgx.Tx], error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, &tidier{q: db.New(g.DB)})
	river.AddWorker(workers, river.WorkFunc(g.sampleLimits))
	river.AddWorker(workers, &syncer{vendors: g.vendors})
	river.AddWorker(workers, river.WorkFunc(g.sendNotices))
	return river.NewClient(riverpgxv5.New(g.DB), &river.Config{
		Logger:       slog.New(warningsOnly{slog.Default().Handler()}),
		Queues:       map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 4}, syncQueue: {MaxWorkers: 4}, noticeQueue: {MaxWorkers: noticeWorkers}},
		Workers:      workers,
		PeriodicJobs: []*river.PeriodicJob{every(tidyEvery, tidy{}), every(30*time.Second, sampleLimits{})},
	})
}

// warningsOnly keeps River's account of its own routine out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && ctx.Err() == nil && h.Handler.Enabled(ctx, level)
}
