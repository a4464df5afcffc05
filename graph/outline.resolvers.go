package graph

import (
	"context"
	"maps"
	"slices"

	"interlock/graph/generated"
	"interlock/graph/model"
	"interlock/server/policy"
)

func (r *operationResolver) IncidentRequired(ctx context.Context, obj *policy.Operation) (bool, error) {
	return obj.Contract.IncidentRequired, nil
}

func (r *operationResolver) SignalSources(ctx context.Context, obj *policy.Operation) ([]string, error) {
	if obj.Contract.Signal == nil {
		return nil, nil
	}
	return obj.Contract.Signal.Sources, nil
}

func (r *queryResolver) BundleOperations(ctx context.Context, files []model.BundleFileInput) ([]policy.Operation, error) {
	given, err := bundleFiles(files)
	if err != nil {
		return nil, err
	}
	bundle, err := policy.Compile(given)
	if err != nil {
		return nil, err
	}
	var operations []policy.Operation
	for _, name := range slices.Sorted(maps.Keys(bundle.Operations)) {
		operations = append(operations, *bundle.Operations[name])
	}
	return operations, nil
}

func (r *Resolver) Operation() generated.OperationResolver { return &operationResolver{r} }

type operationResolver struct{ *Resolver }
