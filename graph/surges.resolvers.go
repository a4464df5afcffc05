package graph

import (
	"context"
	"time"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/graph/generated"
	"interlock/graph/model"
	"interlock/server/kernel"
	"interlock/server/surges"
)

func (r *limitUsageResolver) SurgeID(ctx context.Context, obj *kernel.Usage) (*string, error) {
	if obj.Surge == nil {
		return nil, nil
	}
	return new(obj.Surge.ID.String()), nil
}

func (r *limitUsageResolver) SurgeUntil(ctx context.Context, obj *kernel.Usage) (*time.Time, error) {
	if obj.Surge == nil {
		return nil, nil
	}
	return new(obj.Surge.Until()), nil
}

func (r *mutationResolver) ProposeSurge(ctx context.Context, input surges.Proposal) (*db.Surge, error) {
	return result(surges.Propose(ctx, r.DB, caller(ctx), input))
}

func (r *mutationResolver) ConfirmSurge(ctx context.Context, id string) (*db.Surge, error) {
	return result(surges.Confirm(ctx, r.DB, caller(ctx), id))
}

func (r *mutationResolver) EndSurge(ctx context.Context, id string) (*db.Surge, error) {
	return result(surges.End(ctx, r.DB, caller(ctx), id))
}

func (r *queryResolver) Surges(ctx context.Context, open bool, first int, after *string) (*model.Connection[db.Surge], error) {
	return page(first, after, func(s db.Surge) *uuid.UUID { return &s.ID }, func(before *uuid.UUID, size int32) ([]db.Surge, error) {
		return r.activity().Surges(ctx, caller(ctx), open, before, size)
	})
}

func (r *queryResolver) Surge(ctx context.Context, id string) (*db.Surge, error) {
	return result(r.activity().Surge(ctx, caller(ctx), id))
}

func (r *surgeResolver) State(ctx context.Context, obj *db.Surge) (surges.State, error) {
	return surges.StateOf(obj, time.Now()), nil
}

func (r *surgeResolver) Space(ctx context.Context, obj *db.Surge) (*db.Space, error) {
	return result(load(ctx).spaces.Load(ctx, obj.SpaceID))
}

func (r *surgeResolver) Usage(ctx context.Context, obj *db.Surge) (*kernel.Usage, error) {
	return load(ctx).surged.Load(ctx, obj)
}

func (r *surgeResolver) URL(ctx context.Context, obj *db.Surge) (string, error) {
	return r.PublicURL + "/surges/" + obj.ID.String(), nil
}

func (r *Resolver) Surge() generated.SurgeResolver { return &surgeResolver{r} }

type surgeResolver struct{ *Resolver }
