package policy

import "time"

// MaxWindow is the longest window that a limit may have.
const MaxWindow = 7 * 24 * time.Hour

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
}
