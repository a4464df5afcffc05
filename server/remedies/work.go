package remedies

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"interlock/db"
	"interlock/server/fault"
	"interlock/server/kernel"
	"interlock/server/policy"
	"interlock/server/sequencer"
	"interlock/server/wire"
)

const (
	// maxSending bounds a remedy's sends under way, so that a provider which hangs leaves few in doubt.
	maxSending = 64
	// atOnce lets admissions share commits, and leaves connections for other work.
	atOnce = 8
	// lease is how long an item waits if its replica dies. Asking twice gives the same execution.
	lease = 10 * time.Second
	// longestPause keeps an item from sleeping through a raised send rate.
	longestPause = 15 * time.Second
)

// Work takes each remedy a step further. Any replica may call it at any time.
func (d Desk) Work(ctx context.Context) error {
	due, err := db.New(d.DB).RemedyListDue(ctx)
	if err != nil {
		return fmt.Errorf("list remedies: %w", err)
	}
	failures := make([]error, len(due))
	var working sync.WaitGroup
	for i := range due {
		working.Go(func() { failures[i] = d.advance(ctx, &due[i]) })
	}
	working.Wait()
	return errors.Join(failures...)
}

func (d Desk) advance(ctx context.Context, remedy *db.Remedy) error {
	q := db.New(d.DB)
	var given policy.Arguments
	sending, sendingErr := q.RemedyItemCountSending(ctx, remedy.ID)
	bundles, bundlesErr := d.activeBundles(ctx, remedy.TenantID)
	if err := errors.Join(sendingErr, bundlesErr, json.Unmarshal(remedy.Arguments, &given)); err != nil {
		return fmt.Errorf("prepare remedy %s: %w", remedy.ID, err)
	}
	items, err := q.RemedyItemLease(ctx, lease.Seconds(), remedy.ID, int32(max(0, maxSending-sending)))
	if err != nil {
		return fmt.Errorf("take the items of remedy %s: %w", remedy.ID, err)
	}
	var asking errgroup.Group
	asking.SetLimit(atOnce)
	for _, item := range items {
		asking.Go(func() error {
			made, err := d.ask(ctx, remedy, item.OriginalID, bundles, given)
			return record(ctx, q, remedy.ID, item.Number, made, err)
		})
	}
	return asking.Wait()
}

func (d Desk) ask(ctx context.Context, remedy *db.Remedy, id uuid.UUID, bundles map[uuid.UUID]*policy.Bundle, given policy.Arguments) (*kernel.Execution, error) {
	original, err := d.Activity.Gateway.Read(ctx, remedy.TenantID, id)
	if err != nil {
		return nil, err
	}
	origin := &kernel.Origin{
		ID: remedy.ID, Remedy: kernel.Remedy(remedy.Kind), Original: original.Plan.Deed(),
		By: kernel.Person{ID: remedy.PersonID, Name: remedy.Person}, Reason: remedy.Reason,
	}
	r, err := request(origin.Remedy, bundles[original.Plan.Agent.SpaceID], original.Plan, given)
	if err != nil {
		return nil, err
	}
	return d.Activity.Gateway.Remedy(ctx, original.Plan, origin, r)
}

// record notes what came of asking. After a failure that is not an answer, the lease brings the item round again.
func record(ctx context.Context, q *db.Queries, remedy uuid.UUID, number int64, made *kernel.Execution, err error) error {
	done := db.RemedyItemFinishParams{RemedyID: remedy, Number: number}
	switch refusal := fault.As(err); {
	case err == nil:
		done.ExecutionID = &made.Plan.ExecutionID
	case refusal == nil, errors.Is(err, sequencer.ErrInDoubt):
		return err
	case refusal.Code == fault.Busy:
		return q.RemedyItemPostponeIfWaiting(ctx, min(refusal.RetryAfter, longestPause).Seconds(), remedy, number)
	default:
		done.Note = wire.Storable(refusal.Detail)
	}
	return q.RemedyItemFinish(ctx, done)
}
