// Package tenants owns tenants, their spaces and settings, and stops. It
// records a stop but does not enforce one: the sequencer does.
package tenants

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/identity"
	"interlock/server/names"
	"interlock/server/sequencer"
)

// The kinds of event that this package records.
const (
	TenantCreated   audit.Kind = "tenant.created"
	SettingsUpdated audit.Kind = "settings.updated"
	SpaceCreated    audit.Kind = "space.created"
	StopSet         audit.Kind = "stop.set"
	StopLifted      audit.Kind = "stop.lifted"
)

type createdEvent struct {
	ID   uuid.UUID `json:"id"`
	Name string    `json:"name"`
}

// Create makes a tenant, with its log and its default space. Only whoever runs
// the binary can, so the actor is the system.
func Create(ctx context.Context, d sequencer.Database, name string) (tenant db.Tenant, err error) {
	if err := names.Check("name", name); err != nil {
		return tenant, err
	}
	err = pgx.BeginFunc(ctx, d, func(tx pgx.Tx) error {
		q := db.New(tx)
		if tenant, err = q.TenantCreate(ctx, names.NewID(), name); err != nil {
			return names.Taken(err, "name", "tenant", name)
		}
		if err := q.HeadCreate(ctx, tenant.ID); err != nil {
			return fmt.Errorf("start the tenant's log: %w", err)
		}
		by := identity.System(tenant.ID)
		if err := sequencer.Record(ctx, tx, tenant.ID, by.Did(TenantCreated, createdEvent{tenant.ID, name})); err != nil {
			return err
		}
		_, err := CreateSpace(ctx, tx, by, names.DefaultSpace)
		return err
	})
	return tenant, err
}

// CreateSpace adds a space, which admits nothing until it has an active bundle.
func CreateSpace(ctx context.Context, d sequencer.Database, by identity.Principal, name string) (space db.Space, err error) {
	if err := names.Check("name", name); err != nil {
		return space, err
	}
	err = sequencer.Change(ctx, d, by.TenantID, func(q *db.Queries, _ time.Time) (audit.Entry, error) {
		space, err = q.SpaceCreate(ctx, names.NewID(), by.TenantID, name)
		return by.Did(SpaceCreated, createdEvent{space.ID, name}), names.Taken(err, "name", "space", name)
	})
	return space, err
}

// Found creates a tenant together with its first administrator.
func Found(ctx context.Context, d sequencer.Database, name string, first identity.NewPerson) (admin db.Person, err error) {
	first.Roles = []identity.Role{identity.Admin}
	err = pgx.BeginFunc(ctx, d, func(tx pgx.Tx) error {
		tenant, err := Create(ctx, tx, name)
		if err == nil {
			admin, err = identity.CreatePerson(ctx, tx, identity.System(tenant.ID), first)
		}
		return err
	})
	return admin, err
}
