package notices

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"interlock/server/audit"
	"interlock/server/kernel"
	"interlock/server/sequencer"
)

// execution returns an event's execution as that event left it, and whether the event changed its state.
func (e *event) execution() (_ *kernel.Execution, moved bool, err error) {
	var record struct {
		Status      jsontext.Value `json:"status"`
		Transitions []kernel.State `json:"transitions"`
	}
	if err := json.Unmarshal(e.Data, &record); err != nil {
		return nil, false, err
	}
	x, err := sequencer.DecodeExecution(e.admission, record.Status)
	return x, len(record.Transitions) > 0, err
}

func tellAdmission(e *event) ([]notice, error) {
	x, _, err := e.execution()
	switch {
	case err != nil:
		return nil, err
	case x.State == kernel.PendingApproval:
		return []notice{waiting(Held, x, "needs approval")}, nil
	default:
		return limitReached(x), nil
	}
}

// tellEnding tells of a step that ended a held request's wait.
func tellEnding(e *event) ([]notice, error) {
	x, moved, err := e.execution()
	if err != nil || x.Approval == nil || x.Approval.State == kernel.ApprovalPending {
		return nil, err
	}
	var verb string
	switch state := x.Approval.State; {
	case state == kernel.ApprovalApproved, state == kernel.ApprovalConsumed:
		if e.Kind != audit.Kind(kernel.Decide) {
			return nil, nil // Its approval has been told.
		}
		verb = "was approved"
	case !moved:
		return nil, nil
	case state == kernel.ApprovalExpired:
		verb = "expired"
	case x.Decision.Reason == kernel.Withdrawn:
		verb = "was withdrawn"
	case x.State == kernel.Denied:
		verb = "was denied"
	default:
		verb = "went stale"
	}
	n := aboutRequest(Decided, x, verb)
	n.closes, n.Summary, n.Fields = approvalOf(x), "/activity", append(n.Fields, votes(x)...)
	if x.State == kernel.DispatchCommitted {
		n.Text = "" // Whether it is still being sent is not known here.
	}
	return append([]notice{n}, limitReached(x)...), nil
}

func approvalOf(x *kernel.Execution) string { return "approval:" + x.Plan.ExecutionID.String() }

func about(topic Topic, x *kernel.Execution, verb string) notice {
	p := x.Plan
	return notice{
		Message: Message{
			Topic: topic, Title: fmt.Sprintf("%s %s: %s on %s", x.Ref(), verb, named(p.Action), named(p.Facts.Resource.Name)),
			Text: brackets.Replace(line(x.Explain())), Link: "/activity?open=" + x.Ref(),
			Fields: fields(Field{"Agent", p.Agent.Name}, Field{"Space", p.Agent.Space}, Field{"Reference, unverified", quote(p.Request.Label())}),
			IDs:    map[string]string{"execution_id": p.ExecutionID.String(), "request_ref": x.Ref(), "state": string(x.State)},
		},
		Audience: audience{Space: p.Agent.SpaceID},
	}
}

// aboutRequest is about one that was held.
func aboutRequest(topic Topic, x *kernel.Execution, verb string) notice {
	n := about(topic, x, verb)
	n.IDs["approval_id"], n.IDs["approval_state"], n.Audience.Request = x.Approval.ID.String(), string(x.Approval.State), true
	n.Link = "/approvals/" + x.Approval.ID.String()
	for _, need := range x.Decision.Needs {
		if need.Group == "" {
			n.Audience.Anyone = true
		} else if !slices.Contains(n.Audience.Groups, need.Group) {
			n.Audience.Groups = append(n.Audience.Groups, need.Group)
		}
	}
	return n
}

// waiting asks approvers for an answer.
func waiting(topic Topic, x *kernel.Execution, verb string) notice {
	n, request := aboutRequest(topic, x, verb), &x.Plan.Request
	n.opens, n.Summary, n.Audience.Approvers = approvalOf(x), "/approvals", true
	n.Fields = append(n.Fields, Field{"Justification, unverified", quote(request.Claims.Justification)})
	if c := request.Case; c != nil {
		n.Fields = append(n.Fields, Field{"Case, unverified", quote(c.Source + " " + c.ID + " " + c.URL)})
	}
	if origin := x.Plan.Origin; origin != nil {
		n.Audience.Asker, n.Fields = origin.By.ID, append(n.Fields, Field{"Asked for by", named(origin.By.Name)})
	}
	n.Fields = fields(append(n.Fields, Field{"Expires", moment(x.Approval.ExpiresAt)})...)
	n.like = fmt.Sprint(n.Audience) // A digest must reach just those whom its notices would have.
	return n
}

func votes(x *kernel.Execution) []Field {
	var approvers []string
	var comment string
	for _, vote := range x.Approval.Votes {
		if comment = vote.Comment; vote.Approve {
			approvers = append(approvers, named(vote.Name))
		}
	}
	return fields(Field{"Approved by", strings.Join(approvers, ", ")}, Field{"Comment", quote(comment)})
}

func limitReached(x *kernel.Execution) []notice {
	limit, ok := x.Decision.Reason.Limit()
	if !ok || x.State != kernel.Denied {
		return nil
	}
	n := about(Limit, x, "was denied")
	n.Title, n.Text = "The limit "+named(limit)+" is full", n.Title+". If this is a real outbreak, two people can raise the limit with a surge."
	n.like, n.Link, n.Summary, n.IDs["limit"] = limit, "/impact", "/impact", limit
	return []notice{n}
}

func tellUnknownTarget(_ *event, r *kernel.Refusal) []notice {
	if r.Agent.Observing {
		return nil
	}
	const link = "/activity?tab=refused"
	return []notice{{
		Message: Message{
			Topic: UnknownTarget, Title: "The agent " + r.Agent.Name + " named a target that the inventory cannot place", Link: link,
			Text: "No resource fits it, or several do. Nothing was done.",
			Fields: fields(Field{"Target, unverified", quote(r.Request.Target.Value)}, Field{"Operation", named(r.Request.Operation)},
				Field{"Space", r.Agent.Space}, Field{"Reference, unverified", quote(r.Request.Label())}),
			IDs: map[string]string{"agent_id": r.Agent.ID.String()},
		},
		Audience: audience{Space: r.Agent.SpaceID}, Summary: link, like: r.Agent.ID.String(),
	}}
}
