package policy

import "time"

// Query is everything that a rule can see.
type Query struct {
	Agent     string
	Groups    []string
	Space     string
	Operation *Operation
	Arguments Arguments
	Resource  string // its hostname or username, else its provider id
	Account   string
	Facts     Facts
	Incident  *Incident // nil unless a trusted incident covers the target
	// Compromise and CompromiseHighest are empty when the contract has no signal.
	Compromise, CompromiseHighest Compromise
	Time                          time.Time
}

// Incident is what a rule sees of a trusted incident.
type Incident struct {
	ID, Status, Severity string
}

// Verdict is the rules that matched a query, each list sorted by id.
type Verdict struct {
	Permits   []*Rule
	Forbids   []*Rule // plain forbids
	Approvals []*Rule // forbids with @approval
	Errors    []*Rule // rules that could not be evaluated
}
