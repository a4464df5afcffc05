// Package execute is the main flow, written once for every front end: admit or
// approve, send, settle, wait. It owns the Connector interface and is the only
// caller of providers. It decides nothing and writes no execution itself.
package execute

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/keyring"
	"interlock/server/sequencer"
)

// Gateway carries requests from their callers to the sequencer and the providers.
type Gateway struct {
	sequencer  *sequencer.Sequencer
	queries    *db.Queries
	connectors *Connectors
	ring       *keyring.Ring
	publicURL  string

	closing      context.Context // It ends every wait at shutdown.
	beginClosing context.CancelFunc
	settling     sync.WaitGroup
	recovering   sync.Map // the ids of the accounts whose providers are being asked
}

// New returns a gateway that reads through queries and links to publicURL.
func New(seq *sequencer.Sequencer, queries *db.Queries, connectors *Connectors, ring *keyring.Ring, publicURL string) *Gateway {
	g := &Gateway{sequencer: seq, queries: queries, connectors: connectors, ring: ring, publicURL: strings.TrimRight(publicURL, "/")}
	g.closing, g.beginClosing = context.WithCancel(context.Background())
	return g
}

// StopWaiting answers every caller who waits for a change. Sends go on.
func (g *Gateway) StopWaiting() { g.beginClosing() }

// Drain waits until every provider's answer in hand has been committed.
func (g *Gateway) Drain(ctx context.Context) error {
	done := make(chan struct{})
	go func() { g.settling.Wait(); close(done) }()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return errors.New("some outcomes could not be recorded; recovery will ask their providers")
	}
}

// Read returns a tenant's execution as it stands, with any passed deadline applied.
func (g *Gateway) Read(ctx context.Context, tenant, id uuid.UUID) (sequencer.Result, error) {
	row, err := g.queries.ExecutionLoad(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) || err == nil && row.TenantID != tenant {
		return sequencer.Result{}, sequencer.ErrNoExecution
	}
	if err != nil {
		return sequencer.Result{}, fmt.Errorf("read execution %s: %w", id, err)
	}
	e, err := sequencer.DecodeExecution(row.Admission, row.Status)
	if err != nil {
		return sequencer.Result{}, err
	}
	if e.Overdue(row.Now) {
		return g.sequencer.Expire(tenant, id)
	}
	return sequencer.Result{Execution: e, Seq: row.LastSeq, Now: row.Now}, nil
}

// readOwn is Read for an agent, which sees only its own executions.
func (g *Gateway) readOwn(ctx context.Context, caller sequencer.Caller, id uuid.UUID) (sequencer.Result, error) {
	r, err := g.Read(ctx, caller.Tenant, id)
	if err == nil && r.Plan.Agent.ID != caller.Agent {
		return sequencer.Result{}, sequencer.ErrNoExecution
	}
	return r, err
}
