package trial

import (
	"time"

	"interlock/harness/browser"
	"interlock/harness/faultproxy"
	"interlock/harness/rig"
)

// Drivers play the parts around the gateway.
type Drivers struct {
	Caller Caller
	People People
}

// Caller is the automation that asks.
type Caller interface {
	// Execute asks on the Execute path.
	Execute(t *T, job Job) Outcome
	// Gate asks for a grant, acts at the vendor and reports.
	Gate(t *T, job Job) Outcome
	// Triage has a model read a ticket with this summary, and asks on the Execute path if it says to.
	Triage(t *T, job Job, summary string) Outcome
}

// People is those who sign in to the console.
type People interface {
	// Open follows a link or a path while signed out, and signs in. The tab closes with the case.
	Open(t *T, who rig.Login, screen browser.Screen, url string) *browser.Tab
	// Decide approves or refuses the request behind an approval URL.
	Decide(t *T, who rig.Login, approvalURL string, approve bool)
	// Settle settles an execution, named as EB-n, with a journal or a signed statement.
	Settle(t *T, who rig.Login, ref, record, reason string)
}

// Job is a caller's inputs, and its credentials.
type Job struct {
	Operation  string
	TargetKind string // hostname, if empty
	Target     string
	Reference  string
	Incident   string
	Wait       time.Duration // for an approval

	Origin, Token string
	Vendor        Vendor // for Gate
}

// Vendor is how a Gate caller acts, and signs.
type Vendor struct {
	URL, Token string
	KeyID      string
	PrivateKey string // P-256, as PEM
	// Unguarded plays a caller that stops dead when the vendor's answer is lost.
	Unguarded bool
}

// Outcome is how a caller's run ended. It is zero if the run stopped silently.
type Outcome struct {
	Outcome       string `json:"outcome"` // final, expired, pending, uncertain, refused or needs_administrator
	State         string `json:"state"`
	ExecutionID   string `json:"execution_id"`
	RequestRef    string `json:"request_ref"`
	ApprovalState string `json:"approval_state"`
	ApprovalURL   string `json:"approval_url"`
	Code          string `json:"code"`
	Reason        string `json:"reason"`
	Reference     string `json:"reference"`
	Attempts      int    `json:"attempts"`
	Message       string `json:"message"`
	Tier          string `json:"tier"`
	VendorStatus  *int   `json:"vendor_status"` // nil if the vendor was not called; 0 if it did not answer
}

// Request returns the job as the body of POST /v1/execute.
func (j Job) Request() rig.Request {
	r := rig.Request{Operation: j.Operation, Target: rig.Target{Kind: j.TargetKind, Value: j.Target}, Reference: j.Reference}
	if r.Target.Kind == "" {
		r.Target.Kind = "hostname"
	}
	if j.Incident != "" {
		r.ClaimedContext = map[string]any{"incident_id": j.Incident}
	}
	return r
}

// Agent returns a plain client with the job's origin and token.
func (j Job) Agent() rig.Agent { return rig.Agent{Client: rig.Client{URL: j.Origin, Token: j.Token}} }

// Intercept sends the job through a proxy in front of the gateway, until the case ends.
func (j *Job) Intercept(t *T) *faultproxy.Proxy {
	proxy := faultproxy.Start(j.Origin)
	t.Cleanup(proxy.Close)
	j.Origin = proxy.URL
	return proxy
}
