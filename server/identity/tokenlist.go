package identity

import (
	"context"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/names"
)

// TokenFilter says which tokens to list.
type TokenFilter struct {
	Kind         *string
	Agent        string // by name or id
	IncludeEnded bool
}

// ListTokens returns tokens older than before, newest first. An administrator
// sees all of them, and anyone else their own.
func ListTokens(ctx context.Context, q *db.Queries, by Principal, filter TokenFilter, before *uuid.UUID, size int32) ([]db.Token, error) {
	params := db.TokenPageParams{TenantID: by.TenantID, Kind: filter.Kind, IncludeEnded: filter.IncludeEnded, Before: before, Size: size}
	switch {
	case !by.Has(Admin) && filter.Agent != "":
		return nil, nil
	case !by.Has(Admin):
		params.PrincipalID = &by.ID
	case filter.Agent != "":
		agent, err := names.Agent(ctx, q, by.TenantID, filter.Agent)
		if err != nil {
			return nil, err
		}
		params.PrincipalID = &agent.ID
	}
	return q.TokenPage(ctx, params)
}
