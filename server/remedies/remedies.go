// Package remedies resubmits and undoes executions in bulk, at a person's
// request. It chooses and paces the requests; the kernel decides each one.
package remedies

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/activity"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/kernel"
	"interlock/server/names"
	"interlock/server/policy"
	"interlock/server/sequencer"
	"interlock/server/wire"
)

// The kinds of event that this package records. Each execution that a remedy makes has its own too.
const (
	Started   audit.Kind = "remedy.started"
	Cancelled audit.Kind = "remedy.cancelled"
)

const maxReason = 500

// Desk takes people's requests for remedies, and works through them.
type Desk struct {
	DB       sequencer.Database
	Activity activity.Reader
}

// Scope is what a remedy is asked for on.
type Scope struct {
	Kind      kernel.Remedy
	Filter    activity.Filter
	Arguments policy.Arguments // each inverse action takes those that it declares

	before int64 // if set, only lower numbers count
}

type event struct {
	ID        uuid.UUID `json:"id"`
	Kind      string    `json:"kind"`
	Reason    string    `json:"reason,omitempty"`
	Originals []int64   `json:"originals,omitempty"` // their numbers
	Dropped   int64     `json:"dropped,omitzero"`
}

// Start queues a remedy for the rows of its preview that are named in only, as
// EB-n or by id. If only is nil, it takes those that are ready. A named row that is
// left out by now is skipped with its reason, since agents go on asking meanwhile.
func (d Desk) Start(ctx context.Context, by identity.Principal, scope Scope, only []string, reason string) (remedy db.Remedy, err error) {
	if reason = strings.TrimSpace(reason); reason == "" {
		return remedy, fault.Invalid("reason", "is required: it is logged, and shown to whoever must approve")
	}
	if err := wire.Line("reason", reason, maxReason); err != nil {
		return remedy, err
	}
	scope.before = past(only)
	preview, err := d.Preview(ctx, by, scope)
	if err != nil {
		return remedy, err
	}
	chosen, err := preview.choose(only)
	if err != nil {
		return remedy, err
	}

	params := db.RemedyCreateParams{ID: names.NewID(), TenantID: by.TenantID, Kind: string(scope.Kind), PersonID: by.ID, Person: by.Name, Reason: reason}
	for _, row := range chosen {
		plan, note := row.Plan, ""
		if row.Standing == LeftOut {
			note = row.Why
		}
		params.Notes = append(params.Notes, note)
		params.Numbers, params.OriginalIds = append(params.Numbers, plan.Number), append(params.OriginalIds, plan.ExecutionID)
		params.TargetIds = append(params.TargetIds, plan.Facts.Resource.TargetID)
		if !slices.Contains(params.SpaceIds, plan.Agent.SpaceID) {
			params.SpaceIds = append(params.SpaceIds, plan.Agent.SpaceID)
		}
	}
	if params.Arguments, err = json.Marshal(scope.Arguments); err != nil {
		return remedy, err
	}
	err = pgx.BeginFunc(ctx, d.DB, func(tx pgx.Tx) error {
		if remedy, err = db.New(tx).RemedyCreate(ctx, params); err != nil {
			return fmt.Errorf("store the remedy: %w", err)
		}
		return sequencer.Record(ctx, tx, by.TenantID, by.Did(Started, event{ID: remedy.ID, Kind: remedy.Kind, Reason: reason, Originals: params.Numbers}))
	})
	return remedy, err
}

// past returns the number after the highest of some EB-n, so that a request made since
// a person's preview does not supersede the ones that they picked. Ids say nothing of that.
func past(refs []string) (number int64) {
	for _, ref := range refs {
		n, ok := kernel.Number(ref)
		if !ok {
			return 0
		}
		number = max(number, n+1)
	}
	return number
}

// Cancel drops a remedy's items that have not been decided yet.
func (d Desk) Cancel(ctx context.Context, by identity.Principal, ref string) (db.Remedy, error) {
	remedy, err := d.Find(ctx, by, ref)
	if err != nil {
		return remedy, err
	}
	mayAct, err := d.spacesOf(ctx, by)
	if err != nil {
		return remedy, err
	}
	if slices.ContainsFunc(remedy.SpaceIds, func(space uuid.UUID) bool { return !mayAct(space) }) {
		return remedy, fault.New(fault.Forbidden, "it reaches into a space for which you are not an approver")
	}
	return remedy, pgx.BeginFunc(ctx, d.DB, func(tx pgx.Tx) error {
		dropped, err := db.New(tx).RemedyItemCancelWaiting(ctx, by.Name+" cancelled it.", remedy.ID)
		if err != nil || dropped == 0 {
			return err
		}
		return sequencer.Record(ctx, tx, by.TenantID, by.Did(Cancelled, event{ID: remedy.ID, Kind: remedy.Kind, Dropped: dropped}))
	})
}

// spacesOf returns a test of whether a person may act in a space. An analyst sees more spaces than that.
func (d Desk) spacesOf(ctx context.Context, by identity.Principal) (func(space uuid.UUID) bool, error) {
	person, err := names.Person(ctx, d.Activity.Queries, by.TenantID, by.ID.String())
	return func(space uuid.UUID) bool {
		return by.Has(identity.Admin) || sequencer.Covers(person.ApproverSpaces, space)
	}, err
}

// Find returns a remedy by its id.
func (d Desk) Find(ctx context.Context, by identity.Principal, ref string) (db.Remedy, error) {
	id, _ := uuid.Parse(ref) // No remedy has the zero id.
	found, err := d.page(ctx, by, db.RemedyPageParams{ID: &id, Size: 1})
	if err != nil {
		return db.Remedy{}, err
	}
	if len(found) == 0 {
		return db.Remedy{}, names.Missing("remedy", ref)
	}
	return found[0], nil
}

// List returns remedies, newest first, from just before an id or else from the newest.
func (d Desk) List(ctx context.Context, by identity.Principal, before *uuid.UUID, size int32) ([]db.Remedy, error) {
	return d.page(ctx, by, db.RemedyPageParams{Before: before, Size: size})
}

// page leaves out any remedy that reaches into a space which the person does not see.
func (d Desk) page(ctx context.Context, by identity.Principal, params db.RemedyPageParams) (_ []db.Remedy, err error) {
	params.TenantID = by.TenantID
	if params.VisibleSpaces, err = d.Activity.VisibleSpaces(ctx, by); err != nil {
		return nil, err
	}
	return d.Activity.Queries.RemedyPage(ctx, params)
}
