package facts

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/sequencer"
)

// Enrolment is a source and its new token, at the one moment when the secret is known.
type Enrolment struct {
	Source SourceStatus
	identity.IssuedToken
}

// EnrolSource registers a source and issues its first token: both, or neither.
func EnrolSource(ctx context.Context, d sequencer.Database, by identity.Principal, name string, kind SourceKind, settings SourceSettings, lifetime time.Duration) (Enrolment, error) {
	return withNewToken(ctx, d, by, lifetime, func(tx pgx.Tx) (db.Source, error) {
		return RegisterSource(ctx, tx, by, name, kind, settings)
	})
}

// RotateSource issues a source a new token. Every other that it holds works for overlap more, at most.
func RotateSource(ctx context.Context, d sequencer.Database, by identity.Principal, ref string, overlap, lifetime time.Duration) (Enrolment, error) {
	if err := identity.CheckOverlap(overlap); err != nil {
		return Enrolment{}, err
	}
	return withNewToken(ctx, d, by, lifetime, func(tx pgx.Tx) (source db.Source, err error) {
		err = sequencer.Change(ctx, tx, by.TenantID, func(q *db.Queries, now time.Time) (audit.Entry, error) {
			if source, err = findRegistered(ctx, q, by.TenantID, ref); err != nil {
				return audit.Entry{}, err
			}
			if source.RevokedAt != nil {
				return audit.Entry{}, fault.New(fault.InvalidState, "the source %q was revoked: register another", source.Name)
			}
			end := now.Add(overlap)
			ended, err := q.TokenShortenByHolder(ctx, end, by.TenantID, source.ID)
			return by.Did(SourceRotated, map[string]any{"id": source.ID, "name": source.Name, "tokens": ended, "expires_at": end}), err
		})
		return source, err
	})
}

func withNewToken(ctx context.Context, d sequencer.Database, by identity.Principal, lifetime time.Duration, prepare func(pgx.Tx) (db.Source, error)) (e Enrolment, err error) {
	var source db.Source
	err = pgx.BeginFunc(ctx, d, func(tx pgx.Tx) error {
		if source, err = prepare(tx); err != nil {
			return err
		}
		e.IssuedToken, err = identity.IssueToken(ctx, tx, by, identity.NewToken{Kind: identity.SourceToken, Holder: source.ID.String(), Lifetime: lifetime})
		return err
	})
	if err == nil {
		e.Source, err = StatusOf(ctx, db.New(d), source)
	}
	return e, err
}
