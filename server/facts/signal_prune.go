package facts

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"interlock/db"
)

const (
	// signalsKept outlasts the last moment at which a repeat could be accepted,
	// with a minute to spare for one that is on its way in.
	signalsKept = maxLead + maxDelay + time.Minute
	pruneChunk  = 5000
)

// PruneSignals deletes, in every tenant, the signals that can no longer be
// repeated, except each source's newest of each resource. Plans keep their own copies.
func PruneSignals(ctx context.Context, q *db.Queries) error {
	sources, err := q.SourceListSignalling(ctx)
	if err != nil {
		return fmt.Errorf("list signal sources: %w", err)
	}
	for _, source := range sources {
		next := db.SignalPruneParams{SourceID: source, KeepSeconds: signalsKept.Seconds(), Most: pruneChunk}
		for {
			last, err := q.SignalPrune(ctx, next)
			if errors.Is(err, pgx.ErrNoRows) {
				break
			}
			if err != nil {
				return fmt.Errorf("prune signals: %w", err)
			}
			next.After, next.AfterID = last.ReceivedAt, last.ID
		}
	}
	return nil
}
