package identity

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/names"
	"interlock/server/sequencer"
	"interlock/server/wire"
)

const (
	day             = 24 * time.Hour
	defaultLifetime = 90 * day
	maxLifetime     = 730 * day
	maxOverlap      = 30 * day
	maxLabel        = 100
)

// NewToken describes a token to issue.
type NewToken struct {
	Kind     TokenKind
	Holder   string // an agent, source or person, by name or id; a person defaults to the caller
	Label    string
	Lifetime time.Duration // zero means 90 days
}

// IssuedToken is a new token, at the one moment when its secret is known.
type IssuedToken struct {
	Token  db.Token
	Secret string
}

// IssueToken makes a token. Anyone may make their own personal one. The other
// kinds need an administrator, and nobody gets a token that acts as another person.
func IssueToken(ctx context.Context, d sequencer.Database, by Principal, in NewToken) (issued IssuedToken, err error) {
	lifetime := cmp.Or(in.Lifetime, defaultLifetime)
	if lifetime < time.Second || lifetime > maxLifetime {
		return issued, fault.Invalid("lifetime", "must be between 1 second and %d days", maxLifetime/day)
	}
	if err := wire.Line("label", in.Label, maxLabel); err != nil {
		return issued, err
	}
	if in.Kind != PersonalToken && !by.Has(Admin) {
		return issued, fault.New(fault.Forbidden, "only an administrator can issue a token that is not a personal one")
	}
	err = sequencer.Change(ctx, d, by.TenantID, func(q *db.Queries, now time.Time) (audit.Entry, error) {
		holder, err := findHolder(ctx, q, by, in.Kind, in.Holder)
		if err != nil {
			return audit.Entry{}, err
		}
		like := db.Token{TenantID: by.TenantID, Kind: string(in.Kind), PrincipalID: holder, Label: in.Label}
		issued, err = mint(ctx, q, like, now, lifetime)
		return by.Did(TokenIssued, describeToken(issued.Token)), err
	})
	return issued, err
}

// RotateToken issues a token like an existing one, with as long a life. The
// old one works for overlap more, at most, so that its users can be moved.
func RotateToken(ctx context.Context, d sequencer.Database, by Principal, id string, overlap time.Duration) (issued IssuedToken, err error) {
	if err := CheckOverlap(overlap); err != nil {
		return issued, err
	}
	err = sequencer.Change(ctx, d, by.TenantID, func(q *db.Queries, now time.Time) (audit.Entry, error) {
		old, err := findToken(ctx, q, by, id)
		if err != nil {
			return audit.Entry{}, err
		}
		if old.RevokedAt != nil || !old.ExpiresAt.After(now) {
			return audit.Entry{}, fault.New(fault.InvalidState, "this token has expired or been revoked: issue a new one")
		}
		if _, err := findHolder(ctx, q, by, TokenKind(old.Kind), old.PrincipalID.String()); err != nil {
			return audit.Entry{}, err
		}
		if issued, err = mint(ctx, q, old, now, old.ExpiresAt.Sub(old.CreatedAt)); err != nil {
			return audit.Entry{}, err
		}
		old, err = q.TokenShorten(ctx, now.Add(overlap), old.TenantID, old.ID)
		return by.Did(TokenRotated, Revision[tokenEvent]{describeToken(old), describeToken(issued.Token)}), err
	})
	return issued, err
}

// CheckOverlap bounds how long a token may go on working once it has been replaced.
func CheckOverlap(overlap time.Duration) error {
	if overlap < 0 || overlap > maxOverlap {
		return fault.Invalid("overlap", "must be between 0 and %d days", maxOverlap/day)
	}
	return nil
}

// RevokeToken ends a token at once. An administrator can revoke anyone's.
func RevokeToken(ctx context.Context, d sequencer.Database, by Principal, id string) (token db.Token, err error) {
	err = sequencer.Change(ctx, d, by.TenantID, func(q *db.Queries, _ time.Time) (audit.Entry, error) {
		if token, err = findToken(ctx, q, by, id); err != nil || token.RevokedAt != nil {
			return audit.Entry{}, err
		}
		token, err = q.TokenRevoke(ctx, token.TenantID, token.ID)
		return by.Did(TokenRevoked, describeToken(token)), err
	})
	return token, err
}

func mint(ctx context.Context, q *db.Queries, like db.Token, now time.Time, lifetime time.Duration) (IssuedToken, error) {
	secret := TokenKind(like.Kind).newSecret()
	digest := Digest(secret)
	token, err := q.TokenCreate(ctx, db.TokenCreateParams{
		ID: names.NewID(), TenantID: like.TenantID, Kind: like.Kind, PrincipalID: like.PrincipalID,
		Digest: digest[:], Label: like.Label, CreatedAt: now, ExpiresAt: now.Add(lifetime),
	})
	return IssuedToken{Token: token, Secret: secret}, err
}

// findToken finds a token that the caller may manage: their own or, for an administrator, any.
func findToken(ctx context.Context, q *db.Queries, by Principal, ref string) (db.Token, error) {
	id, err := uuid.Parse(ref)
	if err != nil {
		// Not quoted back, since a caller may have pasted the secret here.
		return db.Token{}, fault.Invalid("id", "must be a token's id, as listed")
	}
	token, err := q.TokenGet(ctx, by.TenantID, id)
	if errors.Is(err, pgx.ErrNoRows) || err == nil && token.PrincipalID != by.ID && !by.Has(Admin) {
		return db.Token{}, names.Missing("token", ref)
	}
	return token, err
}

func findHolder(ctx context.Context, q *db.Queries, by Principal, kind TokenKind, ref string) (uuid.UUID, error) {
	if ref == "" && kind.holder() != audit.ByPerson {
		return uuid.Nil, fault.Invalid("holder", "must name the %s that the token is for", kind)
	}
	switch kind {
	case AgentToken:
		agent, err := names.Agent(ctx, q, by.TenantID, ref)
		if err == nil && agent.DisabledAt != nil {
			err = fault.New(fault.InvalidState, "agent %q is disabled: enable it first", agent.Name)
		}
		return agent.ID, err
	case SourceToken:
		source, err := names.Find(ctx, "source", q.TokenFindSource, by.TenantID, ref)
		return source.ID, err
	case PersonalToken, CIToken:
		person, err := names.Person(ctx, q, by.TenantID, cmp.Or(ref, by.ID.String()))
		if err == nil && person.ID != by.ID && by.Kind != audit.BySystem {
			err = fault.New(fault.Forbidden, "a %s token acts as its holder, so only %s can obtain one", kind, person.Email)
		}
		return person.ID, err
	default:
		return uuid.Nil, fault.Invalid("kind", "must be agent, source, personal or ci")
	}
}
