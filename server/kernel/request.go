package kernel

import "interlock/server/policy"

// Request is what an agent asks for, checked and normalised. Nothing in it is a fact.
type Request struct {
	Arguments      policy.Arguments `json:"arguments,omitempty"`
	Claims         Claims           `json:"claimed_context,omitzero"`
	Case           *Case            `json:"external_case,omitzero"`
	IdempotencyKey string           `json:"idempotency_key,omitempty"`
	Operation      string           `json:"operation_ref"`
	Reference      string           `json:"reference,omitempty"`
	RunID          string           `json:"run_id,omitempty"`
	Target         Target           `json:"target"`
}

// Label is the name that the caller gave the request.
func (r *Request) Label() string {
	if r.Reference != "" {
		return r.Reference
	}
	return r.IdempotencyKey
}

// Claims is what the caller says of the situation. IncidentID selects a
// trusted incident; the rest is only shown to people, as unverified.
type Claims struct {
	Criticality   *int64 `json:"criticality,omitzero"`
	Environment   string `json:"environment,omitempty"`
	IncidentID    string `json:"incident_id,omitempty"`
	Justification string `json:"justification,omitempty"`
	Role          string `json:"role,omitempty"`
	Severity      string `json:"severity,omitempty"`
}

// Case labels a request with a case in another system.
type Case struct {
	ID     string `json:"case_id"`
	Source string `json:"source"`
	URL    string `json:"url,omitempty"`
}
