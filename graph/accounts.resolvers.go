package graph

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"interlock/db"
	"interlock/graph/generated"
	"interlock/graph/model"
	"interlock/server/accounts"
	"interlock/server/kernel"
	"interlock/server/names"
)

func (r *accountResolver) Precondition(ctx context.Context, obj *db.Account) (kernel.Precondition, error) {
	return kernel.Precondition(obj.Precondition), nil
}

func (r *accountResolver) Settings(ctx context.Context, obj *db.Account) (jsontext.Value, error) {
	return obj.Settings, nil
}

func (r *mutationResolver) CreateAccount(ctx context.Context, input accounts.New) (*db.Account, error) {
	return result(r.Accounts.Create(ctx, caller(ctx), input))
}

func (r *mutationResolver) UpdateAccount(ctx context.Context, id string, input accounts.Change) (*db.Account, error) {
	return result(r.Accounts.Update(ctx, caller(ctx), id, input))
}

func (r *queryResolver) Accounts(ctx context.Context, first int, after *string) (*model.Connection[db.Account], error) {
	return page(first, after, func(a db.Account) string { return a.Name }, func(after string, size int32) ([]db.Account, error) {
		return r.read().AccountPage(ctx, caller(ctx).TenantID, after, size)
	})
}

func (r *queryResolver) Account(ctx context.Context, id string) (*db.Account, error) {
	return result(names.Account(ctx, r.read(), caller(ctx).TenantID, id))
}

func (r *Resolver) Account() generated.AccountResolver { return &accountResolver{r} }

type accountResolver struct{ *Resolver }
