package execute

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"interlock/server/audit"
	"interlock/server/kernel"
	"interlock/server/wire"
)

const (
	lookupsAtOnce = 64 // for each account
	lookupTimeout = 10 * time.Second
)

// Recover asks providers about the sends whose outcome is unknown, and settles
// on evidence. It never sends, and waits for no answer, so that a provider which
// hangs holds up no other account. Any replica may call it at any time.
func (g *Gateway) Recover(ctx context.Context) error {
	due, err := g.queries.RecoveryListDueAccounts(ctx)
	if err != nil {
		return fmt.Errorf("list unknown outcomes: %w", err)
	}
	for _, d := range due {
		if _, underWay := g.recovering.LoadOrStore(d.AccountID, nil); underWay || g.closing.Err() != nil {
			continue
		}
		g.settling.Go(func() {
			defer g.recovering.Delete(d.AccountID)
			if err := g.recoverAccount(g.closing, d.TenantID, d.AccountID); err != nil && g.closing.Err() == nil {
				slog.WarnContext(ctx, "unknown outcomes could not be looked up", "tenant", d.TenantID, "cause", err)
			}
		})
	}
	return nil
}

func (g *Gateway) recoverAccount(ctx context.Context, tenant, account uuid.UUID) error {
	for {
		due, err := g.queries.RecoveryTakeDue(ctx, tenant, account, lookupsAtOnce)
		if err != nil {
			return err
		}
		var group errgroup.Group
		for _, id := range due {
			group.Go(func() error { return g.recoverOne(ctx, tenant, id) })
		}
		if err := group.Wait(); err != nil || len(due) < lookupsAtOnce {
			return err
		}
	}
}

func (g *Gateway) recoverOne(ctx context.Context, tenant, id uuid.UUID) error {
	r, err := g.Read(ctx, tenant, id)
	if err != nil {
		return err
	}
	result, err := g.ask(ctx, r.Execution, true)
	if err != nil {
		result.Cause = err.Error()
	}
	finding, proved := result.proof(kernel.Gateway)
	if !proved {
		return g.queries.RecoveryNoteCause(ctx, wire.Storable(result.Cause), id)
	}
	_, err = g.sequencer.Settle(r.Execution, finding, audit.System)
	return err
}

// ask looks a command up at its provider. Finding nothing is not proof, so it
// may then have the provider promise that the command will never run.
func (g *Gateway) ask(ctx context.Context, e *kernel.Execution, cancelIfMissing bool) (Result, error) {
	connector, err := g.connectorOf(ctx, e.Plan)
	if err != nil {
		return Result{}, err
	}
	command, err := e.Command()
	if err != nil {
		return Result{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	result := connector.Lookup(ctx, command)
	if canceller, ok := connector.(Canceller); ok && result.Record == nil && cancelIfMissing {
		result = canceller.Cancel(ctx, command)
	}
	return result, nil
}
