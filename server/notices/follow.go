package notices

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/db"
)

const (
	// stride is the most events that one transaction covers.
	stride = 10_000
	// checkEvery is how often conditions are looked at.
	checkEvery = 5 * time.Second
)

// Enqueue inserts a job in a transaction.
type Enqueue func(context.Context, pgx.Tx, Turn) error

// Follow brings each tenant that has a channel up to its head. Tenants take
// turns, a stride at a time. Any replica may call it at any time.
func (s Service) Follow(ctx context.Context, enqueue Enqueue) (failures error) {
	for again := true; again && failures == nil; {
		due, err := db.New(s.DB).NoticeListDue(ctx, checkEvery.Seconds())
		again, failures = false, err
		for _, tenant := range due {
			err := pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
				behind, err := s.advance(ctx, tx, tenant, enqueue)
				again = again || behind
				return err
			})
			if err != nil {
				failures = errors.Join(failures, fmt.Errorf("follow tenant %s: %w", tenant, err))
			}
		}
	}
	return failures
}

// place is a point in a tenant's log, and the last execution made by then.
type place struct{ seq, number int64 }

// pass is one transaction of one tenant's follower.
type pass struct {
	Service
	q        *db.Queries
	tenant   uuid.UUID
	now      time.Time
	channels []db.Channel
}

// advance moves the cursor together with the deliveries and jobs that come of
// it, so a crash leaves all of them or none.
func (s Service) advance(ctx context.Context, tx pgx.Tx, tenant uuid.UUID, enqueue Enqueue) (behind bool, err error) {
	q := db.New(tx)
	cursor, err := q.NoticeCursorLockIfFree(ctx, tenant)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil // Another replica is at it.
	} else if err != nil {
		return false, err
	}
	p := &pass{Service: s, q: q, tenant: tenant, now: cursor.Now}
	if p.channels, err = q.ChannelListAndKeep(ctx, tenant); err != nil || len(p.channels) == 0 {
		return false, err
	}
	from, to, err := p.span(ctx, &cursor)
	if err != nil {
		return false, err
	}
	news, err := p.readLog(ctx, from, to)
	if err != nil {
		return false, err
	}
	if p.now.Sub(cursor.CheckedAt) >= checkEvery {
		changes, err := p.checkConditions(ctx)
		if err != nil {
			return false, err
		}
		news, cursor.CheckedAt = append(news, changes...), p.now
	}
	for i := range p.channels {
		if err := p.route(ctx, &p.channels[i], news); err != nil {
			return false, err
		}
	}
	turns, err := q.ChannelTakeDue(ctx, lease.Seconds(), tenant)
	for i := 0; err == nil && i < len(turns); i++ {
		err = enqueue(ctx, tx, Turn{Channel: turns[i].ID, Number: turns[i].Turn})
	}
	if err != nil {
		return false, err
	}
	return to.seq < cursor.HeadSeq, q.NoticeCursorSet(ctx, db.NoticeCursorSetParams{TenantID: tenant, Seq: to.seq, Number: to.number, CheckedAt: cursor.CheckedAt})
}

// span returns what to read. It passes over whatever is older than every channel.
func (p *pass) span(ctx context.Context, cursor *db.NoticeCursorLockIfFreeRow) (from, to place, err error) {
	from, to = place{cursor.Seq, cursor.Number}, place{cursor.HeadSeq, cursor.HeadNumber}
	if oldest := slices.MinFunc(p.channels, func(a, b db.Channel) int { return int(a.SinceSeq - b.SinceSeq) }); oldest.SinceSeq > from.seq {
		from = place{oldest.SinceSeq, oldest.SinceNumber}
	}
	if to.seq > from.seq+stride {
		to.seq = from.seq + stride
		to.number, err = p.q.NoticeNumberAt(ctx, db.NoticeNumberAtParams{TenantID: p.tenant, After: from.number, Most: from.number + stride, Seq: to.seq})
	}
	return from, to, err
}

// wanted reports whether any channel takes a topic.
func (p *pass) wanted(topic Topic) bool {
	return slices.ContainsFunc(p.channels, func(c db.Channel) bool { return slices.Contains(c.Topics, string(topic)) })
}
