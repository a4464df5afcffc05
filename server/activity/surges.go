package activity

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/identity"
	"interlock/server/names"
)

// Surges lists surges, newest first, from just before an id or else from the newest.
func (r Reader) Surges(ctx context.Context, by identity.Principal, onlyOpen bool, before *uuid.UUID, size int32) ([]db.Surge, error) {
	spaces, err := r.VisibleSpaces(ctx, by)
	if err != nil {
		return nil, err
	}
	return r.Queries.SurgePage(ctx, db.SurgePageParams{TenantID: by.TenantID, VisibleSpaces: spaces, Open: onlyOpen, Before: before, Size: size})
}

// Surge returns one, by its id.
func (r Reader) Surge(ctx context.Context, by identity.Principal, ref string) (db.Surge, error) {
	surge, err := names.Find(ctx, "surge", r.Queries.SurgeFind, by.TenantID, ref)
	if err != nil {
		return surge, err
	}
	spaces, err := r.VisibleSpaces(ctx, by)
	if len(spaces) > 0 && !slices.Contains(spaces, surge.SpaceID) {
		return db.Surge{}, names.Missing("surge", ref)
	}
	return surge, err
}
