package kernel

import (
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"interlock/server/policy"
)

// ChargeState is how a charge counts.
type ChargeState string

// The charge states.
const (
	Unresolved   ChargeState = "UNRESOLVED"   // counts until settled, and is its target's claim
	Confirmed    ChargeState = "CONFIRMED"    // counts for a limit's window
	Nonexecution ChargeState = "NONEXECUTION" // refunded
	WouldBe      ChargeState = "OBSERVED"     // counts for a limit's window, but only against other observed requests
)

// Charge is an execution's entry in the ledger. It belongs to no limit, so a
// new limit counts the past at once.
type Charge struct {
	ConfirmedAt time.Time   `json:"confirmed_at,omitzero"`
	Execution   uuid.UUID   `json:"execution"`
	Profile     *Profile    `json:"profile"`
	State       ChargeState `json:"state"`
	Target      uuid.UUID   `json:"target"`
}

// Profile is what limits select a charge by, frozen when it was made.
type Profile struct {
	Account  uuid.UUID    `json:"account"`
	Action   string       `json:"action"`
	Agent    uuid.UUID    `json:"agent"`
	Approved bool         `json:"approved,omitzero"`
	Facts    policy.Facts `json:"facts"`
	Groups   []string     `json:"groups,omitempty"`
	Path     policy.Path  `json:"path"`
	Space    uuid.UUID    `json:"space"`
}

// Ledger is the charges that can still count, with a running total for each limit.
type Ledger struct {
	retention  time.Duration
	now        int64               // Unix microseconds
	unresolved map[uuid.UUID]entry // by execution
	confirmed  []entry             // oldest first
	forgotten  int                 // how many have left the front of confirmed
	claims     map[uuid.UUID]int   // unresolved charges by target
	grants     map[uuid.UUID]int   // unresolved Gate charges by agent
	meters     map[gauge]*meter
	profiles   map[profileKey]*Profile
}

// entry is small because a week of them is held in memory.
type entry struct {
	target  uuid.UUID
	at      int64
	profile *Profile
	wouldBe bool
}

func newLedger(retention time.Duration) *Ledger {
	return &Ledger{
		retention: retention, unresolved: map[uuid.UUID]entry{}, claims: map[uuid.UUID]int{}, grants: map[uuid.UUID]int{},
		meters: map[gauge]*meter{}, profiles: map[profileKey]*Profile{},
	}
}

// Retention returns how long the ledger keeps a confirmed charge.
func (l *Ledger) Retention() time.Duration { return l.retention }

// Claimed reports whether an execution holds the target.
func (l *Ledger) Claimed(target uuid.UUID) bool { return l.claims[target] > 0 }

// OpenGrants returns how many of an agent's grants are unresolved.
func (l *Ledger) OpenGrants(agent uuid.UUID) int { return l.grants[agent] }

// Put enters a charge, or its new state. Confirmed charges must arrive once
// each, in the order of their confirmation.
func (l *Ledger) Put(c Charge) {
	if old, ok := l.unresolved[c.Execution]; ok {
		delete(l.unresolved, c.Execution)
		l.hold(old, -1)
	}
	switch c.State {
	case Unresolved:
		e := entry{target: c.Target, profile: l.intern(c.Profile)}
		l.unresolved[c.Execution] = e
		l.hold(e, +1)
	case Confirmed, WouldBe:
		e := entry{target: c.Target, at: c.ConfirmedAt.UnixMicro(), profile: l.intern(c.Profile), wouldBe: c.State == WouldBe}
		l.confirmed = append(l.confirmed, e)
		for _, m := range l.meters {
			m.count(e, +1)
		}
	case Nonexecution:
	}
}

func (l *Ledger) hold(e entry, by int) {
	tally(l.claims, e.target, by)
	if e.profile.Path == policy.PathGate {
		tally(l.grants, e.profile.Agent, by)
	}
	for _, m := range l.meters {
		m.count(e, by)
	}
}

// advance rolls every window forward, and forgets what none can reach.
func (l *Ledger) advance(now time.Time) {
	if now.UnixMicro() == l.now {
		return
	}
	l.now = now.UnixMicro()
	for _, m := range l.meters {
		m.roll(l)
	}
	for len(l.confirmed) > 0 && l.confirmed[0].at+l.retention.Microseconds() <= l.now {
		l.confirmed = l.confirmed[1:]
		l.forgotten++
	}
}

// profileKey is a Profile that can be a map key. Most charges share a few profiles.
type profileKey struct {
	account, agent, space uuid.UUID
	approved              bool
	criticality           int
	text                  string
}

func (l *Ledger) intern(p *Profile) *Profile {
	words := []string{p.Action, string(p.Path), p.Facts.Role, p.Facts.PrivilegeClass, p.Facts.Environment, strconv.Itoa(len(p.Groups))}
	words = append(append(words, p.Groups...), p.Facts.Tags...)
	key := profileKey{account: p.Account, agent: p.Agent, space: p.Space, approved: p.Approved, criticality: -1, text: strings.Join(words, "\x00")}
	if p.Facts.Criticality != nil {
		key.criticality = *p.Facts.Criticality
	}
	if known := l.profiles[key]; known != nil {
		return known
	}
	l.profiles[key] = p
	return p
}

func tally[K comparable](counts map[K]int, key K, by int) {
	if n := counts[key] + by; n != 0 {
		counts[key] = n
	} else {
		delete(counts, key)
	}
}
