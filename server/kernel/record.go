package kernel

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"interlock/server/wire"
)

// Record is a step as the log keeps it: the inputs, to decide again, and the
// result, to compare with. Every struct within it declares its fields in the
// order of their JSON names, so that it is canonical as it is encoded.
type Record struct {
	Bundle    string    `json:"bundle,omitempty"` // that re-checked a held plan
	Command   Command   `json:"command"`
	Execution uuid.UUID `json:"execution"`
	Kernel    int       `json:"kernel"`
	Number    int64     `json:"number"`
	// Plan is in Admit's record alone, as it was hashed. It is stored nowhere else.
	Plan     jsontext.Value `json:"plan,omitzero"`
	PlanHash string         `json:"plan_hash"`
	// Reopened is the execution before the step, if it was closed. A reader of
	// the log can therefore forget each execution as it closes.
	Reopened    *Execution `json:"reopened,omitzero"`
	Status      Status     `json:"status"`
	Transitions []State    `json:"transitions"`
}

// Seal encodes and hashes the plan that a step admits. Any goroutine may call it, any number of times.
func (s *Step) Seal() error {
	s.sealing.Do(func() {
		if s.Before == nil {
			s.frozen, s.sealErr = wire.Ordered(s.After.Plan)
			s.After.PlanHash = wire.Hash(s.frozen)
		}
	})
	return s.sealErr
}

// Record returns a sealed step's entry for the log.
func (s *Step) Record() *Record {
	r := &Record{
		Bundle: s.Bundle, Command: s.Command, Execution: s.After.Plan.ExecutionID, Kernel: Version, Number: s.After.Plan.Number,
		Plan: s.frozen, PlanHash: s.After.PlanHash, Status: s.After.Status, Transitions: s.Transitions,
	}
	if s.After.State.Final() {
		// No deadline was set and nothing granted, so these had no bearing.
		r.Command.Timing, r.Command.SecretDigest = Timing{}, ""
	}
	if s.Before != nil && s.Before.Closed() {
		r.Reopened = s.Before
	}
	return r
}

// Again returns the command that a record of this kind was made by.
func (r *Record) Again(kind CommandKind) (Command, error) {
	c := r.Command
	if c.Kind = kind; kind != Admit {
		return c, nil
	}
	var p Plan
	if err := json.Unmarshal(r.Plan, &p); err != nil {
		return c, fmt.Errorf("decode the plan: %w", err)
	}
	c.Proposal = &Proposal{Agent: p.Agent, ExecutionID: p.ExecutionID, Facts: p.Facts, Number: p.Number, Origin: p.Origin, Request: p.Request, TenantID: p.TenantID}
	return c, nil
}
