package execute

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"interlock/server/fault"
)

// SendQueued sends the approved requests for which their accounts' send rates
// now have room. Any replica may call it at any time.
func (g *Gateway) SendQueued(ctx context.Context) error {
	queued, err := g.queries.SendListQueued(ctx)
	if err != nil {
		return fmt.Errorf("list approved requests: %w", err)
	}
	var failures []error
	closed := map[uuid.UUID]bool{}
	for _, next := range queued {
		if closed[next.AccountID] || g.closing.Err() != nil {
			continue
		}
		r, err := g.sequencer.Dequeue(next.TenantID, next.ID)
		if closed[next.AccountID] = err != nil; !fault.Is(err, fault.Busy) {
			failures = append(failures, err)
		}
		g.sendAside(ctx, r)
	}
	return errors.Join(failures...)
}
