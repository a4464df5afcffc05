package model

import (
	"time"

	"interlock/db"
	"interlock/server/remedies"
)

// RemedyRow lays a row of a preview out as the schema has it.
type RemedyRow struct {
	Ref, Agent, Action, Target string
	CreatedAt                  time.Time
	Standing                   remedies.Standing
	Why, Operation             string
	Arguments                  map[string]any
}

// NewRemedyRow returns the schema's view of a row.
func NewRemedyRow(r *remedies.Row) RemedyRow {
	row := RemedyRow{
		Ref: r.Ref(), Agent: r.Plan.Agent.Name, Action: r.Plan.Action, Target: r.Plan.Facts.Resource.Name, CreatedAt: r.Plan.CreatedAt,
		Standing: r.Standing, Why: r.Why,
	}
	if r.Standing != remedies.LeftOut {
		row.Operation, row.Arguments = r.Request.Operation, r.Request.Arguments
	}
	return row
}

// The connections and edges of remedies and surges.
//
//nolint:revive // One comment serves them all.
type (
	RemedyConnection     = Connection[db.Remedy]
	RemedyEdge           = Edge[db.Remedy]
	RemedyItemConnection = Connection[db.RemedyItemPageRow]
	RemedyItemEdge       = Edge[db.RemedyItemPageRow]
	SurgeConnection      = Connection[db.Surge]
	SurgeEdge            = Edge[db.Surge]
)
