package graph

import (
	"context"

	"interlock/db"
	"interlock/graph/generated"
	"interlock/graph/model"
	"interlock/server/identity"
	"interlock/server/names"
)

func (r *mutationResolver) CreatePerson(ctx context.Context, input identity.NewPerson) (*db.Person, error) {
	return result(identity.CreatePerson(ctx, r.DB, caller(ctx), input))
}

func (r *mutationResolver) UpdatePerson(ctx context.Context, id string, input identity.PersonChange) (*db.Person, error) {
	return result(identity.UpdatePerson(ctx, r.DB, caller(ctx), id, input))
}

func (r *mutationResolver) RemovePerson(ctx context.Context, id string) (*db.Person, error) {
	return result(identity.RemovePerson(ctx, r.DB, caller(ctx), id))
}

func (r *mutationResolver) ResetPassword(ctx context.Context, id string, password string) (*db.Person, error) {
	return result(identity.ResetPassword(ctx, r.DB, caller(ctx), id, password))
}

func (r *mutationResolver) ChangePassword(ctx context.Context, current string, new string) (bool, error) {
	return true, identity.ChangePassword(ctx, r.DB, caller(ctx), current, new)
}

func (r *mutationResolver) SignOutEverywhere(ctx context.Context) (bool, error) {
	return true, identity.SignOutEverywhere(ctx, r.DB, caller(ctx), caller(ctx).ID.String())
}

func (r *personResolver) Roles(ctx context.Context, obj *db.Person) ([]identity.Role, error) {
	return identity.RolesOf(obj.Roles), nil
}

func (r *personResolver) ApproverSpaces(ctx context.Context, obj *db.Person) ([]db.Space, error) {
	return load(ctx).spaces.LoadAll(ctx, obj.ApproverSpaces)
}

func (r *queryResolver) Viewer(ctx context.Context) (*identity.Principal, error) {
	return new(caller(ctx)), nil
}

func (r *queryResolver) People(ctx context.Context, first int, after *string) (*model.Connection[db.Person], error) {
	return page(first, after, func(p db.Person) string { return p.Email }, func(after string, size int32) ([]db.Person, error) {
		return r.read().PersonPage(ctx, caller(ctx).TenantID, after, size)
	})
}

func (r *queryResolver) Person(ctx context.Context, id string) (*db.Person, error) {
	return result(names.Person(ctx, r.read(), caller(ctx).TenantID, id))
}

func (r *viewerResolver) Person(ctx context.Context, obj *identity.Principal) (*db.Person, error) {
	return result(names.Person(ctx, r.read(), obj.TenantID, obj.ID.String()))
}

func (r *Resolver) Person() generated.PersonResolver { return &personResolver{r} }

func (r *Resolver) Viewer() generated.ViewerResolver { return &viewerResolver{r} }

type (
	personResolver struct{ *Resolver }
	viewerResolver struct{ *Resolver }
)
