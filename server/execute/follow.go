package execute

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"interlock/db"
	"interlock/server/kernel"
	"interlock/server/sequencer"
	"interlock/server/wire"
)

const (
	followTimeout = 30 * time.Second
	// followFor ends the asking. A person was told long before.
	followFor = 7 * 24 * time.Hour
)

// FollowEffects asks vendors how far they have got with the commands that they
// took, an account at a time. It waits for no answer, so that a vendor which hangs
// holds up no other account. Any replica may call it at any time.
func (g *Gateway) FollowEffects(ctx context.Context) error {
	due, err := g.queries.EffectTakeDueAccounts(ctx)
	if err != nil {
		return fmt.Errorf("list pending effects: %w", err)
	}
	for i := 0; i < len(due) && g.closing.Err() == nil; i++ {
		account := &due[i]
		g.settling.Go(func() {
			if err := g.followAccount(g.closing, account); err != nil && g.closing.Err() == nil {
				slog.WarnContext(ctx, "effects could not be followed", "tenant", account.TenantID, "cause", err)
			}
		})
	}
	return nil
}

func (g *Gateway) followAccount(ctx context.Context, account *db.Account) error {
	rows, err := g.queries.EffectListPending(ctx, account.ID)
	if err != nil {
		return fmt.Errorf("read the pending effects of %q: %w", account.Name, err)
	}
	pending := make([]*kernel.Execution, len(rows))
	for i, row := range rows {
		if pending[i], err = sequencer.DecodeExecution(row.Admission, row.Status); err != nil {
			return err
		}
	}
	// An effect that cannot be asked about must still become overdue.
	answers, askErr := g.askProgress(ctx, account, pending)
	for i, e := range pending {
		latest := Answer{Effect: kernel.Pending}
		if i < len(answers) && answers[i].Effect != "" {
			latest = answers[i]
		}
		if err := g.noteProgress(ctx, e, latest, rows[i].Now.Sub(e.Dispatch.At)); err != nil {
			return err
		}
	}
	if askErr != nil {
		return fmt.Errorf("follow the effects of %q: %w", account.Name, askErr)
	}
	return nil
}

func (g *Gateway) askProgress(ctx context.Context, account *db.Account, pending []*kernel.Execution) ([]Answer, error) {
	connector, err := g.connectors.Open(account)
	follower, ok := connector.(Follower)
	if !ok || len(pending) == 0 {
		return nil, err
	}
	queued := make([]Queued, len(pending))
	for i, e := range pending {
		command, commandErr := e.Command()
		queued[i], err = Queued{Command: command, At: e.Dispatch.At, Ticket: e.Dispatch.Ticket, Already: e.Dispatch.Already}, errors.Join(err, commandErr)
	}
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, followTimeout)
	defer cancel()
	return follower.Follow(ctx, queued)
}

func (g *Gateway) noteProgress(ctx context.Context, e *kernel.Execution, latest Answer, age time.Duration) error {
	if latest.Effect != kernel.Pending || age >= kernel.Patience && !e.Dispatch.Overdue {
		r, err := g.sequencer.Follow(e, latest.Effect, wire.Storable(latest.Detail))
		if err != nil {
			return err
		}
		e = r.Execution
	}
	if e.Effect() == kernel.Pending && age < followFor {
		return nil
	}
	return g.queries.EffectDelete(ctx, e.Plan.ExecutionID)
}
