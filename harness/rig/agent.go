package rig

import (
	"context"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Agent calls the agent routes.
type Agent struct{ Client }

// Agent returns an agent of the demo's own gateway. Change its URL to reach a replica or a proxy.
func (r *Rig) Agent(token string) Agent { return Agent{Client{URL: r.URL, Token: token}} }

// Request is the body of POST /v1/execute.
type Request struct {
	Operation      string         `json:"operation_ref"`
	Target         Target         `json:"target"`
	Reference      string         `json:"reference,omitempty"`
	Arguments      map[string]any `json:"arguments,omitempty"`
	ClaimedContext map[string]any `json:"claimed_context,omitempty"`
	ExternalCase   map[string]any `json:"external_case,omitempty"`
	RunID          string         `json:"run_id,omitempty"`
}

// Target names what to act on.
type Target struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

// Isolate asks to isolate one of the demo's hosts, given by its first label.
func Isolate(host, reference string) Request {
	return Request{Operation: "endpoint.isolate", Target: Target{"hostname", host + ".demo.example"}, Reference: reference}
}

// View is an answer of an agent route: an execution, or a refusal with a Code.
type View struct {
	Answer `json:"-"`

	RequestRef    string `json:"request_ref"`
	ExecutionID   string `json:"execution_id"`
	State         string `json:"state"`
	PlanHash      string `json:"plan_hash"`
	ApprovalID    string `json:"approval_id"`
	ApprovalState string `json:"approval_state"`
	ApprovalURL   string `json:"approval_url"`
	Denial        string `json:"denial"`
	Tier          string `json:"tier"`
	Effect        string `json:"effect"`
	ResubmittedAs string `json:"resubmitted_as"`
	ReversedBy    string `json:"reversed_by"`
	Observed      struct {
		Effect string `json:"effect"`
	} `json:"observed"`
	Checkpoint struct {
		Grant jsontext.Value `json:"grant"`
	} `json:"checkpoint"`

	Code   string `json:"code"`
	Reason string `json:"reason"`
	Detail string `json:"detail"`
}

// Execute proposes an action.
func (a Agent) Execute(ctx context.Context, request Request) (View, error) {
	return view(a.Do(ctx, http.MethodPost, "/v1/execute", request))
}

// Status reads an execution.
func (a Agent) Status(ctx context.Context, executionID string) (View, error) {
	return view(a.Do(ctx, http.MethodGet, "/v1/executions/"+executionID, nil))
}

// Report tells the gateway what came of a grant.
func (a Agent) Report(ctx context.Context, executionID string, report any) (View, error) {
	return view(a.Do(ctx, http.MethodPost, "/v1/executions/"+executionID+"/outcome", report))
}

func view(answer Answer, err error) (View, error) {
	v := View{Answer: answer}
	if err == nil {
		err = json.Unmarshal(answer.Body, &v)
	}
	return v, err
}
