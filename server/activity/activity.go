// Package activity reads executions, approvals and surges for people. It writes
// nothing itself: it has the sequencer apply any deadline that it finds passed.
package activity

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"interlock/db"
	"interlock/server/execute"
	"interlock/server/identity"
	"interlock/server/kernel"
	"interlock/server/names"
	"interlock/server/sequencer"
)

const (
	// maxOverdue bounds what one list expires beforehand. The sweep takes the rest.
	maxOverdue = 1000
	// expiringAtOnce lets expiries share commits.
	expiringAtOnce = 16
)

// Reader reads what its caller may see. Administrators and analysts see the
// whole tenant; someone who is only an approver sees the spaces where they approve.
type Reader struct {
	Queries *db.Queries
	Gateway *execute.Gateway
}

// Execution returns one execution, by its id or as EB-n.
func (r Reader) Execution(ctx context.Context, by identity.Principal, ref string) (*kernel.Execution, error) {
	params, ok := identify(ref)
	if !ok {
		return nil, names.Missing("execution", ref)
	}
	return r.one(ctx, by, params, "execution", ref)
}

// Approval returns the execution that has an approval, by the approval's id or as EB-n.
func (r Reader) Approval(ctx context.Context, by identity.Principal, ref string) (*kernel.Execution, error) {
	params, ok := identify(ref)
	if !ok {
		return nil, names.Missing("approval", ref)
	}
	// With an id, also asking for any approval would let the plan walk through all of them.
	params.ID, params.ApprovalID, params.WithApproval = nil, params.ID, params.ID == nil
	return r.one(ctx, by, params, "approval", ref)
}

// identify returns the query for an id or an EB-n.
func identify(ref string) (db.ActivityPageParams, bool) {
	if id, err := uuid.Parse(ref); err == nil {
		return db.ActivityPageParams{ID: &id}, true
	}
	if number, ok := kernel.Number(ref); ok {
		return db.ActivityPageParams{Number: &number}, true
	}
	return db.ActivityPageParams{}, false
}

func (r Reader) one(ctx context.Context, by identity.Principal, params db.ActivityPageParams, noun, ref string) (*kernel.Execution, error) {
	params.Size = 1
	found, err := r.fetch(ctx, by, params)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, names.Missing(noun, ref)
	}
	return found[0], nil
}

// list expires first, or a filter on state would go by states that have lapsed.
func (r Reader) list(ctx context.Context, by identity.Principal, params db.ActivityPageParams) ([]*kernel.Execution, error) {
	overdue, err := r.Queries.ExecutionListDue(ctx, maxOverdue)
	if err != nil {
		return nil, fmt.Errorf("list passed deadlines: %w", err)
	}
	var expiring errgroup.Group
	expiring.SetLimit(expiringAtOnce)
	for _, due := range overdue {
		if due.TenantID == by.TenantID {
			expiring.Go(func() error {
				_, err := r.Gateway.Read(ctx, by.TenantID, due.ID)
				return err
			})
		}
	}
	if err := expiring.Wait(); err != nil {
		return nil, err
	}
	return r.search(ctx, by, params)
}

// VisibleSpaces returns the spaces whose executions someone sees. None means all.
func (r Reader) VisibleSpaces(ctx context.Context, by identity.Principal) ([]uuid.UUID, error) {
	if by.Has(identity.Admin) || by.Has(identity.Analyst) {
		return nil, nil
	}
	approver, err := names.Person(ctx, r.Queries, by.TenantID, by.ID.String())
	return approver.ApproverSpaces, err
}

func (r Reader) fetch(ctx context.Context, by identity.Principal, params db.ActivityPageParams) (_ []*kernel.Execution, err error) {
	params.TenantID = by.TenantID
	if params.VisibleSpaces, err = r.VisibleSpaces(ctx, by); err != nil {
		return nil, err
	}
	rows, err := r.Queries.ActivityPage(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("read executions: %w", err)
	}
	found := make([]*kernel.Execution, len(rows))
	for i, row := range rows {
		if found[i], err = sequencer.DecodeExecution(row.Admission, row.Status); err != nil {
			return nil, err
		}
		if found[i].Overdue(row.Now) {
			expired, err := r.Gateway.Read(ctx, by.TenantID, found[i].Plan.ExecutionID)
			if err != nil {
				return nil, err
			}
			found[i] = expired.Execution
		}
	}
	return found, nil
}
