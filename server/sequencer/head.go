package sequencer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/fault"
)

const (
	// lockPatience is how long a waiter waits before it looks for a frozen holder.
	lockPatience = time.Second
	// frozenAfter is the age at which a transaction that holds a head is ended.
	frozenAfter = 5 * time.Second
	// lockAttempts outlasts a frozen holder, and then gives up.
	lockAttempts = 10
)

// head is a tenant's position while its lock is held, and the events that
// will be appended when the lock is released.
type head struct {
	db.HeadLockRow
	tenant uuid.UUID
	events db.AuditEventAppendManyParams
}

// lock queues the locking of the head, and returns the function that reads it.
func (h *head) lock(ctx context.Context, p *db.Pipeline) func() error {
	locked := p.HeadLock(ctx, []uuid.UUID{h.tenant})
	return func() (err error) {
		locked.QueryRow(func(_ int, row db.HeadLockRow, rowErr error) { h.HeadLockRow, err = row, rowErr })
		if errors.Is(err, pgx.ErrNoRows) {
			return fault.New(fault.NotFound, "there is no tenant %s", h.tenant)
		}
		return err
	}
}

// append gives an entry the next place in the log. On error nothing has changed.
func (h *head) append(entry audit.Entry) error {
	body, err := entry.Encode(h.tenant, h.Seq+1, h.Now)
	if err != nil {
		return fmt.Errorf("record %s: %w", entry.Kind, err)
	}
	h.place(entry.Kind, uuid.Nil, body)
	return nil
}

func (h *head) place(kind audit.Kind, execution uuid.UUID, body []byte) {
	h.Seq++
	h.events.Seqs = append(h.events.Seqs, h.Seq)
	h.events.ExecutionIds = append(h.events.ExecutionIds, execution)
	h.events.Kinds = append(h.events.Kinds, string(kind))
	h.events.Bodies = append(h.events.Bodies, body)
}

// write queues the new events and the head's new position.
func (h *head) write(ctx context.Context, p *db.Pipeline) {
	h.events.TenantID, h.events.At = h.tenant, h.Now
	p.AuditEventAppendMany(ctx, []db.AuditEventAppendManyParams{h.events})
	p.HeadAdvance(ctx, []db.HeadAdvanceParams{{
		TenantID: h.tenant, Seq: h.Seq, Executions: h.Executions, ConfigVersion: h.ConfigVersion, At: h.Now,
	}})
}

// outlastHolder calls try again for as long as it times out on the tenant's
// lock, ending the holder's transaction once that is old enough.
func outlastHolder(ctx context.Context, conn db.DBTX, tenant uuid.UUID, try func() error) error {
	for attempt := 1; ; attempt++ {
		err := try()
		if e, ok := errors.AsType[*pgconn.PgError](err); !ok || e.Code != "55P03" || attempt == lockAttempts {
			return err
		}
		evicted, err := db.New(conn).HeadEvictHolder(ctx, tenant, frozenAfter.Seconds())
		if err != nil {
			return fmt.Errorf("end a frozen transaction: %w", err)
		}
		if evicted > 0 {
			slog.WarnContext(ctx, "ended a frozen transaction that held the tenant's lock", "tenant", tenant)
		}
	}
}
