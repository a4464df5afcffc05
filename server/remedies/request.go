package remedies

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"

	"interlock/server/fault"
	"interlock/server/kernel"
	"interlock/server/policy"
)

// activeBundles returns a tenant's, by space. A space that has decided anything always has one.
func (d Desk) activeBundles(ctx context.Context, tenant uuid.UUID) (map[uuid.UUID]*policy.Bundle, error) {
	active, err := d.Activity.Queries.BundleListActive(ctx, tenant)
	if err != nil {
		return nil, fmt.Errorf("list active bundles: %w", err)
	}
	var hashes []string
	for _, b := range active {
		hashes = append(hashes, b.Hash)
	}
	byHash, err := d.Activity.Bundles(ctx, tenant, hashes)
	bySpace := map[uuid.UUID]*policy.Bundle{}
	for _, b := range active {
		bySpace[b.SpaceID] = byHash[b.Hash]
	}
	return bySpace, err
}

// request returns what a remedy asks for, or says why it can ask for nothing.
func request(kind kernel.Remedy, bundle *policy.Bundle, original *kernel.Plan, given policy.Arguments) (*kernel.Request, error) {
	if kind == kernel.Resubmit {
		return &original.Request, nil
	}
	resource, inverse := &original.Facts.Resource, inverseOf(bundle, original.Action)
	if inverse == "" {
		return nil, fault.New(fault.InvalidState, "%s has no inverse.", original.Action)
	}
	ops := slices.DeleteFunc(slices.Collect(maps.Values(bundle.Operations)), func(op *policy.Operation) bool {
		return op.Action.Name != inverse || op.Path != policy.PathExecute || !slices.Contains(op.Accounts, resource.Account.Name)
	})
	if len(ops) == 0 {
		return nil, fault.New(fault.InvalidState, "The active bundle has no Execute operation for %s on the account %q.", inverse, resource.Account.Name)
	}
	op := slices.MinFunc(ops, func(a, b *policy.Operation) int {
		return cmp.Or(cmp.Compare(demands(a.Contract), demands(b.Contract)), cmp.Compare(a.Name, b.Name))
	})
	r := &kernel.Request{
		Operation: op.Name, Arguments: arguments(op.Action, given, original.Request.Arguments),
		Target:    kernel.Target{Kind: kernel.ByCanonical, Value: resource.ID.String()},
		Reference: "undo " + kernel.Ref(original.Number), Case: original.Request.Case,
		Claims: kernel.Claims{IncidentID: original.Request.Claims.IncidentID},
	}
	return r, op.Action.Check(r.Arguments)
}

func inverseOf(bundle *policy.Bundle, action string) string {
	if declared := bundle.Actions[action]; declared != nil {
		return declared.Inverse
	}
	return ""
}

// demands ranks a contract by the facts that it needs, which may have gone stale since the original.
func demands(c *policy.Contract) int {
	switch {
	case c.Signal != nil:
		return 2
	case c.IncidentRequired:
		return 1
	default:
		return 0
	}
}

// arguments takes each from the person, or else from the original, or else as the first of its listed values.
func arguments(action *policy.Action, given, original policy.Arguments) policy.Arguments {
	chosen := policy.Arguments{}
	for _, p := range action.Parameters {
		if value := cmp.Or(given[p.Name], original[p.Name]); value != nil {
			chosen[p.Name] = value
		} else if len(p.Values) > 0 {
			chosen[p.Name] = p.Values[0]
		}
	}
	return chosen
}
