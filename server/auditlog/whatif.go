package auditlog

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/google/uuid"

	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/replay"
)

// A what-if runs beside live requests, so it is bounded, and a replica runs one at a time.
const (
	whatIfTime   = 10 * time.Second
	whatIfEvents = 200_000
)

// Trial is a bounded what-if.
type Trial struct {
	*replay.Impact
	Changes   []*replay.Change // the first of them
	Truncated bool             // a bound stopped it before the end of the range
}

// WhatIf tries a candidate on a range, and keeps up to most of the changes. It
// reads an export, so its answer is the one that the command line would give.
func (l *Log) WhatIf(ctx context.Context, tenant uuid.UUID, r Range, candidate replay.Candidate, most int) (*Trial, error) {
	deadline := time.Now().Add(whatIfTime)
	select {
	case l.trials <- struct{}{}:
		defer func() { <-l.trials }()
	case <-time.After(whatIfTime / 2):
		return nil, fault.New(fault.Busy, "another what-if is running; try again in a moment")
	}
	x, err := l.Export(ctx, tenant, r)
	if err != nil {
		return nil, err
	}
	t := &Trial{Truncated: x.Last-x.First >= whatIfEvents}
	x.Last = min(x.Last, x.First+whatIfEvents-1)

	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	export, sink := io.Pipe()
	defer export.Close()
	go func() { sink.CloseWithError(x.Write(ctx, sink)) }()
	t.Impact, err = replay.WhatIf(ctx, export, audit.Trust{Key: l.Key(tenant)}, candidate, func(c *replay.Change) error {
		if len(t.Changes) < most {
			t.Changes = append(t.Changes, c)
		}
		return nil
	})
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		t.Truncated, err = true, nil
	}
	if err == nil && !t.Complete() {
		err = fault.New(fault.InvalidState, "the stored log cannot be replayed: %s", t.Problems[0])
	}
	return t, err
}
