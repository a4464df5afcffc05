package notices

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/identity"
	"interlock/server/names"
	"interlock/server/wire"
)

const (
	sendTimeout = 15 * time.Second
	// lease outlasts a send. Once it has passed, the job has died, and the follower starts another.
	lease = sendTimeout + 5*time.Second
	// turnLength is how long a job goes on starting sends.
	turnLength   = 30 * time.Second
	longestPause = 2 * time.Minute
	// patience is how long a delivery is tried before it is left for a person.
	patience = 24 * time.Hour
)

// Turn is the job of sending what one channel has due. A channel has one at a
// time, so a slow one occupies one worker, and a page is never resolved before it is triggered.
type Turn struct {
	Channel uuid.UUID `json:"channel"`
	Number  int64     `json:"number"`
}

// Kind names the job in the queue.
func (Turn) Kind() string { return "notices" }

// Send takes a turn, unless a later one has taken its place. A crash between
// a send and its record sends that message again, under the same id.
func (s Service) Send(ctx context.Context, t Turn) (err error) {
	q, rest := db.New(s.DB), time.Duration(0)
	for began := time.Now(); err == nil && rest == 0 && time.Since(began) < turnLength; {
		var c db.Channel
		if c, err = q.ChannelHoldIfTurn(ctx, lease.Seconds(), t.Channel, t.Number); err == nil {
			rest, err = s.sendNext(ctx, q, &c)
		}
	}
	if errors.Is(err, pgx.ErrNoRows) {
		err = nil // Nothing is due, or the turn is over.
	}
	// A gateway that is stopping hands the channel on at once.
	releasing, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_, _ = q.ChannelHoldIfTurn(releasing, rest.Seconds(), t.Channel, t.Number) // If this fails, the lease runs out.
	return err
}

// sendNext makes one attempt, and returns how long the channel should then be left alone.
func (s Service) sendNext(ctx context.Context, q *db.Queries, c *db.Channel) (rest time.Duration, err error) {
	row, err := q.DeliveryNextDue(ctx, c.ID)
	if err != nil {
		return 0, err
	}
	d, err := decodeDelivery(row)
	if err != nil {
		return 0, err
	}
	problem := s.attempt(ctx, c, &d.Message)
	if problem == nil {
		return 0, q.DeliverySetSent(ctx, row.ID)
	}
	refusal, ok := errors.AsType[*Refusal](problem)
	if !ok {
		refusal = &Refusal{}
	}
	next := db.DeliverySetProblemIfPendingParams{
		ID: row.ID, State: string(Pending), Problem: wire.Storable(problem.Error()),
		Seconds: max(min(time.Second<<min(row.Attempts, 10), longestPause), refusal.RetryAfter).Seconds(),
	}
	if refusal.Final || time.Since(row.CreatedAt) > patience {
		next.State = string(Failed)
	}
	if ctx.Err() == nil && (row.Attempts == 0 || next.State == string(Failed)) {
		slog.WarnContext(ctx, "a notice was not delivered", "tenant", c.TenantID, "channel", c.Name, "cause", next.Problem)
	}
	return refusal.RetryAfter, q.DeliverySetProblemIfPending(ctx, next)
}

func (s Service) attempt(ctx context.Context, c *db.Channel, m *Message) error {
	secrets, err := s.Ring.Open(c.Secrets, c.ID[:])
	if err != nil {
		return err
	}
	notifier, err := s.Kinds[c.Kind].Open(c.Settings, secrets)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	if err = notifier.Send(ctx, m); err != nil && ctx.Err() != nil {
		return fmt.Errorf("it gave no answer within %s", sendTimeout)
	}
	return err
}

// Test sends a message now, and returns what went wrong, if anything did. Mail
// goes to whoever asks, and a page is resolved at once.
func (s Service) Test(ctx context.Context, by identity.Principal, ref string) (problem string, err error) {
	q := db.New(s.DB)
	c, err := Find(ctx, q, by.TenantID, ref)
	if err != nil {
		return "", err
	}
	m := Message{
		ID: names.NewID(), Topic: test, At: time.Now(), Count: 1, Link: s.PublicURL + "/connections",
		Title: "A test of the channel " + c.Name, Text: "Nothing needs doing.", Fields: []Field{{"By", named(by.Name)}},
	}
	if s.Kinds[c.Kind].Mails {
		asker, err := names.Person(ctx, q, by.TenantID, by.ID.String())
		if err != nil {
			return "", err
		}
		m.To = asker.Email
	}
	if err = s.attempt(ctx, &c, &m); err == nil && s.Kinds[c.Kind].Pages {
		err = s.attempt(context.WithoutCancel(ctx), &c, &Message{ID: names.NewID(), Resolves: m.ID})
	}
	if err != nil {
		return wire.Storable(err.Error()), nil
	}
	return "", nil
}
