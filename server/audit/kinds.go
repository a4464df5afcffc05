package audit

import (
	"strings"

	"github.com/google/uuid"

	"interlock/server/policy"
)

// Kind names what an event records, as noun.verb. A package that makes a
// change declares the kinds of its own informational events.
type Kind string

// The kinds that replay must understand, besides those that begin with
// ExecutionPrefix and hold a kernel.Record.
const (
	BundleActivated Kind = "bundle.activated" // an Activation
	RequestRefused  Kind = "request.refused"  // a kernel.Refusal
	SurgeConfirmed  Kind = "surge.confirmed"  // a kernel.Surge
	SurgeEnded      Kind = "surge.ended"      // a kernel.Surge, which may never have been confirmed
)

// ExecutionPrefix begins the kind of each of the kernel's steps.
const ExecutionPrefix = "execution."

// Informational reports whether replay can do without events of this kind. It
// can do without most, since a decision's event holds the agent, the facts and
// the settings that it used.
func (k Kind) Informational() bool {
	return k != BundleActivated && k != RequestRefused && k != SurgeConfirmed && k != SurgeEnded && !strings.HasPrefix(string(k), ExecutionPrefix)
}

// Activation is the data of a BundleActivated event. It carries the files, so
// that replay needs nothing but the log.
type Activation struct {
	SpaceID   uuid.UUID    `json:"space_id"`
	Space     string       `json:"space"`
	Hash      string       `json:"hash"`
	Files     policy.Files `json:"files"`
	GitCommit string       `json:"git_commit,omitempty"`
}
