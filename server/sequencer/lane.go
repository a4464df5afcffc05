package sequencer

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgconn"

	"interlock/server/fault"
	"interlock/server/kernel"
)

const (
	maxWaitingRequests = 4096
	maxBatch           = 256
	batchTimeout       = 30 * time.Second
	// longestHold is how long a committed batch's answers wait for the next batch to reach its write.
	longestHold = 5 * time.Millisecond
)

// job is one command, from its queue to its answer.
type job struct {
	ask       *ask              // a request to admit; or else:
	execution uuid.UUID         // the execution that the command is about,
	known     *kernel.Execution // and an earlier copy, if there is one, to save reading its plan
	sheddable bool              // a full queue may refuse it
	run       func(*batch) (Result, error)

	done   chan struct{}
	result Result
	err    error
}

// lane is one tenant's queue in this process, and the goroutine that empties it.
type lane struct {
	sequencer *Sequencer
	tenant    uuid.UUID
	// Only that goroutine touches these two.
	cache  *cache
	answer func() // answers the last batch, if that has not been done

	mu       sync.Mutex
	urgent   []*job // settlements, decisions and deadlines go first and are never shed
	requests []*job
	running  bool
}

func (l *lane) enqueue(j *job) {
	j.done = make(chan struct{})
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case !j.sheddable:
		l.urgent = append(l.urgent, j)
	case len(l.requests) < maxWaitingRequests:
		l.requests = append(l.requests, j)
	default:
		l.sequencer.meter.Shed()
		j.err = &fault.Error{Code: fault.Busy, Detail: "too many requests are waiting; send the same request again shortly", RetryAfter: time.Second}
		close(j.done)
		return
	}
	if !l.running {
		l.running = true
		go l.drain()
	}
}

func (l *lane) drain() {
	for jobs := l.take(); len(jobs) > 0; jobs = l.take() {
		l.commit(jobs)
	}
}

// answerSoon answers a batch once the next one is being written. Callers that
// were woken now would take the cores from the lane, and leave them idle while it waits for the disk.
func (l *lane) answerSoon(jobs []*job) {
	l.answer = sync.OnceFunc(func() {
		for _, j := range jobs {
			close(j.done)
		}
	})
	l.mu.Lock()
	idle := len(l.urgent)+len(l.requests) == 0
	l.mu.Unlock()
	if idle {
		l.answer()
	} else {
		time.AfterFunc(longestHold, l.answer)
	}
}

// take returns whatever waits, without waiting for more: the last commit's
// duration is all the batching that is needed.
func (l *lane) take() []*job {
	l.mu.Lock()
	defer l.mu.Unlock()
	urgent := min(len(l.urgent), maxBatch)
	requests := min(len(l.requests), maxBatch-urgent)
	jobs := slices.Concat(l.urgent[:urgent], l.requests[:requests])
	l.urgent, l.requests = slices.Delete(l.urgent, 0, urgent), slices.Delete(l.requests, 0, requests)
	l.running = len(jobs) > 0
	return jobs
}

// commit runs jobs as one batch and answers them all.
func (l *lane) commit(jobs []*job) {
	ctx, cancel := context.WithTimeout(context.Background(), batchTimeout)
	defer cancel()
	began := time.Now()
	err := l.runBatch(ctx, jobs)
	l.sequencer.meter.Ran(len(jobs), time.Since(began), err != nil)
	if len(jobs) > 1 && blamesACommand(err) {
		for _, j := range jobs {
			l.commit([]*job{j})
		}
		return
	}
	if err != nil {
		slog.ErrorContext(ctx, "a batch failed, and nothing in it will be sent", "tenant", l.tenant, "commands", len(jobs), "error", err)
	}
	for _, j := range jobs {
		if errors.Is(err, errEncode) {
			j.result, j.err = Result{}, err // Sending it again would not help.
		} else if err != nil {
			j.result, j.err = Result{}, ErrInDoubt
		}
	}
	l.answer() // This batch may have written nothing.
	l.answerSoon(jobs)
}

// ErrInDoubt answers a command whose batch may or may not have committed.
var ErrInDoubt = &fault.Error{
	Code: fault.Unavailable, RetryAfter: time.Second,
	Detail: "the database did not confirm the request, and this attempt sent nothing; send the same request again",
}

// blamesACommand reports whether a batch certainly did not commit, and might
// without one of its commands.
func blamesACommand(err error) bool {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		// Bad data, a broken constraint, or a value too large to index.
		return slices.Contains([]string{"22", "23", "54"}, e.Code[:2])
	}
	return errors.Is(err, errPanic) || errors.Is(err, errEncode)
}
