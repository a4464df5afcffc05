package graph

import (
	"context"

	"interlock/db"
	"interlock/graph/model"
	"interlock/server/tenants"
)

func (r *mutationResolver) UpdateSettings(ctx context.Context, input tenants.SettingsChange) (*db.Tenant, error) {
	return result(tenants.UpdateSettings(ctx, r.DB, caller(ctx), input))
}

func (r *mutationResolver) CreateSpace(ctx context.Context, name string) (*db.Space, error) {
	return result(tenants.CreateSpace(ctx, r.DB, caller(ctx), name))
}

func (r *queryResolver) Tenant(ctx context.Context) (*db.Tenant, error) {
	return result(r.read().TenantGet(ctx, caller(ctx).TenantID))
}

func (r *queryResolver) Spaces(ctx context.Context, first int, after *string) (*model.Connection[db.Space], error) {
	return page(first, after, func(s db.Space) string { return s.Name }, func(after string, size int32) ([]db.Space, error) {
		return r.read().SpacePage(ctx, caller(ctx).TenantID, after, size)
	})
}
