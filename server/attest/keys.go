package attest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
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

// The events of signing keys.
const (
	KeyRegistered audit.Kind = "key.registered"
	KeyRetired    audit.Kind = "key.retired"
)

const maxKeyID = 200

// NewKey describes a key to register.
type NewKey struct {
	// Agent is whose grants it signs for, by name or id. With none, it signs
	// the calling administrator's own settlements.
	Agent     string
	PublicKey string // PEM, JWK or hex
	KeyID     string // the name that its signatures carry; by default the JWK's kid, or its thumbprint
	// MayRefund trusts an agent's key to say that nothing happened. An administrator's always may.
	MayRefund bool
}

// Register adds a public key.
func Register(ctx context.Context, d sequencer.Database, by identity.Principal, in NewKey) (key db.SigningKey, err error) {
	public, err := ParsePublicKey(in.PublicKey)
	if err != nil {
		return key, err
	}
	params := db.SigningKeyCreateParams{
		ID: names.NewID(), TenantID: by.TenantID, OwnerKind: string(by.Kind), OwnerID: by.ID, MayRefund: true,
		KeyID: cmp.Or(in.KeyID, public.KeyID), Algorithm: string(public.Algorithm), PublicKey: public.DER,
	}
	if err := wire.Line("keyId", params.KeyID, maxKeyID); err != nil {
		return key, err
	}
	err = sequencer.Change(ctx, d, by.TenantID, func(q *db.Queries, _ time.Time) (audit.Entry, error) {
		if in.Agent != "" {
			agent, err := names.Agent(ctx, q, by.TenantID, in.Agent)
			if err != nil {
				return audit.Entry{}, err
			}
			params.OwnerKind, params.OwnerID, params.MayRefund = string(audit.ByAgent), agent.ID, in.MayRefund
		}
		if key, err = q.SigningKeyCreate(ctx, params); errors.Is(err, pgx.ErrNoRows) {
			err = fault.New(fault.AlreadyExists, "this public key is already registered, or its owner already has a key named %q; a retired key and its name are never used again", params.KeyID)
		}
		return by.Did(KeyRegistered, describe(&key)), err
	})
	return key, err
}

// Retire ends a key, given its id or the name that its signatures carry.
func Retire(ctx context.Context, d sequencer.Database, by identity.Principal, ref string) (key db.SigningKey, err error) {
	if err := wire.Line("key", ref, maxKeyID); err != nil {
		return key, err
	}
	err = sequencer.Change(ctx, d, by.TenantID, func(q *db.Queries, _ time.Time) (audit.Entry, error) {
		found, err := q.SigningKeyFind(ctx, by.TenantID, ref)
		if err != nil {
			return audit.Entry{}, fmt.Errorf("find a signing key: %w", err)
		}
		live := slices.DeleteFunc(slices.Clone(found), func(k db.SigningKey) bool { return k.RetiredAt != nil })
		switch {
		case len(found) == 0:
			return audit.Entry{}, names.Missing("key", ref)
		case len(live) == 0:
			key = found[0]
			return audit.Entry{}, nil
		case len(live) > 1:
			return audit.Entry{}, fault.Invalid("key", "%d owners have a key named %q; give its id", len(live), ref)
		}
		key, err = q.SigningKeyRetire(ctx, by.TenantID, live[0].ID)
		return by.Did(KeyRetired, describe(&key)), err
	})
	return key, err
}

// describe includes the public key, so that a reader of the log can check the statements in it.
func describe(k *db.SigningKey) map[string]any {
	return map[string]any{
		"id": k.ID, "key_id": k.KeyID, "owner_kind": k.OwnerKind, "owner_id": k.OwnerID,
		"algorithm": k.Algorithm, "public_key": k.PublicKey, "may_refund": k.MayRefund,
	}
}

// KeyFilter says which keys to list.
type KeyFilter struct {
	Agent          string // by name or id
	Mine           bool
	IncludeRetired bool
}

// List returns a page of keys, newest first.
func List(ctx context.Context, q *db.Queries, by identity.Principal, filter KeyFilter, before *uuid.UUID, size int32) ([]db.SigningKey, error) {
	params := db.SigningKeyPageParams{TenantID: by.TenantID, IncludeRetired: filter.IncludeRetired, Before: before, Size: size}
	switch {
	case filter.Mine:
		params.OwnerID = &by.ID
	case filter.Agent != "":
		agent, err := names.Agent(ctx, q, by.TenantID, filter.Agent)
		if err != nil {
			return nil, err
		}
		params.OwnerID = &agent.ID
	}
	return q.SigningKeyPage(ctx, params)
}
