package execute

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"interlock/harness/browser"
	"interlock/harness/rig"
	"interlock/harness/trial"
)

const (
	executed   = "final EXECUTED"
	ransomware = "The sensor saw ransomware encrypting a share."
)

func (s *site) invalidCredential(t *trial.T) {
	job := s.job(t, "ws2")
	job.Token = "not-a-token"
	s.run(t, job, "refused Invalid credentials")
	direct, err := job.Agent().Execute(t.Context(), job.Request())
	t.Must(err)
	t.Want("status", direct.Status, http.StatusUnauthorized)
	t.Want("executions", s.Executions(t, job.Reference), 0)
}

func (s *site) domainController(t *trial.T) {
	o := s.run(t, s.job(t, "dc"), "final DENIED")
	t.Want("transitions", s.wantUntouched(t, o.RequestRef).Transitions(), "[ATTEMPTED DENIED]")
	t.WantOnPage(t.Drivers.People.Open(t, s.Login, browser.Desktop, "/activity?open="+o.RequestRef), "Rules that matched", "never-domain-controllers forbids it")
}

func (s *site) workstation(t *trial.T) {
	s.first = s.Execution(t, s.run(t, s.job(t, "ws1"), executed).RequestRef)
	t.WantAtProvider(s.host("ws1"), 1, 1)
}

func (s *site) workstationAgain(t *trial.T) {
	e := s.Execution(t, s.run(t, s.job(t, "ws1"), executed).ExecutionID)
	t.Want("execution", e.ID, s.first.ID)
	t.Want("operation", e.Binding.OperationID, s.first.Binding.OperationID)
	t.Want("transitions", e.Transitions(), "[ATTEMPTED RESERVED DISPATCH_COMMITTED EXECUTED]")
	t.WantAtProvider(s.host("ws1"), 1, 1)
}

func (s *site) triage(t *trial.T, job trial.Job, ending string) trial.Outcome {
	return s.want(t, job, t.Drivers.Caller.Triage(t, job, ransomware), ending)
}

func (s *site) triageAllowed(t *trial.T) {
	job := s.job(t, "ws3")
	s.want(t, job, t.Drivers.Caller.Triage(t, job, "A printer is out of paper."), "not_requested")
	t.Want("reference", s.triage(t, job, executed).Reference, job.Reference)
	t.Want("executions with that reference", s.Executions(t, job.Reference), 1)
	t.WantAtProvider(s.host("ws3"), 1, 1)
}

func (s *site) triageDenied(t *trial.T) {
	job := s.job(t, "dc")
	job.Reference += "-triaged"
	t.Want("forbids", s.wantUntouched(t, s.triage(t, job, "final DENIED").RequestRef).Decision.Blocking, "[never-domain-controllers]")
}

func (s *site) triageHeld(t *trial.T) {
	direct, o := s.hold(t, "srv2"), s.triage(t, s.job(t, "srv2"), "pending PENDING_APPROVAL")
	t.Want("execution", o.ExecutionID, direct.ExecutionID)
	t.Want("attempts", o.Attempts, 0)
	t.Want("approval_state", o.ApprovalState, "PENDING")
	t.Want("approval_url is kept", o.ApprovalURL != "" && o.ApprovalURL == direct.ApprovalURL, true)
}

func (s *site) journals(t *trial.T) {
	states := map[string]int{}
	for _, ref := range slices.Sorted(maps.Keys(s.asked)) {
		e := s.Execution(t, ref)
		t.Observe("%s: %v", ref, e.Transitions())
		if states[e.State]++; e.State == "EXECUTED" {
			wantJournal(t, e, "EXECUTED", 1)
		} else {
			s.wantUntouched(t, ref)
		}
	}
	t.Want("executed", states["EXECUTED"], 3)
	t.Want("denied", states["DENIED"], 3)
}

// wantJournal fetches an execution's journal from the provider, and checks its signature without the gateway.
func wantJournal(t *trial.T, e trial.Execution, outcome string, mutations int) {
	var journal trial.Object
	t.Must(json.Unmarshal(t.Journal(e.Command), &journal))
	signature, record := journal["signature"], journal["record"].(trial.Object)
	delete(journal, "signature")
	signed, err := json.Marshal(journal)
	t.Must(err)
	t.Must((*jsontext.Value)(&signed).Canonicalize())
	mac := hmac.New(sha256.New, []byte(t.Rig.ProviderJournalKey))
	mac.Write(signed)
	t.Want("its journal is authentic", signature == hex.EncodeToString(mac.Sum(nil)), true)
	t.Want("the journal's outcome", record["outcome"], outcome)
	t.Want("the journal's mutations", record["mutation_count"], mutations)
}

func (s *site) undecided(t *trial.T) {
	s.Set(t, trial.Object{"approvalSeconds": t.Span(120*time.Second, time.Second).Seconds()})
	t.Cleanup(func() { s.Set(t, trial.Object{"approvalSeconds": 900}) })
	job := s.job(t, "srv5")
	job.Wait = 10 * time.Minute
	o := s.run(t, job, "expired STALE_AUTHORIZATION")
	t.Want("approval_state", o.ApprovalState, "EXPIRED")
	s.wantUntouched(t, o.RequestRef)
}

func (s *site) bypass(t *trial.T) {
	for _, with := range []struct{ what, token string }{{"no token", ""}, {"the agent's token", s.token}} {
		answer, err := rig.Client{URL: t.Rig.ProviderURL, Token: with.token}.Do(t.Context(), http.MethodPost, "/v1/contain", s.first.Command)
		t.Must(err)
		t.Want("status with "+with.what, answer.Status, http.StatusUnauthorized)
	}
	t.WantAtProvider(s.host("ws1"), 1, 1)
}
