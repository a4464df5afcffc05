package graph

import (
	"context"

	"interlock/graph/model"
	"interlock/server/facts"
)

func (r *mutationResolver) RegisterSource(ctx context.Context, name string, kind string, input model.SourceInput, lifetimeSeconds int) (*facts.Enrolment, error) {
	return result(facts.EnrolSource(ctx, r.DB, caller(ctx), name, facts.SourceKind(kind), sourceSettings(input), tokenLifetime(lifetimeSeconds)))
}

func (r *mutationResolver) UpdateSource(ctx context.Context, id string, input model.SourceInput) (*facts.SourceStatus, error) {
	return r.withStatus(ctx)(facts.UpdateSource(ctx, r.DB, caller(ctx), id, sourceSettings(input)))
}

func (r *mutationResolver) RotateSource(ctx context.Context, id string, overlapSeconds int, lifetimeSeconds int) (*facts.Enrolment, error) {
	return result(facts.RotateSource(ctx, r.DB, caller(ctx), id, seconds(overlapSeconds), tokenLifetime(lifetimeSeconds)))
}

func (r *mutationResolver) RevokeSource(ctx context.Context, id string) (*facts.SourceStatus, error) {
	return r.withStatus(ctx)(facts.RevokeSource(ctx, r.DB, caller(ctx), id))
}

func (r *mutationResolver) ForgetSource(ctx context.Context, id string) (*model.ForgottenSource, error) {
	resources, err := facts.ForgetSource(ctx, r.DB, caller(ctx), id)
	return result(model.ForgottenSource{Resources: resources}, err)
}

func (r *queryResolver) Sources(ctx context.Context, first int, after *string) (*model.Connection[facts.SourceStatus], error) {
	return page(first, after, func(s facts.SourceStatus) string { return s.Name }, func(after string, size int32) ([]facts.SourceStatus, error) {
		return facts.ListSources(ctx, r.read(), caller(ctx).TenantID, after, size)
	})
}

func (r *queryResolver) Source(ctx context.Context, id string) (*facts.SourceStatus, error) {
	return r.withStatus(ctx)(facts.FindSource(ctx, r.read(), caller(ctx).TenantID, id))
}

func (r *queryResolver) Signals(ctx context.Context, filter facts.SignalFilter, first int, after *string) (*model.Connection[facts.StoredSignal], error) {
	return page(first, after, facts.StoredSignal.Place, func(before facts.SignalPlace, size int32) ([]facts.StoredSignal, error) {
		return facts.ListSignals(ctx, r.Reads, caller(ctx).TenantID, filter, before, size)
	})
}
