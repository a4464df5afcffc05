package facts

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/policy"
)

// Record is an entry as it is stored, with who sent it.
type Record struct {
	Source uuid.UUID `json:"source"`
	Entry
	VersionAt time.Time `json:"version_at,omitzero"` // when this source first gave this version
}

// merged is what decisions see of a resource.
type merged struct {
	Entry
	versionAt  time.Time
	sources    []uuid.UUID // those that it rests on
	freshUntil time.Time   // zero means until changed
}

// merge takes each fact from the highest-ranked source that states it, and
// tags from all. A stale or revoked source is not passed over: the resource
// rests on it and is refused, rather than fall back on a worse guess.
func merge(records []Record, sources map[uuid.UUID]*db.Source, rules []Rule) merged {
	ranked := slices.Clone(records)
	slices.SortFunc(ranked, func(a, b Record) int {
		x, y := sources[a.Source], sources[b.Source]
		return cmp.Or(cmp.Compare(y.Rank, x.Rank), cmp.Compare(x.Name, y.Name))
	})

	var m merged
	for i := range ranked {
		m.describe(&ranked[i])
	}
	classified, ruled := classify(rules, &m.Entry), false
	m.Tags = nil

	used := make([]bool, len(ranked))
	var names Entry
	for i := range ranked {
		r := &ranked[i]
		if sources[r.Source].Rank < rulesRank {
			ruled = fill(&m.Facts, notBelow(classified, &r.Facts)) || ruled
		}
		hostname, username := take(&names.Hostname, r.Hostname), take(&names.Username, r.Username)
		used[i] = fill(&m.Facts, &r.Facts) || hostname || username
	}
	ruled = fill(&m.Facts, &classified) || ruled

	for i := range ranked {
		r := &ranked[i]
		matchable := r.OS != "" || len(r.Groups) > 0
		if used[i] || ruled && matchable || i == 0 && !slices.Contains(used, true) {
			m.restOn(r, sources[r.Source])
		}
	}
	return m
}

// gone reports whether the resource is retired, or no source speaks of it.
func (m *merged) gone() bool { return len(m.sources) == 0 || m.Retired != nil && *m.Retired }

// notBelow keeps a broad rule from lowering the guard on what a vendor knows to be a server or an administrator.
func notBelow(classified policy.Facts, vendor *policy.Facts) *policy.Facts {
	if slices.Index(policy.Roles, classified.Role) < slices.Index(policy.Roles, vendor.Role) {
		classified.Role = ""
	}
	if slices.Index(policy.PrivilegeClasses, classified.PrivilegeClass) < slices.Index(policy.PrivilegeClasses, vendor.PrivilegeClass) {
		classified.PrivilegeClass = ""
	}
	return &classified
}

// describe gathers the names, and what rules match on.
func (m *merged) describe(r *Record) {
	take(&m.Hostname, r.Hostname)
	take(&m.Username, r.Username)
	take(&m.OS, r.OS)
	take(&m.Retired, r.Retired)
	m.Groups, m.Tags = append(m.Groups, r.Groups...), append(m.Tags, r.Tags...)
	if r.Version != "" && r.VersionAt.After(m.versionAt) {
		m.Version, m.versionAt = r.Version, r.VersionAt
	}
}

func (m *merged) restOn(r *Record, source *db.Source) {
	m.sources = append(m.sources, r.Source)
	if m.ObservedAt.IsZero() || r.ObservedAt.Before(m.ObservedAt) {
		m.ObservedAt = r.ObservedAt
	}
	until := r.ObservedAt.Add(time.Duration(source.FreshSeconds) * time.Second)
	if source.FreshSeconds > 0 && (m.freshUntil.IsZero() || until.Before(m.freshUntil)) {
		m.freshUntil = until
	}
}

// fill states the facts that are still unknown, and reports whether it added anything.
func fill(known, from *policy.Facts) bool {
	tags := len(known.Tags)
	known.Tags = sortedSet(append(known.Tags, from.Tags...))
	return slices.Contains([]bool{
		take(&known.Role, from.Role), take(&known.PrivilegeClass, from.PrivilegeClass),
		take(&known.Environment, from.Environment), take(&known.Criticality, from.Criticality), len(known.Tags) > tags,
	}, true)
}

func take[T comparable](known *T, value T) bool {
	var unknown T
	if *known != unknown || value == unknown {
		return false
	}
	*known = value
	return true
}
