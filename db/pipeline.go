package db

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Pipeline puts different queries into one round trip. Call its batch queries
// to queue them, then Send, then read each one's results in the same order.
type Pipeline struct {
	*Queries
	gatherer
}

// NewPipeline returns an empty pipeline over one connection or transaction.
func NewPipeline(conn DBTX) *Pipeline {
	p := &Pipeline{gatherer: gatherer{DBTX: conn}}
	p.Queries = New(&p.gatherer)
	return p
}

// Begin queues the start of a transaction, and must come first.
func (p *Pipeline) Begin() {
	p.queued.Queue("BEGIN")
	p.begins = true
}

// Commit queues the end of the transaction, and must come last.
func (p *Pipeline) Commit() { p.queued.Queue("COMMIT") }

// Send sends everything queued and calls read, if given, to take the results.
// It returns the first error of any statement, whether or not read saw it.
func (p *Pipeline) Send(ctx context.Context, read func()) error {
	p.results.BatchResults = p.DBTX.SendBatch(ctx, &p.queued)
	if p.begins {
		_, _ = p.results.Exec() // Close reports the same error.
	}
	if read != nil {
		read()
	}
	return p.results.Close()
}

// gatherer stands in for a connection, and keeps the batches that sqlc sends it.
type gatherer struct {
	DBTX
	queued  pgx.Batch
	begins  bool
	results sent
}

func (g *gatherer) SendBatch(_ context.Context, b *pgx.Batch) pgx.BatchResults {
	g.queued.QueuedQueries = append(g.queued.QueuedQueries, b.QueuedQueries...)
	return sharedResults{&g.results}
}

// sharedResults reads from the one batch that was really sent, and leaves it open.
type sharedResults struct{ *sent }

type sent struct{ pgx.BatchResults }

func (sharedResults) Close() error { return nil }
