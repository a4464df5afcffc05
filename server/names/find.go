package names

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/fault"
	"interlock/server/wire"
)

// DefaultSpace is the space that every tenant starts with.
const DefaultSpace = "default"

const maxRef = 254 // the longest mail address

// Find looks up a tenant's thing by ref, its name or id. One that is missing,
// or is another tenant's, is a NOT_FOUND whose field is noun.
func Find[Row any](ctx context.Context, noun string, query func(context.Context, uuid.UUID, string) (Row, error), tenant uuid.UUID, ref string) (Row, error) {
	if ref == "" {
		return *new(Row), fault.Invalid(noun, "is required")
	}
	if err := wire.Line(noun, ref, maxRef); err != nil {
		return *new(Row), err
	}
	row, err := query(ctx, tenant, ref)
	if errors.Is(err, pgx.ErrNoRows) {
		return row, Missing(noun, ref)
	}
	if err != nil {
		return row, fmt.Errorf("find %s %q: %w", noun, ref, err)
	}
	return row, nil
}

// Missing returns the NOT_FOUND for a name or id that fits nothing.
func Missing(noun, ref string) error {
	missing := fault.New(fault.NotFound, "there is no %s %.80q", noun, ref)
	missing.Field = noun
	return missing
}

// Space finds a space. An empty ref means the default one.
func Space(ctx context.Context, q *db.Queries, tenant uuid.UUID, ref string) (db.Space, error) {
	if ref == "" {
		ref = DefaultSpace
	}
	return Find(ctx, "space", q.SpaceFind, tenant, ref)
}

// Agent finds an agent, disabled or not.
func Agent(ctx context.Context, q *db.Queries, tenant uuid.UUID, ref string) (db.Agent, error) {
	return Find(ctx, "agent", q.AgentFind, tenant, ref)
}

// Account finds an account.
func Account(ctx context.Context, q *db.Queries, tenant uuid.UUID, ref string) (db.Account, error) {
	return Find(ctx, "account", q.AccountFind, tenant, ref)
}

// Person finds, by mail address or id, a person who has not been removed.
func Person(ctx context.Context, q *db.Queries, tenant uuid.UUID, ref string) (db.Person, error) {
	return Find(ctx, "person", q.PersonFind, tenant, ref)
}
