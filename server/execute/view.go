package execute

import (
	"encoding/base64"
	"time"

	"github.com/google/uuid"

	"interlock/server/kernel"
)

// View is an execution as its agent sees it. It names no rule and no limit.
type View struct {
	RequestRef    string                `json:"request_ref"`
	ExecutionID   uuid.UUID             `json:"execution_id"`
	State         kernel.State          `json:"state"`
	PlanHash      string                `json:"plan_hash"`
	ApprovalID    *uuid.UUID            `json:"approval_id"`
	ApprovalState *kernel.ApprovalState `json:"approval_state"`

	ApprovalURL       string    `json:"approval_url,omitzero"`
	ApprovalExpiresAt time.Time `json:"approval_expires_at,omitzero"`
	Continuation      string    `json:"continuation,omitzero"`

	Denial string `json:"denial,omitzero"`
	Notice string `json:"notice,omitzero"`

	Checkpoint *Checkpoint     `json:"checkpoint,omitzero"`
	Tier       kernel.Tier     `json:"tier,omitzero"`
	Effect     kernel.Progress `json:"effect,omitzero"`

	Observed      *Observation `json:"observed,omitzero"`
	ResubmittedAs *uuid.UUID   `json:"resubmitted_as,omitzero"`
	ReversedBy    *uuid.UUID   `json:"reversed_by,omitzero"`
}

// Observation is what an observed request would have met.
type Observation struct {
	Effect kernel.Effect `json:"effect"`
}

// View returns what an execution's agent may see of it.
func (g *Gateway) View(e *kernel.Execution) *View {
	v := &View{RequestRef: e.Ref(), ExecutionID: e.Plan.ExecutionID, State: e.State, PlanHash: e.PlanHash}
	if a := e.Approval; a != nil {
		v.ApprovalID, v.ApprovalState = &a.ID, &a.State
	}
	if e.ResubmittedAs != nil {
		v.ResubmittedAs = &e.ResubmittedAs.Execution
	}
	if e.ReversedBy != nil {
		v.ReversedBy = &e.ReversedBy.Execution
	}
	switch {
	case e.State == kernel.Observed:
		v.Observed = &Observation{Effect: e.Decision.Effect}
	case e.State == kernel.PendingApproval:
		v.ApprovalURL = g.publicURL + "/approvals/" + e.Approval.ID.String()
		v.ApprovalExpiresAt, v.Continuation = e.Approval.ExpiresAt, g.continuation(e)
	case e.State == kernel.Denied:
		v.Denial, v.Notice = denial(&e.Decision)
	case e.Dispatch != nil:
		v.Tier, v.Effect = e.Dispatch.Tier, e.Effect()
	}
	return v
}

func denial(d *kernel.Decision) (kind, notice string) {
	_, limited := d.Reason.Limit()
	switch {
	case limited:
		return "limit", "An impact limit is full. Do not retry in a loop; tell a person."
	case d.Reason == kernel.ResourceBusy:
		return "busy", "Another action on this target is still unsettled. Ask again later, with a new reference."
	case d.Reason == kernel.Withdrawn:
		return "withheld", "The request was withdrawn."
	case d.Notice != "":
		return "withheld", d.Notice
	default:
		return "withheld", "The request was not authorized. An administrator can see why."
	}
}

// continuation is bound to the agent and the plan, and needs no storage.
func (g *Gateway) continuation(e *kernel.Execution) string {
	return base64.RawURLEncoding.EncodeToString(g.ring.Tag("continuation", e.Plan.Agent.ID[:], []byte(e.PlanHash)))
}
