package graph

import (
	"context"

	"interlock/db"
	"interlock/graph/generated"
	"interlock/graph/model"
	"interlock/server/bundles"
)

func (r *bundleResolver) ShortHash(ctx context.Context, obj *bundles.Bundle) (string, error) {
	return obj.Hash[:12], nil
}

func (r *bundleResolver) Space(ctx context.Context, obj *bundles.Bundle) (*db.Space, error) {
	return result(load(ctx).spaces.Load(ctx, obj.SpaceID))
}

func (r *bundleResolver) Files(ctx context.Context, obj *bundles.Bundle) ([]model.BundleFile, error) {
	files, err := bundles.Files(ctx, r.read(), caller(ctx).TenantID, obj.ID)
	return listFiles(files), err
}

func (r *mutationResolver) CreateBundle(ctx context.Context, input model.NewBundleInput) (*bundles.Bundle, error) {
	files, err := bundleFiles(input.Files)
	if err != nil {
		return nil, err
	}
	return result(bundles.Create(ctx, r.DB, caller(ctx), input.Space, files))
}

func (r *mutationResolver) ValidateBundle(ctx context.Context, id string, space string) (*bundles.Bundle, error) {
	return result(bundles.Validate(ctx, r.DB, caller(ctx), space, id))
}

func (r *mutationResolver) ActivateBundle(ctx context.Context, id string, space string, gitCommit string) (*bundles.Bundle, error) {
	return result(bundles.Activate(ctx, r.DB, caller(ctx), space, id, gitCommit))
}

func (r *queryResolver) Bundles(ctx context.Context, space string, first int, after *string) (*model.Connection[bundles.Bundle], error) {
	return page(first, after, func(b bundles.Bundle) string { return b.ID.String() }, func(after string, size int32) ([]bundles.Bundle, error) {
		return bundles.List(ctx, r.read(), caller(ctx).TenantID, space, after, size)
	})
}

func (r *queryResolver) Bundle(ctx context.Context, id string, space string) (*bundles.Bundle, error) {
	return result(bundles.Get(ctx, r.read(), caller(ctx).TenantID, space, id))
}

func (r *Resolver) Bundle() generated.BundleResolver { return &bundleResolver{r} }

type bundleResolver struct{ *Resolver }
