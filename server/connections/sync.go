package connections

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/facts"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/wire"
)

const (
	// SyncTimeout bounds one attempt.
	SyncTimeout = 45 * time.Minute
	listTimeout = 40 * time.Minute
	heartbeat   = 10 * time.Second
)

// Attempt is the job of syncing one account once.
type Attempt struct {
	Tenant  uuid.UUID `json:"tenant"`
	Account uuid.UUID `json:"account"`
	Number  int64     `json:"number"`
}

// Kind names the job in the queue.
func (Attempt) Kind() string { return "sync" }

// Status returns how an account's sync stands, or nil if it has none.
func (s Service) Status(ctx context.Context, account *db.Account) (*db.SyncGetRow, error) {
	if !slices.Contains(s.Vendors, account.Connector) {
		return nil, nil
	}
	status, err := db.New(s.DB).SyncGet(ctx, account.TenantID, account.ID)
	return &status, err
}

// RequestSync has an account synced now, or again once a sync under way has ended.
func (s Service) RequestSync(ctx context.Context, by identity.Principal, ref string) (*db.Account, error) {
	account, _, err := s.find(ctx, by, ref)
	if err != nil {
		return nil, err
	}
	return account, db.New(s.DB).SyncRequest(ctx, account.ID)
}

// StartDue queues an attempt for each account that needs one. Any replica may call it at any time.
func (s Service) StartDue(ctx context.Context, enqueue func(pgx.Tx, Attempt) error) error {
	return pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		if err := db.New(tx).SyncPrepare(ctx, s.Vendors); err != nil {
			return err
		}
		due, err := db.New(tx).SyncTakeDue(ctx, s.Vendors)
		for i := 0; err == nil && i < len(due); i++ {
			err = enqueue(tx, Attempt{Tenant: due[i].TenantID, Account: due[i].AccountID, Number: due[i].Attempt})
		}
		return err
	})
}

// Sync makes an attempt, unless a later one has taken its place, and records how it went.
func (s Service) Sync(ctx context.Context, a Attempt) error {
	q := db.New(s.DB)
	alive := func() bool { n, err := q.SyncKeepAlive(ctx, a.Account, a.Number); return n > 0 || err != nil }
	if !alive() {
		return nil
	}
	working, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		defer stop()
		for ticks := time.Tick(heartbeat); ; {
			select {
			case <-working.Done():
				return
			case <-ticks:
				if !alive() {
					return
				}
			}
		}
	}()

	outcome := db.SyncFinishParams{AccountID: a.Account, Attempt: a.Number}
	err := s.sync(working, a, &outcome)
	if working.Err() != nil {
		return nil // Its heartbeat stops, and another attempt follows.
	}
	if outcome.Succeeded = err == nil; err != nil {
		slog.WarnContext(ctx, "an inventory sync failed", "tenant", a.Tenant, "account", a.Account, "cause", err)
		outcome.Problem = wire.Storable(err.Error())
	}
	return q.SyncFinish(ctx, outcome)
}

func (s Service) sync(ctx context.Context, a Attempt, outcome *db.SyncFinishParams) error {
	account, err := db.New(s.DB).ConfigAccount(ctx, a.Tenant, a.Account)
	if err != nil {
		return hidden(ctx, err)
	}
	vendor, err := s.open(&account)
	if err != nil {
		return hidden(ctx, err)
	}
	reading, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	listing, listErr := vendor.List(reading)
	if len(listing.Entries) == 0 {
		// A wrong address or a narrowed scope looks just like a fleet that has gone.
		return fmt.Errorf("%w; nothing was changed", cmp.Or(listErr, errors.New("the vendor listed nothing")))
	}

	summary, unusable, err := facts.Sync(ctx, s.DB, &account, listing.Entries, listErr == nil)
	if err != nil {
		return hidden(ctx, err)
	}
	// A listing holds at most facts.MaxEntries.
	outcome.Listed, outcome.Added, outcome.Changed, outcome.Retired = int32(len(listing.Entries)), int32(summary.Added), int32(summary.Changed), int32(summary.Retired)
	if listErr != nil {
		return fmt.Errorf("%w; what was read is stored, and nothing was retired", listErr)
	}
	if outcome.Problem = listing.Caveat; unusable > 0 {
		outcome.Problem = strings.TrimSpace(fmt.Sprintf("%d records have an id, a tag or a group past the limits, and were not stored. %s", unusable, listing.Caveat))
	}
	return nil
}

// hidden keeps the gateway's own failures out of what a tenant reads.
func hidden(ctx context.Context, err error) error {
	if fault.As(err) != nil || ctx.Err() != nil {
		return err
	}
	slog.ErrorContext(ctx, "an inventory sync could not be stored", "error", err)
	return errors.New("the gateway could not store it; its log has the cause")
}
