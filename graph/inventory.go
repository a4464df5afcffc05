package graph

import (
	"context"

	"github.com/google/uuid"

	"interlock/server/facts"
	"interlock/server/fault"
	"interlock/server/names"
)

// changeResources finds resources by name, changes them, and returns the first as it then is.
func (r *Resolver) changeResources(ctx context.Context, refs []string, change func([]uuid.UUID) error) (*facts.Resource, error) {
	if len(refs) == 0 || len(refs) > names.MaxSet {
		return nil, fault.Invalid("ids", "must name from 2 to %d resources", names.MaxSet)
	}
	tenant, ids := caller(ctx).TenantID, make([]uuid.UUID, len(refs))
	for i, ref := range refs {
		resource, err := facts.FindResource(ctx, r.read(), tenant, ref)
		if err != nil {
			return nil, err
		}
		ids[i] = resource.ID
	}
	if err := change(ids); err != nil {
		return nil, err
	}
	return result(facts.FindResource(ctx, r.read(), tenant, ids[0].String()))
}
