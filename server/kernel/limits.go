package kernel

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/google/uuid"

	"interlock/server/policy"
)

// bindingLimits returns the limits that bind each space, sorted by id: its own,
// and every other space's tenant, group and account limits.
func bindingLimits(bundles map[uuid.UUID]*policy.Bundle) map[uuid.UUID][]*policy.Limit {
	binding := map[uuid.UUID][]*policy.Limit{}
	for space := range bundles {
		var limits []*policy.Limit
		for owner, bundle := range bundles {
			for _, limit := range bundle.Limits {
				if owner == space || limit.Shared() {
					limits = append(limits, limit)
				}
			}
		}
		slices.SortFunc(limits, func(a, b *policy.Limit) int { return cmp.Compare(a.ID, b.ID) })
		binding[space] = limits
	}
	return binding
}

// useWith returns how full the fullest allowance would be with one more charge.
func (l *Ledger) useWith(g gauge, target uuid.UUID, p *Profile) (fullest int) {
	if !g.limit.Covers(p.Action, p.Facts) {
		return 0
	}
	m := l.meter(g)
	for holder := range holders(g.limit.Scope, p) {
		used := m.used[holder]
		if g.limit.CountExecutions || m.targets[holding{holder, target}] == 0 {
			used++
		}
		fullest = max(fullest, used)
	}
	return fullest
}

// holder is whoever has an allowance under a limit: the tenant, or one space,
// agent, account or group.
type holder struct {
	id    uuid.UUID
	group string
}

// holders yields those whose allowance a charge uses. An agent in several
// groups uses each one's.
func holders(scope policy.Scope, p *Profile) iter.Seq[holder] {
	return func(yield func(holder) bool) {
		switch scope {
		case policy.ScopeTenant:
			yield(holder{})
		case policy.ScopeSpace:
			yield(holder{id: p.Space})
		case policy.ScopeAgent:
			yield(holder{id: p.Agent})
		case policy.ScopeAccount:
			yield(holder{id: p.Account})
		case policy.ScopeGroup:
			for _, group := range p.Groups {
				if !yield(holder{group: group}) {
					return
				}
			}
		}
	}
}

// gauge is a limit, as live requests see it or as observed ones do.
type gauge struct {
	limit    *policy.Limit
	observed bool
}

func (g gauge) counts(e entry) bool { return (g.observed || !e.wouldBe) && Counts(g.limit, e.profile) }

// meter is one gauge's running totals, so that a check never scans its window.
type meter struct {
	gauge
	oldest  int // position of the first confirmed charge still in the window
	used    map[holder]int
	targets map[holding]int // charges by target, when distinct targets are counted
}

type holding struct {
	holder holder
	target uuid.UUID
}

// meter returns a gauge's meter, counting the past if it is new.
func (l *Ledger) meter(g gauge) *meter {
	if m := l.meters[g]; m != nil {
		return m
	}
	first, _ := slices.BinarySearchFunc(l.confirmed, l.now-g.limit.Window.Microseconds()+1, func(e entry, at int64) int { return cmp.Compare(e.at, at) })
	m := &meter{gauge: g, oldest: l.forgotten + first, used: map[holder]int{}, targets: map[holding]int{}}
	for _, e := range l.confirmed[first:] {
		m.count(e, +1)
	}
	for _, e := range l.unresolved {
		m.count(e, +1)
	}
	l.meters[g] = m
	return m
}

// keepMeters drops the meters of limits that no longer bind anyone.
func (l *Ledger) keepMeters(binding map[uuid.UUID][]*policy.Limit) {
	active := slices.Concat(slices.Collect(maps.Values(binding))...)
	maps.DeleteFunc(l.meters, func(g gauge, _ *meter) bool { return !slices.Contains(active, g.limit) })
}

// roll takes out the confirmed charges that have left the window.
func (m *meter) roll(l *Ledger) {
	for _, e := range l.confirmed[m.oldest-l.forgotten:] {
		if e.at+m.limit.Window.Microseconds() > l.now {
			return
		}
		m.count(e, -1)
		m.oldest++
	}
}

// Counts reports whether a limit counts a charge. A review limit is about
// unattended actions, so it passes over approved ones.
func Counts(limit *policy.Limit, p *Profile) bool {
	return (!limit.Review || !p.Approved) && limit.Covers(p.Action, p.Facts)
}

// count adds a charge to the totals, or takes it out.
func (m *meter) count(e entry, by int) {
	if !m.counts(e) {
		return
	}
	for holder := range holders(m.limit.Scope, e.profile) {
		if !m.limit.CountExecutions {
			key := holding{holder, e.target}
			before := m.targets[key]
			tally(m.targets, key, by)
			if before > 0 && before+by > 0 {
				continue
			}
		}
		tally(m.used, holder, by)
	}
}
