// Package driver plays the trials' parts over plain HTTP: a caller that behaves
// as the Tines stories do, and people who use the API instead of the console.
package driver

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"interlock/harness/rig"
	"interlock/harness/trial"
)

// HTTP is the plain drivers.
var HTTP = trial.Drivers{Caller: caller{}, People: people{}}

type caller struct{}

func (caller) Execute(t *trial.T, job trial.Job) trial.Outcome {
	_, outcome := ask(t, job)
	return outcome
}

// ask sends the same request until it has an answer to act on, or gives up.
func ask(t *trial.T, job trial.Job) (rig.View, trial.Outcome) {
	if strings.TrimSpace(job.Reference) == "" {
		return rig.View{}, trial.Outcome{Outcome: "refused", Code: "MISSING_REFERENCE"}
	}
	agent, until := job.Agent(), time.Now().Add(job.Wait)
	for attempts := 0; ; attempts++ {
		view, err := agent.Execute(t.Context(), job.Request())
		switch left := time.Until(until); {
		case view.State == "PENDING_APPROVAL" && left > 0:
			agent.Header = http.Header{"Prefer": {"wait=" + strconv.Itoa(int(min(left, 30*time.Second).Seconds())+1)}}
		case view.Status == http.StatusServiceUnavailable && attempts < 3, view.Status == http.StatusTooManyRequests && attempts < 5:
			time.Sleep(t.Span(30*time.Second, 10*time.Millisecond))
		default:
			outcome := outcomeOf(view, err)
			outcome.Reference, outcome.Attempts = job.Reference, attempts
			return view, outcome
		}
	}
}

func outcomeOf(v rig.View, err error) trial.Outcome {
	o := trial.Outcome{
		Outcome: "uncertain", State: v.State, ExecutionID: v.ExecutionID, RequestRef: v.RequestRef,
		ApprovalState: v.ApprovalState, ApprovalURL: v.ApprovalURL, Code: v.Code, Reason: v.Reason, Tier: v.Tier,
	}
	switch {
	case v.Status == 0:
		o.Code = "TRANSPORT_UNCERTAIN"
	case v.Status == http.StatusTooManyRequests:
		o.Code = "RETRIES_EXHAUSTED"
	case v.Status >= 400 && v.Status < 500:
		o.Outcome, o.Code = "refused", cmp.Or(v.Code, v.Detail)
	case err != nil || v.Status >= 500 && v.Status != http.StatusServiceUnavailable:
		o.Code = "HTTP_RESPONSE_UNCERTAIN"
	case v.State == "EXECUTED", v.State == "DENIED", v.State == "FAILED_NOT_EXECUTED":
		o.Outcome = "final"
	case v.State == "STALE_AUTHORIZATION":
		o.Outcome = "expired"
	case v.State == "PENDING_APPROVAL":
		o.Outcome = "pending"
	}
	return o
}
