package sequencer

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"interlock/db"
)

// pollEvery bounds how long another replica's commit goes unnoticed. One query
// serves every waiter, and commits pay nothing, as they would for a NOTIFY.
const pollEvery = 40 * time.Millisecond

// watchers is the callers who wait for an execution to change.
type watchers struct {
	queries *db.Queries
	mu      sync.Mutex
	waiting map[uuid.UUID][]*watcher
	polling bool
}

type watcher struct {
	seen    int64
	changed chan struct{}
}

// Await returns true once an execution has an event later than seq, and false if ctx ends first.
func (s *Sequencer) Await(ctx context.Context, execution uuid.UUID, seq int64) bool {
	w := &watcher{seen: seq, changed: make(chan struct{})}
	s.watchers.add(execution, w)
	select {
	case <-w.changed:
		return true
	case <-ctx.Done():
		s.watchers.mu.Lock()
		defer s.watchers.mu.Unlock()
		s.watchers.drop(execution, func(other *watcher) bool { return other == w })
		return false
	}
}

func (ws *watchers) add(execution uuid.UUID, w *watcher) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if !ws.polling {
		ws.waiting, ws.polling = map[uuid.UUID][]*watcher{}, true
		go ws.poll()
	}
	ws.waiting[execution] = append(ws.waiting[execution], w)
}

// wake tells waiters of this process's own commit.
func (ws *watchers) wake(changed []*row) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for _, r := range changed {
		ws.reached(r.Plan.ExecutionID, r.lastSeq)
	}
}

// poll runs for as long as anyone waits.
func (ws *watchers) poll() {
	for range time.Tick(pollEvery) {
		ws.mu.Lock()
		ids := slices.Collect(maps.Keys(ws.waiting))
		ws.polling = len(ids) > 0
		ws.mu.Unlock()
		if len(ids) == 0 {
			return
		}

		ctx, cancel := context.WithTimeout(context.Background(), batchTimeout)
		rows, _ := ws.queries.ExecutionListSeqs(ctx, ids) // The next tick asks again.
		cancel()
		ws.mu.Lock()
		for _, r := range rows {
			ws.reached(r.ID, r.LastSeq)
		}
		ws.mu.Unlock()
	}
}

func (ws *watchers) reached(execution uuid.UUID, seq int64) {
	ws.drop(execution, func(w *watcher) bool {
		if seq > w.seen {
			close(w.changed)
		}
		return seq > w.seen
	})
}

func (ws *watchers) drop(execution uuid.UUID, leaves func(*watcher) bool) {
	if rest := slices.DeleteFunc(ws.waiting[execution], leaves); len(rest) > 0 {
		ws.waiting[execution] = rest
	} else {
		delete(ws.waiting, execution)
	}
}
