// Package audit owns the log's format: its events, and the proofs over them.
// It decides nothing, and only the sequencer appends.
package audit

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"interlock/server/kernel"
	"interlock/server/wire"
)

// Actor is who caused an event.
type Actor struct {
	ID   uuid.UUID `json:"id,omitzero"`
	Kind ActorKind `json:"kind"`
	Name string    `json:"name,omitempty"`
}

// ActorKind is the kind of principal behind an event.
type ActorKind string

// The kinds of actor.
const (
	ByPerson ActorKind = "person"
	ByAgent  ActorKind = "agent"
	BySource ActorKind = "source"
	BySystem ActorKind = "system"
)

// System is the gateway acting by itself, or for whoever runs the binary.
var System = Actor{Kind: BySystem, Name: "interlock"}

// Entry is something to record, before it has a place in the log. Its data
// must hold no secret.
type Entry struct {
	Kind  Kind
	Actor Actor
	Data  any
}

// Event is an entry in its place. Decode one with Data as a jsontext.Value, or
// as the type that its kind calls for.
type Event[Data any] struct {
	Actor Actor     `json:"actor"`
	At    time.Time `json:"at"`
	Data  Data      `json:"data"`
	// Informational says that replay may pass over the event without knowing its kind.
	Informational bool      `json:"informational"`
	Kind          Kind      `json:"kind"`
	Seq           int64     `json:"seq"`
	Tenant        uuid.UUID `json:"tenant"`
}

// RawEvent is an event whose data is still JSON.
type RawEvent = Event[jsontext.Value]

// Encode returns the canonical bytes that are stored and hashed.
func (e Entry) Encode(tenant uuid.UUID, seq int64, at time.Time) ([]byte, error) {
	if record, ok := e.Data.(*kernel.Record); ok {
		return wire.Ordered(place(e, record, tenant, seq, at))
	}
	return wire.Canonical(place(e, e.Data, tenant, seq, at))
}

func place[Data any](e Entry, data Data, tenant uuid.UUID, seq int64, at time.Time) *Event[Data] {
	return &Event[Data]{Actor: e.Actor, At: at.UTC(), Data: data, Informational: e.Kind.Informational(), Kind: e.Kind, Seq: seq, Tenant: tenant}
}
