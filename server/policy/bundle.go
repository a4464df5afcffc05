// Package policy parses, validates, compiles and evaluates a bundle. It does
// no I/O beyond reading a bundle's folder, and knows nothing of the ledger or
// of executions.
package policy

import "time"

// Bundle is a validated bundle, ready to decide with. It is immutable and safe
// for concurrent use.
type Bundle struct {
	Hash       string // hex SHA-256 of the content
	Actions    map[string]*Action
	Operations map[string]*Operation
	Limits     []*Limit         // sorted by id
	Rules      map[string]*Rule // by @id

	schema   string
	byAction map[string]*actionRules
	mentions []mention
	named    map[string]bool // every name in mentions
}

// Path says who holds the vendor credential and acts.
type Path string

// The two paths.
const (
	PathExecute Path = "execute" // the gateway sends the command
	PathGate    Path = "gate"    // the gateway grants; the caller acts and reports
)

// Operation is what a caller names: an action bound to accounts, a path and a contract.
type Operation struct {
	Name     string
	Action   *Action
	Accounts []string // by name; the first that holds the target acts
	Path     Path
	Contract *Contract // never nil
}

// Contract says which facts an operation needs, and how fresh.
type Contract struct {
	Name                  string // empty for the default contract
	IncidentRequired      bool
	Signal                *SignalContract // nil if no signal is needed
	ApprovalsOutliveFacts bool
}

// SignalContract names the signal sources that must all speak, and what their words mean.
type SignalContract struct {
	Sources []string // by name, sorted
	MaxAge  time.Duration

	verdicts map[string]meaning
}

// Rule is one Cedar policy.
type Rule struct {
	ID        string
	Forbid    bool
	Approvals int    // from @approval; zero for a permit or a plain forbid
	Approvers string // from @approvers
	Message   string // from @message; the only part that an agent sees
	Text      string // as written
	File      string
	Line      int
}
