package sequencer

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/audit"
)

// Database is a pool, or a transaction that a change should be part of.
type Database interface {
	db.DBTX
	Begin(ctx context.Context) (pgx.Tx, error)
}

// Change makes an audited change to a tenant's configuration. It runs alone
// under the tenant's lock, commits with its event, and binds every replica's
// next decision. Admission waits meanwhile, so do slow work beforehand. If
// change returns an entry with no kind, nothing is recorded.
func Change(ctx context.Context, d Database, tenant uuid.UUID, change func(q *db.Queries, now time.Time) (audit.Entry, error)) error {
	return locked(ctx, d, tenant, func(tx pgx.Tx, h *head) (audit.Entry, error) {
		h.ConfigVersion++
		return change(db.New(tx), h.Now)
	})
}

// Record appends an event that changes no configuration. Given a transaction,
// it holds the tenant's lock until that commits, so call it last.
func Record(ctx context.Context, d Database, tenant uuid.UUID, entry audit.Entry) error {
	return locked(ctx, d, tenant, func(pgx.Tx, *head) (audit.Entry, error) { return entry, nil })
}

func locked(ctx context.Context, d Database, tenant uuid.UUID, work func(pgx.Tx, *head) (audit.Entry, error)) error {
	return outlastHolder(ctx, d, tenant, func() error {
		return pgx.BeginFunc(ctx, d, func(tx pgx.Tx) error {
			h := &head{tenant: tenant}
			if err := h.lockIn(ctx, tx); err != nil {
				return err
			}
			entry, err := work(tx, h)
			if err != nil || entry.Kind == "" {
				return err
			}
			if err := h.append(entry); err != nil {
				return err
			}
			p := db.NewPipeline(tx)
			h.write(ctx, p)
			return p.Send(ctx, nil)
		})
	})
}

func (h *head) lockIn(ctx context.Context, tx pgx.Tx) error {
	if err := db.New(tx).HeadSetPatience(ctx, lockPatience.String()); err != nil {
		return fmt.Errorf("set the lock timeout: %w", err)
	}
	p := db.NewPipeline(tx)
	return send(ctx, p, h.lock(ctx, p))
}
