// Package sequencer gives each tenant one order. It is the only writer of
// executions, the ledger and the log. It never writes facts and never calls a
// provider.
//
// Commands wait in a queue per tenant, and all that wait commit together under
// the lock on the tenant's head row. The lock is in PostgreSQL, so any number
// of replicas is correct.
package sequencer

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"interlock/db"
	"interlock/server/kernel"
)

// Sequencer runs commands on executions. A command that has been queued runs
// to its end whether or not its caller still waits, so none takes a context.
type Sequencer struct {
	pool     *pgxpool.Pool
	sendable func(*db.Account) error
	lanes    sync.Map // tenant id to *lane
	watchers watchers
	meter    Meter
}

// Open returns a sequencer with connections of its own. It asks sendable
// before it commits to sending through an account.
func Open(ctx context.Context, databaseURL string, sendable func(*db.Account) error) (*Sequencer, error) {
	pool, err := db.Open(ctx, databaseURL, db.Options{MaxConns: 12, Settings: map[string]string{
		"lock_timeout": lockPatience.String(),
		// An answer is a promise that its commit is on disk, whatever the server's default.
		"synchronous_commit":            "on",
		"default_transaction_isolation": "read committed",
		// Each statement is planned once, and as if its tables were large.
		"plan_cache_mode":   "force_generic_plan",
		"enable_seqscan":    "off",
		"enable_bitmapscan": "off",
		"jit":               "off",
	}})
	if err != nil {
		return nil, err
	}
	return &Sequencer{pool: pool, sendable: sendable, watchers: watchers{queries: db.New(pool)}, meter: unmetered{}}, nil
}

// Close releases the connections, once the batches under way have ended.
func (s *Sequencer) Close() { s.pool.Close() }

// Result is an execution as a command left it.
type Result struct {
	*kernel.Execution
	Seq     int64     // of its last event
	Now     time.Time // by the database's clock
	Stopped bool      // a stop covers it
	// Duty is set for the one caller whose command committed the dispatch.
	Duty *Duty
}

// Duty is the obligation to send a command, or to hand over its grant.
type Duty struct {
	Account *db.Account
	// Until is the dispatch's deadline on this process's clock, erring early.
	Until time.Time
}

func (s *Sequencer) lane(tenant uuid.UUID) *lane {
	l, ok := s.lanes.Load(tenant)
	if !ok {
		l, _ = s.lanes.LoadOrStore(tenant, &lane{sequencer: s, tenant: tenant, answer: func() {}})
	}
	return l.(*lane) // Nothing else is stored.
}

// do queues a job and waits until it is committed.
func (s *Sequencer) do(tenant uuid.UUID, j *job) (Result, error) {
	s.lane(tenant).enqueue(j)
	<-j.done
	return j.result, j.err
}
