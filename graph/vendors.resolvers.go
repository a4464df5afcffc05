package graph

import (
	"context"

	"interlock/db"
	"interlock/server/connections"
)

func (r *accountResolver) Sync(ctx context.Context, obj *db.Account) (*db.SyncGetRow, error) {
	return r.Vendors.Status(ctx, obj)
}

func (r *mutationResolver) TestAccount(ctx context.Context, id string) (*connections.Report, error) {
	return result(r.Vendors.Test(ctx, caller(ctx), id))
}

func (r *mutationResolver) SyncAccount(ctx context.Context, id string) (*db.Account, error) {
	return r.Vendors.RequestSync(ctx, caller(ctx), id)
}
