package policy

import (
	"slices"
	"strings"
	"time"

	"interlock/server/wire"
)

// MaxWindow is the longest window that a limit may have.
const MaxWindow = 7 * 24 * time.Hour

// HighestMax is the highest maximum that a limit may have.
const HighestMax = 1_000_000_000

// Scope says whose charges a limit adds together.
type Scope string

// The scopes. Each space, agent, group or account has an allowance of its own.
const (
	ScopeTenant  Scope = "tenant"
	ScopeSpace   Scope = "space"
	ScopeAgent   Scope = "agent"
	ScopeGroup   Scope = "group"
	ScopeAccount Scope = "account"
)

// Limit is a ceiling on impact within a rolling window, as a bundle declares it.
type Limit struct {
	ID              string
	Actions         []string
	Scope           Scope
	Window          time.Duration
	Max             int
	CountExecutions bool // otherwise it counts distinct targets
	Review          bool // on_exceed: review; otherwise it is hard
	Where           Where
	Hash            string // of all the above, so that the same limit is known in any bundle
}

// Shared reports whether the limit binds every space, and not only the one that declares it.
func (l *Limit) Shared() bool { return l.Scope != ScopeSpace && l.Scope != ScopeAgent }

// hash is stored with surges, so what it covers must never change.
func (l *Limit) hash() string {
	// Names and numbers always encode.
	definition, _ := wire.Ordered([]any{l.ID, l.Actions, l.Scope, l.Window.Microseconds(), l.Max, l.CountExecutions, l.Review, l.Where})
	return wire.Hash(definition)
}

// Where narrows a limit to some targets. Every list that is not empty must
// hold the target's value.
type Where struct {
	Roles            []string `json:"role,omitempty"`
	PrivilegeClasses []string `json:"privilege_class,omitempty"`
	Environments     []string `json:"environment,omitempty"`
	Criticalities    []int    `json:"criticality,omitempty"`
	Tags             []string `json:"tags,omitempty"` // any one of them
}

// Covers reports whether the limit counts this action on a target with these
// facts. A fact that no source has stated matches any value, so that missing
// inventory escapes no limit. Tags are never unknown: a target has one or not.
func (l *Limit) Covers(action string, f Facts) bool {
	w := &l.Where
	return slices.Contains(l.Actions, action) &&
		admits(w.Roles, f.Role) && admits(w.PrivilegeClasses, f.PrivilegeClass) && admits(w.Environments, f.Environment) &&
		(len(w.Criticalities) == 0 || f.Criticality == nil || slices.Contains(w.Criticalities, *f.Criticality)) &&
		(len(w.Tags) == 0 || slices.ContainsFunc(w.Tags, func(tag string) bool { return slices.Contains(f.Tags, tag) }))
}

func admits(wanted []string, fact string) bool {
	return len(wanted) == 0 || orUnknown(fact) == Unknown || slices.Contains(wanted, fact)
}

func (c *compiler) readLimits(declared node) {
	lines := map[string]int{}
	for _, item := range declared.items(maxLimits) {
		f := item.fields("id", "actions", "scope", "where", "window", "max", "count", "on_exceed")
		l := c.readLimit(f)
		if first, taken := lines[l.ID]; taken && l.ID != "" {
			f.optional("id").fail("%q is already the id of the limit on line %d", l.ID, first)
		}
		lines[l.ID], l.Hash = item.line, l.hash()
		c.Limits = append(c.Limits, l)
	}
	slices.SortFunc(c.Limits, func(a, b *Limit) int { return strings.Compare(a.ID, b.ID) })
}

func (c *compiler) readLimit(f fields) *Limit {
	return &Limit{
		ID:      f.required("id").spelled(identifier),
		Actions: f.required("actions").set(func(n node) string { return n.oneOf(c.actionNames...) }),
		Scope: Scope(f.required("scope").oneOf(
			string(ScopeTenant), string(ScopeSpace), string(ScopeAgent), string(ScopeGroup), string(ScopeAccount))),
		Where:           readWhere(f.optional("where")),
		Window:          f.required("window").duration(MaxWindow),
		Max:             int(f.required("max").integer(0, HighestMax)),
		CountExecutions: f.optional("count").oneOf("targets", "executions") == "executions",
		Review:          f.optional("on_exceed").oneOf("deny", "review") == "review",
	}
}

func readWhere(where node) Where {
	f := where.fields("role", "privilege_class", "environment", "criticality", "tags")
	w := Where{
		Roles:            f.optional("role").set(func(n node) string { return n.oneOf(withUnknown(Roles)...) }),
		PrivilegeClasses: f.optional("privilege_class").set(func(n node) string { return n.oneOf(withUnknown(PrivilegeClasses)...) }),
		Environments:     f.optional("environment").set(lowerCase),
		Tags:             f.optional("tags").set(lowerCase),
	}
	for _, n := range f.optional("criticality").oneOrMore() {
		w.Criticalities = append(w.Criticalities, int(n.integer(0, MaxCriticality)))
	}
	return w
}

func lowerCase(n node) string { return strings.ToLower(n.text()) }
