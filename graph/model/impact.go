package model

import (
	"interlock/server/activity"
	"interlock/server/impact"
)

// The connections and edges of charges and refusals.
//
//nolint:revive // One comment serves them all.
type (
	ChargeConnection  = Connection[impact.Charge]
	ChargeEdge        = Edge[impact.Charge]
	RefusalConnection = Connection[activity.Refusal]
	RefusalEdge       = Edge[activity.Refusal]
)
