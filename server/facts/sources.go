// Package facts owns what trusted sources say: inventory, incidents and
// signals. It writes them beside the sequencer, which only reads them. No agent
// can reach anything here.
package facts

import (
	"cmp"
	"context"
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
)

// SourceKind is what a source may write.
type SourceKind string

// The kinds of source.
const (
	InventorySource SourceKind = "inventory"
	IncidentSource  SourceKind = "incident"
	SignalSource    SourceKind = "signal"
	ManualSource    SourceKind = "manual" // built in; people write through it
)

// The events of sources.
const (
	SourceRegistered audit.Kind = "source.registered"
	SourceUpdated    audit.Kind = "source.updated"
	SourceRotated    audit.Kind = "source.rotated"
	SourceRevoked    audit.Kind = "source.revoked"
)

const (
	defaultFreshness = 24 * time.Hour
	maxFreshness     = 30 * 24 * time.Hour
)

// SourceSettings is what can be chosen of a source. A nil field keeps its
// value, or its default.
type SourceSettings struct {
	Accounts        []string // by name or id; none means every account
	Agents          []string // for whom its signals count; none means every agent
	AttestsLiveness *bool    // its signals show that the sensor is alive, so they may mean clean
	Rank            *int     // from 1 to 99
	Freshness       *time.Duration
}

// FindSource finds a source by name or id.
func FindSource(ctx context.Context, q *db.Queries, tenant uuid.UUID, ref string) (db.Source, error) {
	return names.Find(ctx, "source", q.SourceGetByRef, tenant, ref)
}

// RegisterSource adds a source. It can write once it has a token.
func RegisterSource(ctx context.Context, d sequencer.Database, by identity.Principal, name string, kind SourceKind, settings SourceSettings) (source db.Source, err error) {
	if err := names.Check("name", name); err != nil {
		return source, err
	}
	if name == Entered.Name || name == Exported.Name {
		return source, fault.Invalid("name", "%q is the name of a built-in source", name)
	}
	if kind != InventorySource && kind != IncidentSource && kind != SignalSource {
		return source, fault.Invalid("kind", "must be inventory, incident or signal")
	}
	draft := db.Source{
		ID: names.NewID(), TenantID: by.TenantID, Name: name, Kind: string(kind), Rank: feedRank,
		FreshSeconds: int32(defaultFreshness.Seconds()), AccountIDs: []uuid.UUID{}, AgentIDs: []uuid.UUID{},
	}
	err = sequencer.Change(ctx, d, by.TenantID, func(q *db.Queries, _ time.Time) (audit.Entry, error) {
		if err := settings.apply(ctx, q, &draft); err != nil {
			return audit.Entry{}, err
		}
		source, err = create(ctx, q, &draft)
		return by.Did(SourceRegistered, describe(&source)), names.Taken(err, "name", "source", name)
	})
	return source, err
}

func create(ctx context.Context, q *db.Queries, s *db.Source) (db.Source, error) {
	return q.SourceCreate(ctx, db.SourceCreateParams{
		ID: s.ID, TenantID: s.TenantID, Name: s.Name, Kind: s.Kind, Rank: s.Rank, FreshSeconds: s.FreshSeconds,
		AccountIDs: s.AccountIDs, AgentIDs: s.AgentIDs, AttestsLiveness: s.AttestsLiveness,
	})
}

// UpdateSource changes a source. A new rank or freshness applies at once to the inventory that it has sent.
func UpdateSource(ctx context.Context, d sequencer.Database, by identity.Principal, ref string, settings SourceSettings) (source db.Source, err error) {
	err = withInventory(ctx, d, by.TenantID, func(tx pgx.Tx, inv *inventory) error {
		if source, err = findRegistered(ctx, inv.q, by.TenantID, ref); err != nil {
			return err
		}
		if err := settings.apply(ctx, inv.q, &source); err != nil {
			return err
		}
		if inv.sources[source.ID] = &source; SourceKind(source.Kind) == InventorySource {
			if err := inv.rewriteAll(ctx, func(r *resource) bool { return r.record(source.ID) != nil }); err != nil {
				return err
			}
		}
		return sequencer.Change(ctx, tx, by.TenantID, func(q *db.Queries, _ time.Time) (audit.Entry, error) {
			source, err = q.SourceUpdate(ctx, db.SourceUpdateParams{
				TenantID: by.TenantID, ID: source.ID, Rank: source.Rank, FreshSeconds: source.FreshSeconds,
				AccountIDs: source.AccountIDs, AgentIDs: source.AgentIDs, AttestsLiveness: source.AttestsLiveness,
			})
			return by.Did(SourceUpdated, describe(&source)), cmp.Or(err, refuseClaimed(ctx, q, inv.retired))
		})
	})
	return source, err
}

