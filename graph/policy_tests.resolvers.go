package graph

import (
	"context"

	"interlock/graph/model"
	"interlock/server/bundles"
	"interlock/server/policytest"
)

func (r *queryResolver) ActiveBundle(ctx context.Context, space string) (*bundles.Bundle, error) {
	return result(bundles.Active(ctx, r.read(), caller(ctx).TenantID, space))
}

func (r *queryResolver) StarterBundle(ctx context.Context, endpoints string, identities string) ([]model.BundleFile, error) {
	files, err := policytest.Starter(policytest.Accounts{Endpoints: endpoints, Identities: identities})
	return listFiles(files), err
}

func (r *queryResolver) TestBundle(ctx context.Context, files []model.BundleFileInput) ([]policytest.Result, error) {
	given, err := bundleFiles(files)
	if err != nil {
		return nil, err
	}
	return policytest.Run(given)
}
