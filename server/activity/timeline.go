package activity

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"interlock/server/audit"
	"interlock/server/kernel"
)

// Step is one event in an execution's life.
type Step struct {
	Seq         int64
	At          time.Time
	Kind        string
	Actor       string
	Transitions []kernel.State
	Note        string // a reviewer's comment, a joining reference, or why an outcome is what it is
}

// Timelines returns each execution's events from the log, oldest first.
func (r Reader) Timelines(ctx context.Context, tenant uuid.UUID, executions []uuid.UUID) (map[uuid.UUID][]Step, error) {
	rows, err := r.Queries.ActivityTimelines(ctx, executions, tenant)
	if err != nil {
		return nil, fmt.Errorf("read timelines: %w", err)
	}
	timelines := make(map[uuid.UUID][]Step, len(executions))
	for _, row := range rows {
		var event audit.Event[kernel.Record]
		if err := json.Unmarshal(row.Body, &event); err != nil {
			return nil, fmt.Errorf("decode an event of execution %s: %w", row.ExecutionID, err)
		}
		timelines[row.ExecutionID] = append(timelines[row.ExecutionID], Step{
			Seq: event.Seq, At: event.At, Kind: string(event.Kind), Actor: event.Actor.Name,
			Transitions: event.Data.Transitions, Note: note(&event.Data.Command),
		})
	}
	return timelines, nil
}

func note(c *kernel.Command) string {
	switch {
	case c.Vote != nil:
		return c.Vote.Comment
	case c.Finding != nil:
		return c.Finding.Note
	case c.Request != nil:
		return c.Request.Label()
	case c.Sequel != nil && c.Sequel.Failed:
		return "Its undo, " + c.Sequel.Deed.Ref() + ", failed at the vendor"
	case c.Sequel != nil && c.Sequel.Remedy == kernel.Undo:
		return "Undone by " + c.Sequel.Deed.Ref()
	case c.Sequel != nil:
		return "Resubmitted as " + c.Sequel.Deed.Ref()
	default:
		return ""
	}
}
