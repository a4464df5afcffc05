package graph

import (
	"context"

	"interlock/db"
	"interlock/graph/generated"
	"interlock/graph/model"
	"interlock/server/activity"
	"interlock/server/identity"
	"interlock/server/names"
)

func (r *agentResolver) Space(ctx context.Context, obj *db.Agent) (*db.Space, error) {
	return result(load(ctx).spaces.Load(ctx, obj.SpaceID))
}

func (r *mutationResolver) CreateAgent(ctx context.Context, input identity.NewAgent) (*db.Agent, error) {
	return result(identity.CreateAgent(ctx, r.DB, caller(ctx), input))
}

func (r *mutationResolver) UpdateAgent(ctx context.Context, id string, input identity.AgentChange) (*db.Agent, error) {
	return result(identity.UpdateAgent(ctx, r.DB, caller(ctx), id, input))
}

func (r *queryResolver) Agents(ctx context.Context, first int, after *string) (*model.Connection[db.Agent], error) {
	return page(first, after, func(a db.Agent) string { return a.Name }, func(after string, size int32) ([]db.Agent, error) {
		return r.read().AgentPage(ctx, caller(ctx).TenantID, after, size)
	})
}

func (r *queryResolver) Agent(ctx context.Context, id string) (*db.Agent, error) {
	return result(names.Agent(ctx, r.read(), caller(ctx).TenantID, id))
}

func (r *queryResolver) Observation(ctx context.Context, agent string) (*activity.Observation, error) {
	return r.activity().Observation(ctx, caller(ctx), agent)
}

func (r *Resolver) Agent() generated.AgentResolver { return &agentResolver{r} }

type agentResolver struct{ *Resolver }
