package activity

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/fault"
	"interlock/server/identity"
)

const (
	// pollEvery is also the most often that a subscriber is told, however busy the tenant.
	pollEvery    = 250 * time.Millisecond
	recheckEvery = 2 * time.Second
	maxFollows   = 32 // for each person, on each replica
)

// Changes tells subscribers when a tenant's log has grown, on whichever replica.
type Changes struct {
	serving context.Context
	queries *db.Queries

	mu      sync.Mutex
	heads   map[uuid.UUID]*head // by tenant
	follows map[uuid.UUID]int   // by person
}

// head lets all of a tenant's subscribers share one read.
type head struct {
	mu     sync.Mutex
	seq    int
	readAt time.Time
}

// NewChanges returns a source of changes, whose subscriptions all end with serving.
func NewChanges(serving context.Context, queries *db.Queries) *Changes {
	return &Changes{serving: serving, queries: queries, heads: map[uuid.UUID]*head{}, follows: map[uuid.UUID]int{}}
}

// Follow sends the sequence of the tenant's last event, at once and then when it
// has moved. The channel closes when ctx ends, or the caller's sign-in or token does.
func (c *Changes) Follow(ctx context.Context, by identity.Principal) (<-chan int, error) {
	h, err := c.join(by)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(c.serving, cancel)
	seqs := make(chan int)
	go func() {
		defer func() { stop(); cancel(); c.leave(by); close(seqs) }()
		told, checkedAt, ticks := -1, time.Now(), time.Tick(pollEvery)
		for {
			seq := h.read(ctx, c.queries, by.TenantID)
			if seq != told || time.Since(checkedAt) > recheckEvery {
				if checkedAt = time.Now(); !identity.StillValid(ctx) {
					return
				}
			}
			if seq != told {
				select {
				case seqs <- seq:
					told = seq
				case <-ctx.Done():
				}
			}
			select {
			case <-ticks:
			case <-ctx.Done():
				return
			}
		}
	}()
	return seqs, nil
}

func (c *Changes) join(by identity.Principal) (*head, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.follows[by.ID] >= maxFollows {
		return nil, fault.New(fault.Busy, "you already have %d subscriptions open; close some", maxFollows)
	}
	if c.follows[by.ID]++; c.heads[by.TenantID] == nil {
		c.heads[by.TenantID] = &head{}
	}
	return c.heads[by.TenantID], nil
}

func (c *Changes) leave(by identity.Principal) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.follows[by.ID]--
}

// read keeps its last answer if the database gives none; the next tick asks again.
func (h *head) read(ctx context.Context, q *db.Queries, tenant uuid.UUID) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Since(h.readAt) >= pollEvery/2 {
		if row, err := q.HeadGet(ctx, tenant); err == nil {
			h.seq, h.readAt = int(row.Seq), time.Now()
		}
	}
	return h.seq
}
