package graph

import (
	"context"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/impact"
	"interlock/server/kernel"
)

func (r *Resolver) impact() impact.Reader {
	return impact.Reader{Queries: r.read(), Sequencer: r.Sequencer}
}

// surgedLimits finds the limit that each surge was proposed for, if it still stands.
func (r *Resolver) surgedLimits(_ context.Context, tenant uuid.UUID, surges []*db.Surge) (map[*db.Surge]*kernel.Usage, error) {
	all, err := r.impact().Limits(tenant)
	found := map[*db.Surge]*kernel.Usage{}
	for _, s := range surges {
		found[s] = nil
		for i, u := range all {
			if u.Space == s.SpaceID && u.Limit.Hash == s.LimitHash {
				found[s] = &all[i]
			}
		}
	}
	return found, err
}
