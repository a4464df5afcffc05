package graph

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"interlock/db"
	"interlock/graph/generated"
	"interlock/graph/model"
	"interlock/server/facts"
	"interlock/server/names"
)

func (r *accountResolver) Inventory(ctx context.Context, obj *db.Account) (*db.ResourceCountByAccountRow, error) {
	return result(load(ctx).inventories.Load(ctx, obj.ID))
}

func (r *accountResolver) ClassificationRules(ctx context.Context, obj *db.Account) ([]facts.Rule, error) {
	stored, err := load(ctx).classifications.Load(ctx, obj.ID)
	if err != nil {
		return nil, err
	}
	var rules []facts.Rule
	err = json.Unmarshal(stored.Rules, &rules)
	return rules, err
}

func (r *incidentCoverageResolver) Unmatched(ctx context.Context, obj *facts.Coverage) ([]string, error) {
	unmatched := make([]string, len(obj.Unmatched))
	for i, target := range obj.Unmatched {
		unmatched[i] = target.Value
	}
	return unmatched, nil
}

func (r *inventoryRecordResolver) Source(ctx context.Context, obj *facts.Record) (string, error) {
	source, err := load(ctx).names.Load(ctx, obj.Source)
	return source.Name, err
}

func (r *mutationResolver) ClassifyResources(ctx context.Context, account string, rules []facts.Rule) (*db.Account, error) {
	if err := facts.Classify(ctx, r.DB, caller(ctx), account, rules); err != nil {
		return nil, err
	}
	return result(names.Account(ctx, r.read(), caller(ctx).TenantID, account))
}

func (r *mutationResolver) SetResourceRetired(ctx context.Context, id string, retired bool) (*facts.Resource, error) {
	return r.changeResources(ctx, []string{id}, func(ids []uuid.UUID) error { return facts.SetRetired(ctx, r.DB, caller(ctx), ids[0], retired) })
}

func (r *mutationResolver) LinkResources(ctx context.Context, ids []string) (*facts.Resource, error) {
	return r.changeResources(ctx, ids, func(ids []uuid.UUID) error { return facts.Link(ctx, r.DB, caller(ctx), ids) })
}

func (r *mutationResolver) LinkAccounts(ctx context.Context, account string, to string, dryRun bool) (*facts.Linking, error) {
	return result(facts.LinkAccounts(ctx, r.DB, caller(ctx), account, to, dryRun))
}

func (r *mutationResolver) UnlinkResource(ctx context.Context, id string) (*facts.Resource, error) {
	return r.changeResources(ctx, []string{id}, func(ids []uuid.UUID) error { return facts.Unlink(ctx, r.DB, caller(ctx), ids[0]) })
}

func (r *mutationResolver) PutIncident(ctx context.Context, input facts.Incident) (*facts.Coverage, error) {
	return result(facts.PutIncident(ctx, r.DB, caller(ctx), input))
}

func (r *queryResolver) Resources(ctx context.Context, filter facts.ResourceFilter, first int, after *string) (*model.Connection[facts.Resource], error) {
	position := func(r facts.Resource) facts.Position { return facts.Position{r.Account, r.ProviderID} }
	return page(first, after, position, func(after facts.Position, size int32) ([]facts.Resource, error) {
		return facts.Resources(ctx, r.read(), caller(ctx).TenantID, filter, after, size)
	})
}

func (r *queryResolver) Resource(ctx context.Context, id string) (*facts.Resource, error) {
	return result(facts.FindResource(ctx, r.read(), caller(ctx).TenantID, id))
}

func (r *queryResolver) Incidents(ctx context.Context, first int, after *string) (*model.Connection[db.IncidentPageRow], error) {
	return page(first, after, func(i db.IncidentPageRow) *uuid.UUID { return &i.ID }, func(before *uuid.UUID, size int32) ([]db.IncidentPageRow, error) {
		return r.read().IncidentPage(ctx, caller(ctx).TenantID, before, size)
	})
}

func (r *Resolver) IncidentCoverage() generated.IncidentCoverageResolver {
	return &incidentCoverageResolver{r}
}

func (r *Resolver) InventoryRecord() generated.InventoryRecordResolver {
	return &inventoryRecordResolver{r}
}

type (
	incidentCoverageResolver struct{ *Resolver }
	inventoryRecordResolver  struct{ *Resolver }
)
