package gateway

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"interlock/integrations/notifiers"
	"interlock/server/notices"
)

// A channel occupies at most one of these workers, so slow ones hold up no other, and no other job.
const (
	noticeQueue   = "notices"
	noticeWorkers = 500
)

func (g *Gateway) notices() notices.Service {
	return notices.Service{DB: g.DB, Ring: g.Ring, Kinds: notifiers.Kinds, PublicURL: g.PublicURL}
}

// followLogs leaves retries to the follower, which replaces a killed job far sooner than River would.
func (g *Gateway) followLogs(ctx context.Context, jobs *river.Client[pgx.Tx]) error {
	return g.notices().Follow(ctx, func(ctx context.Context, tx pgx.Tx, turn notices.Turn) error {
		_, err := jobs.InsertTx(ctx, tx, turn, &river.InsertOpts{Queue: noticeQueue, MaxAttempts: 1})
		return err
	})
}

func (g *Gateway) sendNotices(ctx context.Context, job *river.Job[notices.Turn]) error {
	return g.notices().Send(ctx, job.Args)
}
