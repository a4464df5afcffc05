package sequencer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/kernel"
)

// batch is one transaction: what it read under the lock, and what it will write.
type batch struct {
	head
	*cache
	ctx       context.Context // A batch lives for one call.
	conn      *pgxpool.Conn
	sequencer *Sequencer
	began     time.Time // on this process's clock, before the database read its own
	failure   error     // of a read that a command needed, which ends the batch

	executions map[uuid.UUID]*row
	requests   map[uuid.UUID]db.Request  // by identity
	unfinished map[uuid.UUID][]uuid.UUID // executions, by resource
	held       map[uuid.UUID]int64       // requests awaiting approval, by agent
	paces      map[uuid.UUID]*pace       // by account
	encoder
	changes
}

// row is an execution that the batch has read or made.
type row struct {
	*kernel.Execution
	admission *kernel.Step // set, with firstSeq, if the batch made it
	firstSeq  int64
	lastSeq   int64
	changed   bool
}

var errPanic = errors.New("panic")

func (l *lane) runBatch(ctx context.Context, jobs []*job) error {
	for {
		c := l.cache
		l.cache = nil // It is trusted again only after a clean end.
		c, err := warm(ctx, l.sequencer.pool, l.tenant, c)
		if err != nil {
			return err
		}
		err = outlastHolder(ctx, l.sequencer.pool, l.tenant, func() error { return l.transact(ctx, c, jobs) })
		if err == nil || errors.Is(err, errBehind) {
			l.cache = c
		}
		if !errors.Is(err, errBehind) {
			return err
		}
	}
}

// transact is the sequencer's whole cycle.
func (l *lane) transact(ctx context.Context, c *cache, jobs []*job) (err error) {
	conn, err := l.sequencer.pool.Acquire(ctx)
	if err != nil {
		return fmt.Errorf("connect: %w", err)
	}
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%w: %v\n%s", errPanic, p, debug.Stack())
		}
		if conn.Conn().PgConn().TxStatus() != 'I' {
			_, _ = conn.Exec(ctx, "ROLLBACK") // If this fails, Release closes the connection.
		}
		conn.Release()
	}()
	b := &batch{
		head: head{tenant: l.tenant}, cache: c, ctx: ctx, conn: conn, sequencer: l.sequencer, began: time.Now(),
		executions: make(map[uuid.UUID]*row, len(jobs)), requests: make(map[uuid.UUID]db.Request, len(jobs)),
		unfinished: map[uuid.UUID][]uuid.UUID{}, held: map[uuid.UUID]int64{},
	}

	if err := b.lockAndRead(jobs); err != nil {
		return err
	}
	if err := b.run(jobs); err != nil || len(b.events.Seqs) == 0 {
		return err
	}
	// A crash before this commit leaves nothing. A crash after it leaves
	// dispatches that nobody will send, which recovery cancels.
	if err := b.commit(l.answer); err != nil {
		return err
	}
	c.seen = b.Seq
	l.sequencer.watchers.wake(b.changed)
	b.meterAdmissions()
	return nil
}

// run applies each job in memory, in order.
func (b *batch) run(jobs []*job) (err error) {
	b.queue = make(chan *unencoded, len(jobs))
	defer func() { err = cmp.Or(err, b.finishEncoding()) }()
	for _, j := range jobs {
		if j.result, j.err = j.run(b); b.failure != nil {
			return b.failure
		}
	}
	return nil
}

// step applies a command and records it. Each later command in the batch sees its effects.
func (b *batch) step(r *row, command kernel.Command, actor audit.Actor) (Result, error) {
	s, err := b.kernel.ApplyUnsealed(b.Now, r.Execution, command)
	if err != nil || s == nil {
		return b.result(r), err
	}
	if err := b.afford(s); err != nil {
		return Result{}, err
	}
	b.record(s, actor)
	b.kernel.Commit(s)
	b.keep(r, s)
	if sequel := s.Sequel(); sequel != nil && b.failure == nil {
		b.link(r.Plan.Origin, sequel)
	}

	result := b.result(r)
	if s.Dispatches() {
		result.Duty = &Duty{
			Account: b.accounts[r.Plan.Facts.Resource.Account.ID],
			Until:   b.began.Add(r.Dispatch.Deadline.Sub(b.Now)),
		}
	}
	return result, s.Refusal
}

func (b *batch) result(r *row) Result {
	if r.Execution == nil {
		return Result{}
	}
	return Result{Execution: r.Execution, Seq: r.lastSeq, Now: b.Now, Stopped: b.stop(&r.Plan.Agent, r.Plan.Action) != nil}
}

// execution returns one that the batch has read, with its deadlines applied.
func (b *batch) execution(id uuid.UUID) (*row, error) {
	r := b.executions[id]
	if r == nil {
		return nil, ErrNoExecution
	}
	if r.admission != nil {
		_ = r.admission.Seal() // A later step copies its hash. The encoder reports any error.
	}
	if r.Overdue(b.Now) {
		if _, err := b.step(r, kernel.Command{Kind: kernel.Expire}, audit.System); err != nil {
			return nil, err
		}
	}
	return r, nil
}
