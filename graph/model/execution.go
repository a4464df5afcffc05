package model

import (
	"time"

	"github.com/google/uuid"

	"interlock/server/kernel"
	"interlock/server/policy"
)

// Execution lays a kernel.Execution out as the schema has it.
type Execution struct {
	kernel.Status
	Whole                    *kernel.Execution
	ID                       uuid.UUID
	Number                   int64
	Ref, Explanation         string
	CreatedAt                time.Time
	Operation, Action        string
	Arguments                map[string]any
	Path                     policy.Path
	Target, Reference, RunID string
	PlanHash, BundleHash     string
	Agent                    kernel.Agent
	Facts                    kernel.Facts
	Compromise               policy.Compromise
	Claims                   *kernel.Claims
	ExternalCase             *kernel.Case
	Origin                   *kernel.Origin
}

// NewExecution returns the schema's view of an execution.
func NewExecution(e *kernel.Execution) Execution {
	plan, request := e.Plan, &e.Plan.Request
	view := Execution{
		Whole: e, Status: e.Status, ID: plan.ExecutionID, Number: plan.Number, Ref: e.Ref(), Explanation: e.Explain(), CreatedAt: plan.CreatedAt,
		Operation: request.Operation, Action: plan.Action, Arguments: request.Arguments, Path: plan.Path,
		Target: plan.Facts.Resource.Name, Reference: request.Label(), RunID: request.RunID,
		PlanHash: e.PlanHash, BundleHash: plan.Bundle, Agent: plan.Agent, Facts: plan.Facts, Compromise: plan.Compromise,
		ExternalCase: request.Case, Origin: plan.Origin,
	}
	if view.Arguments == nil {
		view.Arguments = map[string]any{}
	}
	if request.Claims != (kernel.Claims{}) {
		view.Claims = &request.Claims
	}
	return view
}

// Approval is an approval together with what it needs and what it is about.
type Approval struct {
	kernel.Approval
	Needs     []kernel.Need
	PlanHash  string
	Execution Execution
}

// NewApproval returns the schema's view of the approval of an execution that has one.
func NewApproval(e *kernel.Execution) Approval { return NewExecution(e).held() }

// Held returns the execution's approval, if it was ever held for one.
func (e Execution) Held() *Approval {
	if e.Approval == nil {
		return nil
	}
	return new(e.held())
}

func (e Execution) held() Approval {
	return Approval{Approval: *e.Approval, Needs: e.Decision.Needs, PlanHash: e.PlanHash, Execution: e}
}
