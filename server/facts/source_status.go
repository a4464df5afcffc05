package facts

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/policy"
	"interlock/server/sequencer"
)

// SourceStatus is a source as people see it: its scope by name, and whether it is keeping up.
type SourceStatus struct {
	db.Source
	Accounts, Agents []string
	LastWroteAt      *time.Time
	TokenExpiresAt   *time.Time
	Stale            bool
}

// ListSources returns a page of sources, by name.
func ListSources(ctx context.Context, q *db.Queries, tenant uuid.UUID, after string, size int32) ([]SourceStatus, error) {
	return statuses(ctx, q, db.SourcePageParams{TenantID: tenant, After: after, Size: size})
}

// StatusOf returns one source's status.
func StatusOf(ctx context.Context, q *db.Queries, source db.Source) (SourceStatus, error) {
	found, err := statuses(ctx, q, db.SourcePageParams{TenantID: source.TenantID, ID: &source.ID, Size: 1})
	if err != nil {
		return SourceStatus{}, err
	}
	return found[0], nil // Sources are never deleted.
}

func statuses(ctx context.Context, q *db.Queries, which db.SourcePageParams) ([]SourceStatus, error) {
	rows, err := q.SourcePage(ctx, which)
	if err != nil {
		return nil, fmt.Errorf("read sources: %w", err)
	}
	ages, err := signalAges(ctx, q, which.TenantID)
	if err != nil {
		return nil, err
	}
	all := make([]SourceStatus, len(rows))
	for i, row := range rows {
		s := SourceStatus{Source: row.Source, Accounts: row.Accounts, Agents: row.Agents}
		if SourceKind(s.Kind) == SignalSource {
			s.FreshSeconds = int32(cmp.Or(ages[s.Name], policy.DefaultSignalAge).Seconds())
		}
		if !row.TokenExpiresAt.IsZero() {
			s.TokenExpiresAt = &row.TokenExpiresAt
		}
		if !row.LastWroteAt.IsZero() {
			s.LastWroteAt = &row.LastWroteAt
			s.Stale = s.RevokedAt == nil && s.FreshSeconds > 0 && row.Now.Sub(row.LastWroteAt).Seconds() >= float64(s.FreshSeconds)
		}
		all[i] = s
	}
	return all, nil
}

// signalAges returns, by source name, the shortest max_age that an active contract allows it.
func signalAges(ctx context.Context, q *db.Queries, tenant uuid.UUID) (map[string]time.Duration, error) {
	active, err := q.ConfigBundles(ctx, tenant)
	if err != nil {
		return nil, fmt.Errorf("read the active bundles: %w", err)
	}
	ages := map[string]time.Duration{}
	for _, stored := range active {
		bundle, err := sequencer.CompileStored(stored.Files)
		if err != nil {
			continue // It decides nothing, so it asks nothing of a source.
		}
		for _, operation := range bundle.Operations {
			if signal := operation.Contract.Signal; signal != nil {
				for _, name := range signal.Sources {
					ages[name] = min(cmp.Or(ages[name], signal.MaxAge), signal.MaxAge)
				}
			}
		}
	}
	return ages, nil
}
