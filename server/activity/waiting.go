package activity

import (
	"context"

	"interlock/db"
	"interlock/server/identity"
)

// Waiting counts the pending approvals, and the executions that need attention.
func (r Reader) Waiting(ctx context.Context, by identity.Principal) (db.ActivityCountWaitingRow, error) {
	spaces, err := r.VisibleSpaces(ctx, by)
	if err != nil {
		return db.ActivityCountWaitingRow{}, err
	}
	return r.Queries.ActivityCountWaiting(ctx, by.TenantID, spaces)
}
