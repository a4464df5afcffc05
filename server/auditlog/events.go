package auditlog

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/wire"
)

const maxKind = 100

// Event is an event, with the text that was hashed.
type Event struct {
	audit.RawEvent
	Text string
}

// Filter says which events to list. A zero field matches all.
type Filter struct {
	Kind         string
	Since, Until *time.Time
	Execution    *uuid.UUID
}

// Events lists events, newest first, from just below the number before or, if that is zero, from the newest.
func (l *Log) Events(ctx context.Context, tenant uuid.UUID, f Filter, before int64, size int32) ([]Event, error) {
	if err := wire.Line("kind", f.Kind, maxKind); err != nil {
		return nil, err
	}
	head, err := l.reads.HeadGet(ctx, tenant)
	if err != nil {
		return nil, fmt.Errorf("read the log's head: %w", err)
	}
	first, last, err := l.resolve(ctx, tenant, Range{From: Bound{Time: f.Since}, To: Bound{Time: f.Until}}, head.Seq)
	if err != nil {
		return nil, err
	}
	if before > 0 {
		last = min(last, before-1)
	}
	return decode(l.reads.AuditEventPage(ctx, db.AuditEventPageParams{
		TenantID: tenant, First: first, Last: last, Kind: f.Kind, ExecutionID: f.Execution, Size: size,
	}))
}

// After lists the events that follow seq, oldest first. Events commit in
// order, so a reader that keeps the last number it saw misses none.
func (l *Log) After(ctx context.Context, tenant uuid.UUID, seq int64, size int) ([]Event, error) {
	return decode(l.reads.AuditEventBodies(ctx, tenant, seq, seq+int64(size)))
}

func decode(bodies [][]byte, err error) ([]Event, error) {
	if err != nil {
		return nil, fmt.Errorf("read events: %w", err)
	}
	events := make([]Event, len(bodies))
	for i, body := range bodies {
		events[i].Text = string(body)
		if err := json.Unmarshal(body, &events[i].RawEvent); err != nil {
			return nil, fmt.Errorf("decode an event: %w", err)
		}
	}
	return events, nil
}
