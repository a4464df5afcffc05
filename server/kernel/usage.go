package kernel

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"

	"interlock/server/policy"
)

// lookAhead is how many charges are examined to say when capacity frees.
const lookAhead = 10_000

// Usage is how full one limit is.
type Usage struct {
	Ceiling
	Space  uuid.UUID // whose bundle declares it
	Shares []Share   // the allowances in use, fullest first
}

// Share is the use of one allowance: the tenant's, or a space's, agent's, account's or group's.
type Share struct {
	ID      uuid.UUID
	Group   string
	Used    int
	FreesAt time.Time // when Used next falls; zero if that waits on a settlement
}

// Usage returns how full each active limit is.
func (k *Kernel) Usage(now time.Time) (all []Usage) {
	k.Ledger.advance(now)
	for space, bundle := range k.bundles {
		for _, limit := range bundle.Limits {
			all = append(all, Usage{Ceiling: k.ceiling(now, limit, space), Space: space, Shares: k.Ledger.shares(limit, space)})
		}
	}
	slices.SortFunc(all, func(a, b Usage) int {
		return cmp.Or(cmp.Compare(a.Limit.ID, b.Limit.ID), slices.Compare(a.Space[:], b.Space[:]))
	})
	return all
}

func (l *Ledger) shares(limit *policy.Limit, space uuid.UUID) (shares []Share) {
	m := l.meter(gauge{limit: limit})
	frees := m.frees(l)
	for h, used := range m.used {
		if limit.Scope != policy.ScopeSpace || h.id == space {
			shares = append(shares, Share{ID: h.id, Group: h.group, Used: used, FreesAt: frees[h]})
		}
	}
	slices.SortFunc(shares, func(a, b Share) int {
		return cmp.Or(cmp.Compare(b.Used, a.Used), slices.Compare(a.ID[:], b.ID[:]), cmp.Compare(a.Group, b.Group))
	})
	return shares
}

// frees rolls the window forward in imagination, until each holder's use has fallen.
func (m *meter) frees(l *Ledger) map[holder]time.Time {
	at, gone := map[holder]time.Time{}, map[holding]int{}
	window := l.confirmed[m.oldest-l.forgotten:]
	for i := 0; i < min(len(window), lookAhead) && len(at) < len(m.used); i++ {
		if e := window[i]; m.counts(e) {
			for h := range holders(m.limit.Scope, e.profile) {
				key := holding{h, e.target}
				if gone[key]++; at[h].IsZero() && gone[key] >= m.targets[key] {
					at[h] = time.UnixMicro(e.at).Add(m.limit.Window).UTC()
				}
			}
		}
	}
	return at
}

// Headroom is how full a limit is for one plan.
type Headroom struct {
	Ceiling
	Used int // in the fullest allowance that the plan would use
}

// Headroom returns the limits that a plan would count against, as they are now.
func (k *Kernel) Headroom(now time.Time, plan *Plan) (all []Headroom) {
	k.Ledger.advance(now)
	profile := plan.profile(plan.Agent.Groups, false)
	for _, limit := range k.limits[plan.Agent.SpaceID] {
		if !limit.Covers(profile.Action, profile.Facts) {
			continue
		}
		fullest := -1
		for h := range holders(limit.Scope, profile) {
			fullest = max(fullest, k.Ledger.meter(gauge{limit: limit}).used[h])
		}
		if fullest >= 0 {
			all = append(all, Headroom{Ceiling: k.ceiling(now, limit, plan.Agent.SpaceID), Used: fullest})
		}
	}
	return all
}
