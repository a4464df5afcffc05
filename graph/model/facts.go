package model

import (
	"github.com/99designs/gqlgen/graphql"

	"interlock/db"
	"interlock/server/facts"
	"interlock/server/kernel"
)

// The connections and edges of inventory and of signing keys.
//
//nolint:revive // One comment serves them all.
type (
	ResourceConnection   = Connection[facts.Resource]
	ResourceEdge         = Edge[facts.Resource]
	IncidentConnection   = Connection[db.IncidentPageRow]
	IncidentEdge         = Edge[db.IncidentPageRow]
	SigningKeyConnection = Connection[db.SigningKey]
	SigningKeyEdge       = Edge[db.SigningKey]
)

// MarshalTargetKind writes a kind of name.
func MarshalTargetKind(k kernel.TargetKind) graphql.Marshaler { return MarshalLowerCase(string(k)) }

// UnmarshalTargetKind reads a kind of name.
func UnmarshalTargetKind(v any) (kernel.TargetKind, error) { return lower[kernel.TargetKind](v) }
