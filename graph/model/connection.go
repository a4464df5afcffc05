// Package model holds the Go types that exist only for the GraphQL schema:
// connections, scalars, and what gqlgen generates. It holds no rule.
package model

import (
	"interlock/db"
	"interlock/server/bundles"
	"interlock/server/facts"
	"interlock/server/notices"
)

// Connection is one page of a Relay list.
type Connection[Node any] struct {
	Edges    []Edge[Node]
	PageInfo PageInfo
}

// Edge is one item of a page.
type Edge[Node any] struct {
	Cursor string
	Node   Node
}

// The schema's connections and edges, which gqlgen binds by name.
//
//nolint:revive // One comment serves them all.
type (
	AccountConnection   = Connection[db.Account]
	AccountEdge         = Edge[db.Account]
	ChannelConnection   = Connection[db.Channel]
	ChannelEdge         = Edge[db.Channel]
	DeliveryConnection  = Connection[notices.Delivery]
	DeliveryEdge        = Edge[notices.Delivery]
	AgentConnection     = Connection[db.Agent]
	AgentEdge           = Edge[db.Agent]
	ApprovalConnection  = Connection[Approval]
	ApprovalEdge        = Edge[Approval]
	ExecutionConnection = Connection[Execution]
	ExecutionEdge       = Edge[Execution]
	BundleConnection    = Connection[bundles.Bundle]
	BundleEdge          = Edge[bundles.Bundle]
	PersonConnection    = Connection[db.Person]
	PersonEdge          = Edge[db.Person]
	SignalConnection    = Connection[facts.StoredSignal]
	SignalEdge          = Edge[facts.StoredSignal]
	SourceConnection    = Connection[facts.SourceStatus]
	SourceEdge          = Edge[facts.SourceStatus]
	SpaceConnection     = Connection[db.Space]
	SpaceEdge           = Edge[db.Space]
	StopConnection      = Connection[db.Stop]
	StopEdge            = Edge[db.Stop]
	TokenConnection     = Connection[db.Token]
	TokenEdge           = Edge[db.Token]
)

// PageInfo says where a page stands in its list.
type PageInfo struct {
	HasNextPage, HasPreviousPage bool
	StartCursor, EndCursor       string
}
