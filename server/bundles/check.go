package bundles

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/policy"
)

func compile(ctx context.Context, q *db.Queries, tenant, id uuid.UUID) (policy.Files, *policy.Bundle, error) {
	files, err := Files(ctx, q, tenant, id)
	if err != nil {
		return nil, nil, err
	}
	compiled, err := policy.Compile(files)
	return files, compiled, err
}

// checkNames refuses a bundle that names something which the tenant lacks.
// Disabled agents and retired resources count: their names are no typos, and
// disabling an agent must not stand in the way of a rollback.
func checkNames(ctx context.Context, q *db.Queries, tenant, space uuid.UUID, b *policy.Bundle) error {
	// A rule can spell a NUL, which names nothing and which PostgreSQL refuses to look for.
	resources := slices.DeleteFunc(slices.Concat(b.Resources(policy.Endpoint), b.Resources(policy.Identity)),
		func(name string) bool { return strings.ContainsRune(name, 0) })
	rows, err := q.BundleNames(ctx, tenant, resources, space)
	if err != nil {
		return fmt.Errorf("look up the bundle's names: %w", err)
	}
	found := map[string][]string{}
	for _, row := range rows {
		found[row.Kind] = append(found[row.Kind], row.Name)
	}
	stored, err := q.ConfigAccounts(ctx, tenant)
	if err != nil {
		return fmt.Errorf("read accounts: %w", err)
	}
	accounts, sendable := map[string]policy.ResourceType{}, map[string][]string{}
	for i := range stored {
		accounts[stored[i].Name], sendable[stored[i].Name] = policy.ResourceType(stored[i].ResourceType), stored[i].Actions
	}
	return b.CheckNames(policy.Names{
		Agents: found["agent"], Groups: found["group"], Spaces: found["space"], Accounts: accounts, Sendable: sendable,
		SignalSources: found["signal source"], ApproverGroups: found["approver group"],
		Endpoints: found["endpoint"], Identities: found["identity"],
	})
}
