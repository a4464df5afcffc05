package graph

import (
	"context"

	"interlock/graph/model"
	"interlock/server/activity"
	"interlock/server/policy"
)

func (r *executionResolver) ActionType(ctx context.Context, obj *model.Execution) (*policy.Action, error) {
	bundle, err := load(ctx).decidedBy.Load(ctx, obj.BundleHash)
	if err != nil {
		return nil, err
	}
	return bundle.Actions[obj.Action], nil
}

func (r *executionResolver) Rules(ctx context.Context, obj *model.Execution) ([]policy.Rule, error) {
	bundle, err := load(ctx).decidedBy.Load(ctx, obj.BundleHash)
	if err != nil {
		return nil, err
	}
	return activity.Rules(bundle, &obj.Decision), nil
}
