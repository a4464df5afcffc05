package kernel

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"interlock/server/policy"
)

// Agent is the machine principal behind a request.
type Agent struct {
	Groups    []string      `json:"groups,omitempty"`
	ID        uuid.UUID     `json:"id"`
	Name      string        `json:"name"`
	Observing bool          `json:"observing,omitzero"` // its requests are decided, and nothing more
	Paths     []policy.Path `json:"paths"`
	Space     string        `json:"space"`
	SpaceID   uuid.UUID     `json:"space_id"`
	TokenID   uuid.UUID     `json:"token_id"` // of the token that it asked with; zero when a person asked for it
}

// MayUse reports whether the agent was given a path.
func (a *Agent) MayUse(path policy.Path) bool { return slices.Contains(a.Paths, path) }

// Facts is what trusted sources say of a request's target.
type Facts struct {
	Incident *Incident `json:"incident,omitzero"` // the one the caller named, if it covers the target
	Resource Resource  `json:"resource"`
	Signals  []Signal  `json:"signals,omitempty"` // the newest from each source that the contract names
}

// Source is a writer of facts.
type Source struct {
	ID      uuid.UUID `json:"id"`
	Name    string    `json:"name"`
	Revoked bool      `json:"revoked,omitzero"`
}

// Precondition says whether a provider refuses a command whose target has changed.
type Precondition string

// The precondition classes.
const (
	EnforcedByProvider Precondition = "ENFORCED_BY_PROVIDER"
	NoPrecondition     Precondition = "UNAVAILABLE"
)

// Account is one connection to a provider.
type Account struct {
	ID           uuid.UUID           `json:"id"`
	Name         string              `json:"name"`
	Precondition Precondition        `json:"precondition"`
	Provider     string              `json:"provider"`
	Type         policy.ResourceType `json:"type"`
}

// Resource is something that an account can act on.
type Resource struct {
	Account    Account      `json:"account"`
	Facts      policy.Facts `json:"facts"`
	FreshUntil time.Time    `json:"fresh_until,omitzero"` // zero means until changed
	ID         uuid.UUID    `json:"id"`
	Name       string       `json:"name"` // its hostname or username, else its provider id
	ObservedAt time.Time    `json:"observed_at"`
	ProviderID string       `json:"provider_id"`
	Sources    []Source     `json:"sources"`
	TargetID   uuid.UUID    `json:"target_id"`
	Version    string       `json:"version,omitempty"`
}

// ExpectedVersion returns the version that travels with a command, if one does.
func (r *Resource) ExpectedVersion() *string {
	if r.Precondition() == NoPrecondition {
		return nil
	}
	return &r.Version
}

// Precondition returns the class that holds for a command on this resource.
func (r *Resource) Precondition() Precondition {
	if r.Version == "" {
		return NoPrecondition
	}
	return r.Account.Precondition
}

// Incident is a trusted incident that covers the target.
type Incident struct {
	FreshUntil time.Time `json:"fresh_until,omitzero"` // zero means until changed
	ID         string    `json:"id"`
	ObservedAt time.Time `json:"observed_at"`
	Severity   string    `json:"severity"`
	Source     Source    `json:"source"`
	Status     string    `json:"status"`
}

// Signal is one source's newest observation of the target.
type Signal struct {
	AttestsLiveness bool      `json:"attests_liveness,omitzero"`
	Confidence      int       `json:"confidence"`
	EventID         string    `json:"event_id"`
	ExpiresAt       time.Time `json:"expires_at,omitzero"`
	ObservedAt      time.Time `json:"observed_at"`
	Producer        string    `json:"producer"`
	ProducerVersion string    `json:"producer_version"`
	ReceivedAt      time.Time `json:"received_at"`
	Source          Source    `json:"source"`
	Verdict         string    `json:"verdict"`
	Vouches         bool      `json:"vouches"` // the source may speak for this agent and this account
}

// FreshUntil returns when the observation goes stale. A producer whose clock
// runs ahead gains nothing by it.
func (s *Signal) FreshUntil(maxAge time.Duration) time.Time {
	return earliest(earliest(s.ObservedAt, s.ReceivedAt).Add(maxAge), s.ExpiresAt)
}

// earliest treats the zero time as never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func passed(deadline, now time.Time) bool { return !deadline.IsZero() && !now.Before(deadline) }
