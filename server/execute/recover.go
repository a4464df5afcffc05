package execute

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"interlock/server/audit"
	"interlock/server/kernel"
	"interlock/server/wire"
)

const (
	lookupsAtOnce = 64
	lookupTimeout = 10 * time.Second
)

// Recover asks providers about the sends whose outcome is unknown, and settles
// on evidence. It never sends. Any replica may call it at any time.
func (g *Gateway) Recover(ctx context.Context) error {
	for {
		due, err := g.queries.RecoveryTakeDue(ctx, lookupsAtOnce)
		if err != nil {
			return fmt.Errorf("list unknown outcomes: %w", err)
		}
		var group errgroup.Group
		for _, e := range due {
			group.Go(func() error { return g.recoverOne(ctx, e.TenantID, e.ExecutionID) })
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
