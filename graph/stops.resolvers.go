package graph

import (
	"context"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/graph/generated"
	"interlock/graph/model"
	"interlock/server/tenants"
)

func (r *mutationResolver) Stop(ctx context.Context, scope string, subject string, reason string) (*db.Stop, error) {
	return result(tenants.Stop(ctx, r.DB, caller(ctx), tenants.Scope(scope), subject, reason))
}

func (r *mutationResolver) Resume(ctx context.Context, scope string, subject string) (*db.Stop, error) {
	return result(tenants.Resume(ctx, r.DB, caller(ctx), tenants.Scope(scope), subject))
}

func (r *queryResolver) Stops(ctx context.Context, first int, after *string) (*model.Connection[db.Stop], error) {
	return page(first, after, func(s db.Stop) string { return s.Scope + "/" + s.Subject }, func(after string, size int32) ([]db.Stop, error) {
		return r.read().StopPage(ctx, caller(ctx).TenantID, after, size)
	})
}

func (r *stopResolver) Subject(ctx context.Context, obj *db.Stop) (*string, error) {
	switch tenants.Scope(obj.Scope) {
	case tenants.ScopeTenant:
		return nil, nil
	case tenants.ScopeAction:
		return &obj.Subject, nil
	default:
		subject, err := load(ctx).names.Load(ctx, uuid.MustParse(obj.Subject))
		return &subject.Name, err
	}
}

func (r *Resolver) Stop() generated.StopResolver { return &stopResolver{r} }

type stopResolver struct{ *Resolver }
