package notices

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/identity"
)

// DeliveryState is where a delivery is in its life.
type DeliveryState string

// The states.
const (
	Pending DeliveryState = "PENDING"
	Sent    DeliveryState = "SENT"
	Failed  DeliveryState = "FAILED"  // only a person will have it tried again
	Dropped DeliveryState = "DROPPED" // dismissed, or a page whose subject closed first
)

// Delivery is a message, and how sending it has gone.
type Delivery struct {
	Message
	State    DeliveryState
	Attempts int
	Problem  string
	SentAt   *time.Time
}

func decodeDelivery(row db.Delivery) (Delivery, error) {
	d := Delivery{State: DeliveryState(row.State), Attempts: int(row.Attempts), Problem: row.Problem, SentAt: row.SentAt}
	if err := json.Unmarshal(row.Message, &d.Message); err != nil {
		return d, fmt.Errorf("decode delivery %s: %w", row.ID, err)
	}
	return d, nil
}

// Deliveries returns a page of a channel's deliveries, newest first.
func Deliveries(ctx context.Context, q *db.Queries, which db.DeliveryPageParams) ([]Delivery, error) {
	rows, err := q.DeliveryPage(ctx, which)
	page := make([]Delivery, len(rows))
	for i := 0; err == nil && i < len(rows); i++ {
		page[i], err = decodeDelivery(rows[i])
	}
	return page, err
}

// Retry has a channel's failing deliveries tried again now.
func (s Service) Retry(ctx context.Context, by identity.Principal, ref string) (db.Channel, error) {
	return s.withFailing(ctx, by, ref, db.New(s.DB).DeliveryRetryFailing)
}

// Dismiss gives them up.
func (s Service) Dismiss(ctx context.Context, by identity.Principal, ref string) (db.Channel, error) {
	return s.withFailing(ctx, by, ref, db.New(s.DB).DeliveryDropFailing)
}

func (s Service) withFailing(ctx context.Context, by identity.Principal, ref string, do func(context.Context, uuid.UUID) error) (db.Channel, error) {
	c, err := Find(ctx, db.New(s.DB), by.TenantID, ref)
	if err != nil {
		return c, err
	}
	return c, do(ctx, c.ID)
}
