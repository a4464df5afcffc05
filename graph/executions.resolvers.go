package graph

import (
	"context"

	"interlock/graph/generated"
	"interlock/graph/model"
	"interlock/server/activity"
	"interlock/server/kernel"
)

func (r *decisionResolver) Reason(ctx context.Context, obj *kernel.Decision) (*string, error) {
	return optional(obj.Reason), nil
}

func (r *dispatchResolver) Outcome(ctx context.Context, obj *kernel.Dispatch) (*string, error) {
	return optional(obj.Outcome), nil
}

func (r *executionResolver) Compromise(ctx context.Context, obj *model.Execution) (*string, error) {
	return optional(obj.Compromise), nil
}

func (r *executionResolver) Effect(ctx context.Context, obj *model.Execution) (*string, error) {
	return optional(obj.Effect()), nil
}

func (r *executionResolver) Timeline(ctx context.Context, obj *model.Execution) ([]activity.Step, error) {
	return load(ctx).timelines.Load(ctx, obj.ID)
}

func (r *queryResolver) Executions(ctx context.Context, filter activity.Filter, first int, after *string) (*model.Connection[model.Execution], error) {
	return page(first, after, func(e model.Execution) int64 { return e.Number }, func(before int64, size int32) ([]model.Execution, error) {
		found, err := r.activity().Executions(ctx, caller(ctx), filter, before, size)
		return each(found, model.NewExecution), err
	})
}

func (r *queryResolver) Execution(ctx context.Context, id string) (*model.Execution, error) {
	found, err := r.activity().Execution(ctx, caller(ctx), id)
	if err != nil {
		return nil, err
	}
	return new(model.NewExecution(found)), nil
}

func (r *Resolver) Decision() generated.DecisionResolver { return &decisionResolver{r} }

func (r *Resolver) Dispatch() generated.DispatchResolver { return &dispatchResolver{r} }

func (r *Resolver) Execution() generated.ExecutionResolver { return &executionResolver{r} }

type (
	decisionResolver  struct{ *Resolver }
	dispatchResolver  struct{ *Resolver }
	executionResolver struct{ *Resolver }
)
