package impact

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/kernel"
	"interlock/server/names"
	"interlock/server/policy"
	"interlock/server/sequencer"
)

// Charge is an entry in the ledger, as people see it.
type Charge struct {
	kernel.Charge
	Seq                          int64 // of its last change
	Ref, Action, Name, Reference string
	Approved                     bool
	CreatedAt, StopsCountingAt   time.Time // the second is set only when listed for a limit
}

// Filter says which charges to list.
type Filter struct {
	State kernel.ChargeState
	// Limit, with the Space that declares it, keeps the charges that a limit counts now.
	Limit, Space string
}

// Ledger lists charges by their last change, newest first.
func (r Reader) Ledger(ctx context.Context, tenant uuid.UUID, f Filter, before int64, size int32) (found []Charge, _ error) {
	params := db.ChargePageParams{TenantID: tenant, State: string(f.State), Before: before, Size: size}
	usage, err := r.narrow(ctx, f, &params)
	if err != nil {
		return nil, err
	}
	for ; ; params.Size = 2000 {
		rows, err := r.Queries.ChargePage(ctx, params)
		if err != nil {
			return nil, fmt.Errorf("read the ledger: %w", err)
		}
		for i := range rows {
			c, err := present(&rows[i])
			if err != nil {
				return nil, err
			}
			if usage == nil || c.countedBy(usage) {
				if found = append(found, c); len(found) == int(size) {
					return found, nil
				}
			}
			params.Before = c.Seq
		}
		if len(rows) < int(params.Size) {
			return found, nil
		}
	}
}

// narrow finds the filter's limit, and leaves out what that limit cannot count.
func (r Reader) narrow(ctx context.Context, f Filter, params *db.ChargePageParams) (*kernel.Usage, error) {
	if f.Limit == "" {
		return nil, nil
	}
	space, err := names.Space(ctx, r.Queries, params.TenantID, f.Space)
	if err != nil {
		return nil, err
	}
	all, err := r.Limits(params.TenantID)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(all, func(u kernel.Usage) bool { return u.Space == space.ID && u.Limit.ID == f.Limit })
	if i < 0 {
		return nil, names.Missing("limit", f.Limit)
	}
	params.Since = new(time.Now().Add(-all[i].Limit.Window))
	return &all[i], nil
}

func present(row *db.ChargePageRow) (Charge, error) {
	charge, err := sequencer.DecodeCharge(&row.Charge)
	if err != nil {
		return Charge{}, err
	}
	return Charge{
		Charge: charge, Seq: row.Charge.ChangedSeq, Ref: kernel.Ref(row.Number), Action: charge.Profile.Action,
		Name: row.Target, Reference: row.Reference, Approved: charge.Profile.Approved, CreatedAt: row.Charge.CreatedAt,
	}, nil
}

func (c *Charge) countedBy(u *kernel.Usage) bool {
	if c.State == kernel.Confirmed {
		c.StopsCountingAt = c.ConfirmedAt.Add(u.Limit.Window)
	}
	live := c.State == kernel.Unresolved || time.Now().Before(c.StopsCountingAt)
	return live && kernel.Counts(u.Limit, c.Profile) && (u.Limit.Scope != policy.ScopeSpace || c.Profile.Space == u.Space)
}
