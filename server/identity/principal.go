// Package identity owns who may call the gateway: people, agents, and their
// passwords and tokens. It knows no transport, and never touches executions.
//
// A function that takes a Principal acts in its tenant and records it as the
// actor. Whether its roles allow the call is for the front end to check first.
package identity

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"interlock/server/audit"
)

// Role is something that a person may do. Roles add up, and none implies another.
type Role string

// The roles.
const (
	Admin    Role = "ADMIN"          // configures and settles
	Approver Role = "HUMAN_APPROVER" // decides approvals
	Analyst  Role = "ANALYST"        // reads
)

// Principal is who is calling, and how they proved it.
type Principal struct {
	TenantID   uuid.UUID
	Kind       audit.ActorKind
	ID         uuid.UUID
	Name       string     // a person's is their mail address
	Roles      []Role     // people only
	Credential Credential // zero unless a token was presented
	Cookie     bool       // signed in, which alone allows approving
}

// Credential is the token that a principal presented.
type Credential struct {
	ID        uuid.UUID
	Kind      TokenKind
	ExpiresAt time.Time
}

// System returns the gateway itself, or whoever runs the binary, acting in a tenant.
func System(tenant uuid.UUID) Principal {
	return Principal{TenantID: tenant, Kind: audit.System.Kind, Name: audit.System.Name, Roles: []Role{Admin}}
}

// Has reports whether the principal holds a role.
func (p Principal) Has(role Role) bool { return slices.Contains(p.Roles, role) }

// Actor returns the principal as the log names it.
func (p Principal) Actor() audit.Actor { return audit.Actor{Kind: p.Kind, ID: p.ID, Name: p.Name} }

// Did returns the log's entry for something that the principal did.
func (p Principal) Did(kind audit.Kind, data any) audit.Entry {
	return audit.Entry{Kind: kind, Actor: p.Actor(), Data: data}
}

type principalKey struct{}

// NewContext returns a context that carries the caller.
func NewContext(ctx context.Context, p Principal) context.Context {
	return context.WithValue(ctx, principalKey{}, p)
}

// FromContext returns the caller, if one has authenticated.
func FromContext(ctx context.Context) (Principal, bool) {
	p, ok := ctx.Value(principalKey{}).(Principal)
	return p, ok
}

type recheckKey struct{}

// WithRecheck returns a context that can authenticate its caller again.
func WithRecheck(ctx context.Context, recheck func() (Principal, error)) context.Context {
	return context.WithValue(ctx, recheckKey{}, recheck)
}

// StillValid reports whether a long request's caller could make it again now, with the same roles.
func StillValid(ctx context.Context) bool {
	recheck, ok := ctx.Value(recheckKey{}).(func() (Principal, error))
	if !ok {
		return false
	}
	then, _ := FromContext(ctx)
	now, err := recheck()
	return err == nil && slices.Equal(now.Roles, then.Roles)
}

// RolesOf returns stored roles in their own type.
func RolesOf(stored []string) []Role {
	roles := make([]Role, len(stored))
	for i, role := range stored {
		roles[i] = Role(role)
	}
	return roles
}
