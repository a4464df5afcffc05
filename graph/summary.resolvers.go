package graph

import (
	"context"
	"strings"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/graph/generated"
	"interlock/graph/model"
	"interlock/server/activity"
	"interlock/server/kernel"
)

func (r *activityCountResolver) Agent(ctx context.Context, obj *db.TallySummaryRow) (*string, error) {
	if obj.AgentID == uuid.Nil {
		return nil, nil
	}
	agent, err := load(ctx).names.Load(ctx, obj.AgentID)
	return &agent.Name, err
}

func (r *activityCountResolver) State(ctx context.Context, obj *db.TallySummaryRow) (*kernel.State, error) {
	return (*kernel.State)(optional(obj.State)), nil
}

func (r *activityCountResolver) Would(ctx context.Context, obj *db.TallySummaryRow) (*kernel.Effect, error) {
	return (*kernel.Effect)(optional(obj.Would)), nil
}

func (r *queryResolver) ActivitySummary(ctx context.Context, filter activity.Filter, by []string, bucket string) ([]db.TallySummaryRow, error) {
	return r.activity().Summary(ctx, caller(ctx), filter, strings.Fields(strings.ToUpper(strings.Join(by, " "))), strings.ToUpper(bucket))
}

func (r *queryResolver) Refusals(ctx context.Context, first int, after *string) (*model.Connection[activity.Refusal], error) {
	return page(first, after, func(f activity.Refusal) int64 { return f.Seq }, func(before int64, size int32) ([]activity.Refusal, error) {
		return r.activity().Refusals(ctx, caller(ctx).TenantID, before, size)
	})
}

func (r *subscriptionResolver) Changes(ctx context.Context) (<-chan int, error) {
	return r.Resolver.Changes.Follow(ctx, caller(ctx))
}

func (r *subscriptionResolver) ExecutionChanged(ctx context.Context, id string) (<-chan *model.Execution, error) {
	found, err := r.activity().Execution(ctx, caller(ctx), id)
	if err != nil {
		return nil, err
	}
	return r.followExecution(ctx, found)
}

func (r *Resolver) ActivityCount() generated.ActivityCountResolver { return &activityCountResolver{r} }

func (r *Resolver) Subscription() generated.SubscriptionResolver { return &subscriptionResolver{r} }

type (
	activityCountResolver struct{ *Resolver }
	subscriptionResolver  struct{ *Resolver }
)
