package graph

import (
	"context"

	"github.com/google/uuid"

	"interlock/graph/generated"
	"interlock/graph/model"
	"interlock/server/fault"
	"interlock/server/impact"
	"interlock/server/kernel"
	"interlock/server/policy"
)

func (r *chargeResolver) Agent(ctx context.Context, obj *impact.Charge) (string, error) {
	agent, err := load(ctx).names.Load(ctx, obj.Profile.Agent)
	return agent.Name, err
}

func (r *executionResolver) Limits(ctx context.Context, obj *model.Execution) ([]kernel.Headroom, error) {
	return load(ctx).headroom.Load(ctx, obj.Whole.Plan)
}

func (r *limitResolver) Scope(ctx context.Context, obj *policy.Limit) (string, error) {
	return string(obj.Scope), nil
}

func (r *limitResolver) WindowSeconds(ctx context.Context, obj *policy.Limit) (int, error) {
	return int(obj.Window.Seconds()), nil
}

func (r *limitShareResolver) Holder(ctx context.Context, obj *kernel.Share) (*string, error) {
	if obj.ID == uuid.Nil {
		return optional(obj.Group), nil
	}
	holder, err := load(ctx).names.Load(ctx, obj.ID)
	return &holder.Name, err
}

func (r *limitUsageResolver) Space(ctx context.Context, obj *kernel.Usage) (string, error) {
	space, err := load(ctx).names.Load(ctx, obj.Space)
	return space.Name, err
}

func (r *limitUsageResolver) Used(ctx context.Context, obj *kernel.Usage) (int, error) {
	if len(obj.Shares) == 0 {
		return 0, nil
	}
	return obj.Shares[0].Used, nil
}

func (r *limitUsageResolver) History(ctx context.Context, obj *kernel.Usage, hours int) ([]impact.Point, error) {
	if hours < 1 || hours > 168 {
		return nil, fault.Invalid("hours", "must be from 1 to 168")
	}
	return load(ctx).histories.Load(ctx, impact.Series{Space: obj.Space, Limit: obj.Limit.ID, Hours: hours})
}

func (r *queryResolver) Limits(ctx context.Context) ([]kernel.Usage, error) {
	return r.impact().Limits(caller(ctx).TenantID)
}

func (r *queryResolver) ImpactLedger(ctx context.Context, filter impact.Filter, first int, after *string) (*model.Connection[impact.Charge], error) {
	return page(first, after, func(c impact.Charge) int64 { return c.Seq }, func(before int64, size int32) ([]impact.Charge, error) {
		return r.impact().Ledger(ctx, caller(ctx).TenantID, filter, before, size)
	})
}

func (r *Resolver) Charge() generated.ChargeResolver { return &chargeResolver{r} }

func (r *Resolver) Limit() generated.LimitResolver { return &limitResolver{r} }

func (r *Resolver) LimitShare() generated.LimitShareResolver { return &limitShareResolver{r} }

func (r *Resolver) LimitUsage() generated.LimitUsageResolver { return &limitUsageResolver{r} }

type (
	chargeResolver     struct{ *Resolver }
	limitResolver      struct{ *Resolver }
	limitShareResolver struct{ *Resolver }
	limitUsageResolver struct{ *Resolver }
)
