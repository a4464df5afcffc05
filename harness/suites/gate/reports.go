package gate

import (
	"net/http"
	"time"

	"interlock/harness/driver"
	"interlock/harness/faultproxy"
	"interlock/harness/trial"
)

func (s *site) actWindowClosed(t *trial.T) {
	s.setFor(t, map[string]time.Duration{"actSeconds": 20 * time.Second})
	job := s.gateJob(t, "gate-ws2")
	o := t.Drivers.Caller.Gate(t, job)
	t.Want("outcome", o.Outcome, "final")
	s.wantSettled(t, o.RequestRef, "FAILED_NOT_EXECUTED", "ATTESTED", "NONEXECUTION")

	// While the target was claimed, a new reference would join that execution.
	job.Reference += "-next"
	next := t.Drivers.Caller.Gate(t, job)
	t.Want("the target is granted afresh", next.RequestRef != o.RequestRef && next.State == "FAILED_NOT_EXECUTED", true)
	t.WantAtProvider(job.Target, 0, 0)
}

func (s *site) firstAnswerLost(t *trial.T) {
	const keyID = "administrator-1"
	key := s.newKey(t, "ed25519", "--key-id", keyID)
	var lost granted
	var o trial.Outcome
	// Only a re-send within the act window is a re-grant. A machine too busy for one window gets a longer one.
	window := t.Span(time.Minute, 3*time.Second)
	for _, host := range []string{"gate-ws3", "gate-ws13", "gate-ws14"} {
		s.setFor(t, map[string]time.Duration{"actSeconds": window})
		lost = s.take(t, host)
		if o = t.Drivers.Caller.Gate(t, lost.job); time.Now().Before(lost.ActExpiresAt) {
			break
		}
		window *= 4
	}
	t.Want("outcome", o.Outcome, "needs_administrator")
	t.Want("code", o.Code, "REGRANTED_WITHOUT_SECRET")
	t.Want("charge", s.Execution(t, o.RequestRef).Charge, "UNRESOLVED")

	t.Eventually("the grant needs attention", window+time.Minute, func() bool { return s.Execution(t, o.RequestRef).Attention == "GRANT_UNREPORTED" })
	t.Drivers.People.Settle(t, s.Login, o.RequestRef, driver.SignRecord(t, keyID, key, driver.NotExecuted(lost.Binding)), "The caller never had the secret.")
	s.wantSettled(t, o.RequestRef, "FAILED_NOT_EXECUTED", "ATTESTED", "NONEXECUTION")
	t.WantAtProvider(lost.job.Target, 0, 0)
}

// loseVendorAnswer hangs up at once, or in real time leaves the story to time out.
func (s *site) loseVendorAnswer(t *trial.T) {
	t.Cleanup(s.proxy.Inject(faultproxy.Rule{Path: "/contain", Stage: faultproxy.AfterEffect, Hold: t.RealTime, Drop: true}).Release)
}

func (s *site) vendorAnswerLostUnguarded(t *trial.T) {
	s.loseVendorAnswer(t)
	job := s.gateJob(t, "gate-ws4")
	job.Vendor.Unguarded = true
	t.Want("the run stopped silently", t.Drivers.Caller.Gate(t, job) == trial.Outcome{}, true)

	open, err := job.Agent().Execute(t.Context(), job.Request())
	t.Must(err)
	e := s.wantSettled(t, open.RequestRef, "DISPATCH_COMMITTED", "", "UNRESOLVED")
	answer, err := driver.SignIn(t, s.Login).Do(t.Context(), http.MethodPost, "/api/console/v1/executions/"+e.ID+"/reconcile",
		trial.Object{"reason": "The run stopped at the vendor call.", "record": t.Journal(e.Command)})
	t.Must(err)
	t.Want("the reconcile route's status", answer.Status, http.StatusOK)
	s.wantSettled(t, e.Ref, "EXECUTED", "PROVIDER_VERIFIED", "CONFIRMED")
	t.WantAtProvider(job.Target, 1, 1)
}

func (s *site) vendorAnswerLost(t *trial.T) {
	s.loseVendorAnswer(t)
	job := s.gateJob(t, "gate-ws5")
	o := t.Drivers.Caller.Gate(t, job)
	t.Want("outcome", o.Outcome, "final")
	t.Want("the vendor's status was 0", o.VendorStatus != nil && *o.VendorStatus == 0, true)
	s.wantSettled(t, o.RequestRef, "EXECUTED", "PROVIDER_VERIFIED", "CONFIRMED")
	t.WantAtProvider(job.Target, 1, 1)
}

// wantRefused also checks that the grant is as it was.
func (s *site) wantRefused(t *trial.T, g granted, report trial.Object, status int, code string) {
	before := s.Execution(t, g.view.RequestRef)
	refusal := g.report(t, report)
	t.Want("status", refusal.Status, status)
	t.Want("code", refusal.Code, code)
	t.Want("events", len(s.wantSettled(t, before.Ref, before.State, "", "UNRESOLVED").Timeline), len(before.Timeline))
}

func (s *site) anotherGrantsSecret(t *trial.T) {
	for i, host := range []string{"gate-ws6", "gate-ws7"} {
		s.grants[i] = s.take(t, host)
		_, err := s.grants[i].Act(t, s.vendor)
		t.Must(err)
	}
	a, b := s.grants[0], s.grants[1]
	s.wantRefused(t, b, driver.JournalReport(t, a.Secret, t.Journal(a.Command)), http.StatusForbidden, "INVALID_REPORT")
}

func (s *site) anotherGrantsJournal(t *trial.T) {
	a, b := s.grants[0], s.grants[1]
	s.wantRefused(t, b, driver.JournalReport(t, b.Secret, t.Journal(a.Command)), http.StatusBadRequest, "INVALID_RECORD")
	for _, g := range s.grants {
		t.Want("status", g.report(t, driver.JournalReport(t, g.Secret, t.Journal(g.Command))).Status, http.StatusOK)
		s.wantSettled(t, g.view.RequestRef, "EXECUTED", "PROVIDER_VERIFIED", "CONFIRMED")
		t.WantAtProvider(g.job.Target, 1, 1)
	}
}

// lateReport shortens the report window even in real time, where it would be a day.
func (s *site) lateReport(t *trial.T) {
	window := t.Span(time.Minute, time.Second)
	s.setFor(t, map[string]time.Duration{"actSeconds": window, "reportSeconds": window})
	g := s.take(t, "gate-ws8")
	_, err := g.Act(t, s.vendor)
	t.Must(err)
	t.Eventually("the grant needs attention", window, func() bool { return s.Execution(t, g.view.RequestRef).Attention == "GRANT_UNREPORTED" })
	s.wantRefused(t, g, driver.JournalReport(t, g.Secret, t.Journal(g.Command)), http.StatusConflict, "REPORT_WINDOW_CLOSED")
}
