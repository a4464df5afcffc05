package tenants

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/names"
	"interlock/server/sequencer"
	"interlock/server/wire"
)

// Scope is how much a stop covers.
type Scope string

// The scopes.
const (
	ScopeTenant Scope = "tenant"
	ScopeSpace  Scope = "space"
	ScopeAgent  Scope = "agent"
	ScopeAction Scope = "action"
)

const (
	maxReason = 500
	maxAction = 80
)

// StopEvent is the data of StopSet and StopLifted.
type StopEvent struct {
	Scope   Scope     `json:"scope"`
	Subject string    `json:"subject,omitempty"`
	Name    string    `json:"name,omitempty"`
	Reason  string    `json:"reason,omitempty"`
	SpaceID uuid.UUID `json:"space_id,omitzero"` // if it covers no other
}

// Stop refuses new requests and approvals within a scope, on every replica.
// The subject is a space or an agent by name or id, an action's name, or empty
// for the tenant. Stopping what is stopped returns the stop in force.
func Stop(ctx context.Context, d sequencer.Database, by identity.Principal, scope Scope, subject, reason string) (stop db.Stop, err error) {
	if err := wire.Line("reason", reason, maxReason); err != nil {
		return stop, err
	}
	if scope == ScopeAction {
		if err := checkAction(ctx, db.New(d), by.TenantID, subject); err != nil {
			return stop, err
		}
	}
	err = sequencer.Change(ctx, d, by.TenantID, func(q *db.Queries, now time.Time) (audit.Entry, error) {
		event, err := findSubject(ctx, q, by.TenantID, scope, subject)
		if err != nil {
			return audit.Entry{}, err
		}
		if stop, err = q.StopGet(ctx, by.TenantID, string(scope), event.Subject); !errors.Is(err, pgx.ErrNoRows) {
			return audit.Entry{}, err
		}
		event.Reason = strings.TrimSpace(reason)
		stop = db.Stop{
			TenantID: by.TenantID, Scope: string(scope), Subject: event.Subject,
			Reason: event.Reason, CreatedBy: by.Name, CreatedAt: now,
		}
		return by.Did(StopSet, event), q.StopCreate(ctx, db.StopCreateParams(stop))
	})
	return stop, err
}

// Resume lifts one stop and returns it. Stops of other scopes stay in force.
func Resume(ctx context.Context, d sequencer.Database, by identity.Principal, scope Scope, subject string) (stop db.Stop, err error) {
	err = sequencer.Change(ctx, d, by.TenantID, func(q *db.Queries, _ time.Time) (audit.Entry, error) {
		event, err := findSubject(ctx, q, by.TenantID, scope, subject)
		if err != nil {
			return audit.Entry{}, err
		}
		stop, err = q.StopDelete(ctx, by.TenantID, string(scope), event.Subject)
		if errors.Is(err, pgx.ErrNoRows) {
			err = fault.New(fault.NotFound, "there is no stop on this %s", scope)
		}
		return by.Did(StopLifted, event), err
	})
	return stop, err
}

func findSubject(ctx context.Context, q *db.Queries, tenant uuid.UUID, scope Scope, ref string) (StopEvent, error) {
	switch {
	case scope == ScopeTenant && ref != "":
		return StopEvent{}, fault.Invalid("subject", "must be left out when the scope is the tenant")
	case scope != ScopeTenant && ref == "":
		return StopEvent{}, fault.Invalid("subject", "must name the %s", scope)
	}
	switch scope {
	case ScopeTenant:
		return StopEvent{Scope: scope}, nil
	case ScopeSpace:
		space, err := names.Space(ctx, q, tenant, ref)
		return StopEvent{Scope: scope, Subject: space.ID.String(), Name: space.Name, SpaceID: space.ID}, err
	case ScopeAgent:
		agent, err := names.Agent(ctx, q, tenant, ref)
		return StopEvent{Scope: scope, Subject: agent.ID.String(), Name: agent.Name, SpaceID: agent.SpaceID}, err
	case ScopeAction:
		return StopEvent{Scope: scope, Subject: ref, Name: ref}, wire.Line("subject", ref, maxAction)
	default:
		return StopEvent{}, fault.Invalid("scope", "must be tenant, space, agent or action")
	}
}
