package graph

import (
	"context"

	"interlock/graph/generated"
	"interlock/graph/model"
	"interlock/server/activity"
	"interlock/server/execute"
)

func (r *approvalResolver) URL(ctx context.Context, obj *model.Approval) (string, error) {
	return r.PublicURL + "/approvals/" + obj.ID.String(), nil
}

func (r *mutationResolver) DecideApproval(ctx context.Context, id string, planHash string, approve bool, comment *string) (*model.Approval, error) {
	held, err := r.activity().Approval(ctx, caller(ctx), id)
	if err != nil {
		return nil, err
	}
	decision := execute.Decision{Approval: held.Approval.ID, PlanHash: planHash, Approve: approve}
	if comment != nil {
		decision.Comment = *comment
	}
	decided, err := r.Gateway.Decide(ctx, caller(ctx), decision)
	if err != nil {
		return nil, err
	}
	return new(model.NewApproval(decided)), nil
}

func (r *queryResolver) Approvals(ctx context.Context, filter activity.ApprovalFilter, first int, after *string) (*model.Connection[model.Approval], error) {
	return page(first, after, func(a model.Approval) int64 { return a.Execution.Number }, func(before int64, size int32) ([]model.Approval, error) {
		found, err := r.activity().Approvals(ctx, caller(ctx), filter, before, size)
		return each(found, model.NewApproval), err
	})
}

func (r *queryResolver) Approval(ctx context.Context, id string) (*model.Approval, error) {
	held, err := r.activity().Approval(ctx, caller(ctx), id)
	if err != nil {
		return nil, err
	}
	return new(model.NewApproval(held)), nil
}

func (r *Resolver) Approval() generated.ApprovalResolver { return &approvalResolver{r} }

type approvalResolver struct{ *Resolver }
