package graph

import (
	"context"

	"interlock/db"
	"interlock/graph/generated"
	"interlock/server/identity"
	"interlock/server/sso"
)

func (r *mutationResolver) CreatePasswordLink(ctx context.Context, id string) (*identity.Link, error) {
	return result(identity.IssueLink(ctx, r.DB, caller(ctx), id))
}

func (r *mutationResolver) BeginTotp(ctx context.Context, password string) (*identity.Enrolment, error) {
	return result(identity.BeginTOTP(ctx, db.New(r.DB), r.Accounts.Ring, caller(ctx), password))
}

func (r *mutationResolver) ConfirmTotp(ctx context.Context, code string) (bool, error) {
	return identity.ConfirmTOTP(ctx, r.DB, r.Accounts.Ring, caller(ctx), code)
}

func (r *mutationResolver) DisableTotp(ctx context.Context, password string) (bool, error) {
	return true, identity.DisableTOTP(ctx, r.DB, caller(ctx), password)
}

func (r *mutationResolver) RemoveTotp(ctx context.Context, id string) (*db.Person, error) {
	return result(identity.RemoveTOTP(ctx, r.DB, caller(ctx), id))
}

func (r *mutationResolver) SetSingleSignOn(ctx context.Context, input *sso.Provider) (*sso.Settings, error) {
	return result(r.sso().Set(ctx, caller(ctx), input))
}

func (r *passwordLinkResolver) URL(ctx context.Context, obj *identity.Link) (string, error) {
	return obj.URL(r.PublicURL), nil
}

func (r *personResolver) HasPassword(ctx context.Context, obj *db.Person) (bool, error) {
	return obj.PasswordHash != nil, nil
}

func (r *personResolver) HasTotp(ctx context.Context, obj *db.Person) (bool, error) {
	return obj.TotpStep != nil, nil
}

func (r *personResolver) UsesSingleSignOn(ctx context.Context, obj *db.Person) (bool, error) {
	return obj.SsoSubject != nil, nil
}

func (r *queryResolver) SingleSignOn(ctx context.Context) (*sso.Settings, error) {
	return result(r.sso().Get(ctx, caller(ctx).TenantID))
}

func (r *Resolver) PasswordLink() generated.PasswordLinkResolver { return &passwordLinkResolver{r} }

type passwordLinkResolver struct{ *Resolver }
