package graph

import (
	"context"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/graph/generated"
	"interlock/graph/model"
	"interlock/server/fault"
	"interlock/server/identity"
)

func (r *mutationResolver) IssueToken(ctx context.Context, input model.NewTokenInput) (*identity.IssuedToken, error) {
	if input.LifetimeSeconds == 0 {
		return nil, fault.Invalid("lifetimeSeconds", "must be at least 1")
	}
	return result(identity.IssueToken(ctx, r.DB, caller(ctx), identity.NewToken{
		Kind: identity.TokenKind(input.Kind), Holder: input.Holder, Label: input.Label, Lifetime: seconds(input.LifetimeSeconds),
	}))
}

func (r *mutationResolver) RotateToken(ctx context.Context, id string, overlapSeconds int) (*identity.IssuedToken, error) {
	return result(identity.RotateToken(ctx, r.DB, caller(ctx), id, seconds(overlapSeconds)))
}

func (r *mutationResolver) RevokeToken(ctx context.Context, id string) (*db.Token, error) {
	return result(identity.RevokeToken(ctx, r.DB, caller(ctx), id))
}

func (r *queryResolver) Tokens(ctx context.Context, filter identity.TokenFilter, first int, after *string) (*model.Connection[db.Token], error) {
	return page(first, after, func(t db.Token) *uuid.UUID { return &t.ID }, func(before *uuid.UUID, size int32) ([]db.Token, error) {
		return identity.ListTokens(ctx, r.read(), caller(ctx), filter, before, size)
	})
}

func (r *tokenResolver) Holder(ctx context.Context, obj *db.Token) (string, error) {
	holder, err := load(ctx).names.Load(ctx, obj.PrincipalID)
	return holder.Name, err
}

func (r *Resolver) Token() generated.TokenResolver { return &tokenResolver{r} }

type tokenResolver struct{ *Resolver }
