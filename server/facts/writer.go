package facts

import (
	"context"
	"errors"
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
)

// BuiltIn is a source that people write through. Its facts hold until changed.
type BuiltIn struct {
	Name string
	rank int32
}

// A team's own word outranks its feeds, which outrank its classification
// rules, which outrank a vendor's guess.
var (
	Entered  = BuiltIn{"manual", 100}
	Exported = BuiltIn{"vendor export", 10}
)

const (
	feedRank  = 50
	rulesRank = 20
)

// MayWrite returns an error unless the caller is a source of this kind, or an administrator.
func MayWrite(ctx context.Context, q *db.Queries, by identity.Principal, kind SourceKind) error {
	if by.Has(identity.Admin) && by.Credential.Kind != identity.CIToken {
		return nil
	}
	if by.Kind != audit.BySource {
		return fault.New(fault.InvalidIdentity, "only an %s source or an administrator can write these facts", kind)
	}
	source, err := FindSource(ctx, q, by.TenantID, by.ID.String())
	if err == nil && SourceKind(source.Kind) != kind {
		return fault.New(fault.InvalidIdentity, "this route needs the token of an %s source, and the source %q is of kind %s", kind, source.Name, source.Kind)
	}
	return err
}

// writer returns the source that a caller writes as: its own, or for an administrator a built-in one.
func writer(ctx context.Context, d sequencer.Database, by identity.Principal, kind SourceKind, builtIn BuiltIn) (db.Source, error) {
	switch err := MayWrite(ctx, db.New(d), by, kind); {
	case err != nil:
		return db.Source{}, err
	case by.Kind == audit.BySource:
		return FindSource(ctx, db.New(d), by.TenantID, by.ID.String())
	default:
		return builtIn.source(ctx, d, by.TenantID)
	}
}

func (b BuiltIn) source(ctx context.Context, d sequencer.Database, tenant uuid.UUID) (db.Source, error) {
	return ensure(ctx, d, &db.Source{TenantID: tenant, Name: b.Name, Kind: string(ManualSource), Rank: b.rank, AccountIDs: []uuid.UUID{}})
}

// ensure makes one of the gateway's own sources at its first use.
func ensure(ctx context.Context, d sequencer.Database, draft *db.Source) (db.Source, error) {
	source, err := db.New(d).SourceGetByRef(ctx, draft.TenantID, draft.Name)
	if !errors.Is(err, pgx.ErrNoRows) {
		return source, err
	}
	err = sequencer.Change(ctx, d, draft.TenantID, func(q *db.Queries, _ time.Time) (audit.Entry, error) {
		if source, err = q.SourceGetByRef(ctx, draft.TenantID, draft.Name); !errors.Is(err, pgx.ErrNoRows) {
			return audit.Entry{}, err
		}
		draft.ID, draft.AgentIDs = names.NewID(), []uuid.UUID{}
		source, err = create(ctx, q, draft)
		return identity.System(draft.TenantID).Did(SourceRegistered, describe(&source)), err
	})
	return source, err
}

// mayDescribe reports whether an account is within a source's scope.
func mayDescribe(source *db.Source, account uuid.UUID) bool {
	return len(source.AccountIDs) == 0 || slices.Contains(source.AccountIDs, account)
}
