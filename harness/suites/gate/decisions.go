package gate

import (
	"net/http"
	"strings"
	"time"

	"interlock/harness/driver"
	"interlock/harness/trial"
)

func (s *site) allow(t *trial.T) {
	job := s.gateJob(t, "gate-ws1")
	o := t.Drivers.Caller.Gate(t, job)
	t.Want("outcome", o.Outcome, "final")
	t.Want("state reported", o.State, "EXECUTED")
	t.Want("tier reported", o.Tier, "PROVIDER_VERIFIED")
	s.wantSettled(t, o.RequestRef, "EXECUTED", "PROVIDER_VERIFIED", "CONFIRMED")
	t.WantAtProvider(job.Target, 1, 1)
}

func (s *site) allowAgain(t *trial.T) {
	job := s.gateJob(t, "gate-ws1")
	job.Reference = "G02-gate-ws1"
	o := t.Drivers.Caller.Gate(t, job)
	t.Want("outcome", o.Outcome, "final")
	t.Want("state", o.State, "EXECUTED")
	t.Want("says that it was already recorded", strings.Contains(o.Message, "already"), true)
	t.WantAtProvider(job.Target, 1, 1)
}

// wantNothingDone runs a job that must end without a grant.
func (s *site) wantNothingDone(t *trial.T, job trial.Job, outcome, state string) trial.Execution {
	o := t.Drivers.Caller.Gate(t, job)
	t.Want("outcome", o.Outcome, outcome)
	t.Want("state reported", o.State, state)
	t.WantAtProvider(job.Target, 0, 0)
	return s.wantSettled(t, o.RequestRef, state, "", "")
}

func (s *site) deny(t *trial.T) {
	t.Want("forbids", s.wantNothingDone(t, s.gateJob(t, "gate-dc"), "final", "DENIED").Decision.Blocking, "[never-domain-controllers]")
}

func (s *site) reviewExpires(t *trial.T) {
	s.setFor(t, map[string]time.Duration{"approvalSeconds": t.Span(120*time.Second, time.Second)})
	job := s.gateJob(t, "gate-srv1")
	job.Wait = 10 * time.Minute
	t.Want("approval", s.wantNothingDone(t, job, "expired", "STALE_AUTHORIZATION").Approval.State, "EXPIRED")
}

func (s *site) review(t *trial.T, host string, approve bool) trial.Job {
	s.setFor(t, map[string]time.Duration{"approvalSeconds": 900 * time.Second})
	job := s.gateJob(t, host)
	held := t.Drivers.Caller.Gate(t, job)
	t.Want("first outcome", held.Outcome, "pending")
	t.Drivers.People.Decide(t, s.Reviewer, held.ApprovalURL, approve)
	t.WantAtProvider(job.Target, 0, 0)
	return job
}

func (s *site) reviewApproved(t *trial.T) {
	job := s.review(t, "gate-srv2", true)
	o := t.Drivers.Caller.Gate(t, job)
	t.Want("outcome", o.Outcome, "final")
	t.Want("approval", s.wantSettled(t, o.RequestRef, "EXECUTED", "PROVIDER_VERIFIED", "CONFIRMED").Approval.State, "CONSUMED")
	t.WantAtProvider(job.Target, 1, 1)
}

func (s *site) reviewRefused(t *trial.T) {
	t.Want("approval", s.wantNothingDone(t, s.review(t, "gate-srv3", false), "final", "DENIED").Approval.State, "DENIED")
}

func (s *site) otherPath(t *trial.T) {
	attempt := func(round string, blocking ...string) {
		gateOnExecute, executeOnGate := s.executeJob(t, "execute-ws1"), s.gateJob(t, "gate-ws9")
		gateOnExecute.Token, executeOnGate.Token = s.gateToken, s.executeToken
		for i, job := range []trial.Job{gateOnExecute, executeOnGate} {
			job.Reference += round
			direct, err := job.Agent().Execute(t.Context(), job.Request())
			t.Must(err)
			t.Want(job.Operation+" directly, "+round, direct.State, "DENIED")
			job.Reference += " by the caller"
			decision := s.wantNothingDone(t, job, "final", "DENIED").Decision
			t.Want("reason", decision.Reason, "NOT_AUTHORIZED")
			t.Want("forbids", decision.Blocking, strings.Fields(blocking[i]))
		}
	}
	attempt("by default", "", "")

	setPaths := func(gate, execute string) {
		s.Ask(t, `mutation { a: updateAgent(id: "gate-story", input: {paths: `+gate+`}) { id } b: updateAgent(id: "execute-story", input: {paths: `+execute+`}) { id } }`, nil, nil)
	}
	t.Cleanup(func() { setPaths("[GATE]", "[EXECUTE]"); s.Activate(t, seeded, rules) })
	setPaths("[GATE, EXECUTE]", "[GATE, EXECUTE]")
	s.Activate(t, seeded, rules+`
@id("gate-stays") forbid (principal == Agent::"gate-story", action, resource) unless { resource.account == "gate-endpoints" };
@id("execute-stays") forbid (principal == Agent::"execute-story", action, resource) when { resource.account == "gate-endpoints" };`)
	attempt("by rule", "gate-stays", "execute-stays")
}

func (s *site) otherAccount(t *trial.T) {
	job := s.gateJob(t, "execute-ws2")
	o := t.Drivers.Caller.Gate(t, job)
	t.Want("outcome", o.Outcome, "uncertain")
	t.Want("code", o.Code, "EXECUTION_UNAVAILABLE")
	t.Want("reason", o.Reason, "INVALID_TARGET")
	t.Want("executions", s.Executions(t, job.Reference), 0)
}

func (s *site) bypass(t *trial.T) {
	const id, hash = "00000000-0000-4000-8000-000000000016", "1616161616161616161616161616161616161616161616161616161616161616"
	host := s.host("gate-ws10")
	forged := driver.Grant{ProviderOperation: "contain", Command: []byte(`{"version":1,"tenant_id":"` + s.ID + `","account_id":"` + id +
		`","canonical_target_id":"` + id + `","provider":"mock_crowdstrike","action":"endpoint.isolate","provider_operation":"contain","arguments":{},` +
		`"resource_provider_id":"` + host + `","expected_version":null,"operation_id":"` + id + `","execution_id":"` + id +
		`","intent_hash":"` + hash + `","plan_hash":"` + hash + `"}`)}

	without, err := forged.Act(t, trial.Vendor{URL: s.vendor.URL})
	t.Must(err)
	t.Want("status without the vendor token", without.Status, http.StatusUnauthorized)
	with, err := forged.Act(t, s.vendor)
	t.Must(err)
	t.Want("status with it", with.Status, http.StatusOK)
	t.WantAtProvider(host, 1, 1)
	t.Want("the gateway's executions for that host", s.Executions(t, host), 0)
	t.Observe("Gate is advisory: it cannot stop a caller that holds the vendor's credential and never asks.")
}