// RevokeSource ends a source for good. Every decision that needs one of its
// facts is refused from then on: see ForgetSource.
func RevokeSource(ctx context.Context, d sequencer.Database, by identity.Principal, ref string) (source db.Source, err error) {
	err = sequencer.Change(ctx, d, by.TenantID, func(q *db.Queries, _ time.Time) (audit.Entry, error) {
		if source, err = findRegistered(ctx, q, by.TenantID, ref); err != nil || source.RevokedAt != nil {
			return audit.Entry{}, err
		}
		source, err = q.SourceRevoke(ctx, by.TenantID, source.ID)
		return by.Did(SourceRevoked, describe(&source)), err
	})
	return source, err
}

func findRegistered(ctx context.Context, q *db.Queries, tenant uuid.UUID, ref string) (db.Source, error) {
	source, err := FindSource(ctx, q, tenant, ref)
	if err == nil && SourceKind(source.Kind) == ManualSource {
		return source, fault.Invalid("source", "%q is built in, and cannot be changed", source.Name)
	}
	return source, err
}

func (s SourceSettings) apply(ctx context.Context, q *db.Queries, source *db.Source) (err error) {
	switch kind := SourceKind(source.Kind); {
	case kind != SignalSource && len(s.Agents) > 0:
		return fault.Invalid("agents", "only a signal source can be limited to some agents")
	case kind != SignalSource && s.AttestsLiveness != nil && *s.AttestsLiveness:
		return fault.Invalid("attestsLiveness", "only a signal source can attest that a sensor is alive")
	case s.Rank != nil && (*s.Rank < 1 || *s.Rank >= int(Entered.rank)):
		return fault.Invalid("rank", "must be from 1 to %d", Entered.rank-1)
	case s.Freshness != nil && kind == SignalSource:
		return fault.Invalid("freshness", "a signal's freshness is the max_age of the contract that uses it")
	case s.Freshness != nil && (*s.Freshness < time.Second || *s.Freshness > maxFreshness):
		return fault.Invalid("freshness", "must be from 1 second to 30 days")
	}
	if s.Rank != nil {
		source.Rank = int32(*s.Rank) // Its range was checked.
	}
	if s.Freshness != nil {
		source.FreshSeconds = int32(s.Freshness.Seconds())
	}
	if s.AttestsLiveness != nil {
		source.AttestsLiveness = *s.AttestsLiveness
	}
	if source.AccountIDs, err = scope("accounts", s.Accounts, source.AccountIDs, func(ref string) (uuid.UUID, error) {
		account, err := names.Account(ctx, q, source.TenantID, ref)
		return account.ID, err
	}); err != nil {
		return err
	}
	source.AgentIDs, err = scope("agents", s.Agents, source.AgentIDs, func(ref string) (uuid.UUID, error) {
		agent, err := names.Agent(ctx, q, source.TenantID, ref)
		return agent.ID, err
	})
	return err
}

func scope(field string, refs []string, current []uuid.UUID, find func(string) (uuid.UUID, error)) ([]uuid.UUID, error) {
	if refs == nil {
		return current, nil
	}
	if len(refs) > names.MaxSet {
		return nil, fault.Invalid(field, "must hold at most %d names", names.MaxSet)
	}
	ids := []uuid.UUID{}
	for _, ref := range refs {
		id, err := find(ref)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", field, err)
		}
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

func describe(s *db.Source) map[string]any {
	return map[string]any{
		"id": s.ID, "name": s.Name, "kind": s.Kind, "rank": s.Rank, "fresh_seconds": s.FreshSeconds,
		"accounts": s.AccountIDs, "agents": s.AgentIDs, "attests_liveness": s.AttestsLiveness,
	}
}
