package defender

import (
	"context"
	"strings"
	"time"

	"interlock/harness/browser"
	"interlock/harness/trial"
)

func (s *site) unknownTarget(t *trial.T) { s.wantRefusal(t, baseline, linuxID, "INVALID_TARGET") }

func (s *site) withoutSignals(t *trial.T) {
	want(t, s.ask(t, baseline, s.linux, "S1"), "200 EXECUTED EB-1")
	t.WantAtProvider(s.linux, 1, 1)
}

func (s *site) noSignal(t *trial.T) { s.wantRefusal(t, corroborated, s.linux, "INVALID_CONTEXT") }

func (s *site) quiet(t *trial.T) {
	s.produce(t, s.windows)
	s.held = want(t, s.ask(t, corroborated, s.linux, "S3"), "202 PENDING_APPROVAL EB-2")
	s.wantFrozen(t, s.held, "None", "no_detection")
}

func (s *site) compromised(t *trial.T) {
	view := want(t, s.ask(t, corroborated, s.windows, "S4"), "200 EXECUTED EB-3")
	t.Want("it needed an approval", view.ApprovalID != "", false)
	s.wantFrozen(t, view, "Medium", "compromised")
	t.WantAtProvider(s.windows, 1, 1)
}

func (s *site) compromisedController(t *trial.T) {
	s.produce(t, s.controller)
	s.wantFrozen(t, want(t, s.ask(t, corroborated, s.controller, "S5"), "200 DENIED EB-4"), "Medium", "compromised")
	s.produce(t, s.windows)
}

// join is the start of D08, which must come while the request is held. D07 does
// it first, so that a slow browser cannot use up the deadline.
func (s *site) join(t *trial.T) {
	if s.joined.Status == 0 {
		s.joined = s.ask(t, corroborated, s.linux, "S8")
	}
}

func (s *site) signalBoundsDeadline(t *trial.T) {
	s.join(t)
	want(t, s.joined, "202 PENDING_APPROVAL EB-2")
	s.awaitCycle(t, s.cycles()+1)
	plan := s.wantFrozen(t, s.held, "None", "no_detection")
	t.Want("from the signal to the deadline", plan.Approval.ExpiresAt.Sub(plan.Facts.Signals[0].ObservedAt), s.maxAge)

	t.Eventually("the deadline passes", s.maxAge, func() bool { return s.Execution(t, "EB-2").State != "PENDING_APPROVAL" })
	for _, reference := range []string{"S3", "S8"} {
		view := want(t, s.ask(t, corroborated, s.linux, reference), "200 STALE_AUTHORIZATION EB-2")
		t.Want("the approval", view.ApprovalState, "EXPIRED")
	}
	tab := t.Drivers.People.Open(t, s.Reviewer, browser.Desktop, s.held.ApprovalURL)
	t.WantOnPage(tab, "Went stale")
	t.WantNoButton(tab, "Approve")
}

func (s *site) producerStopped(t *trial.T) {
	s.stopProducer(t)
	freshness := t.Span(s.maxAge, 2*time.Second)
	s.acceptSignalsFor(t, freshness)
	t.Cleanup(func() { s.acceptSignalsFor(t, ownMaxAge) })
	t.Eventually("the source is shown as stale", freshness, func() bool {
		var out struct{ Source struct{ Stale bool } }
		s.Ask(t, `query($id: ID!) { source(id: $id) { stale } }`, trial.Object{"id": source}, &out)
		return out.Source.Stale
	})
	s.wantRefusal(t, corroborated, s.linux, "INVALID_CONTEXT")
}

func (s *site) revokedWhileHeld(t *trial.T) {
	s.produce(t, s.windows)
	held := want(t, s.ask(t, corroborated, s.linux, "S9"), "202 PENDING_APPROVAL EB-5")
	tab := t.Drivers.People.Open(t, s.Reviewer, browser.Desktop, held.ApprovalURL)
	t.WantOnPage(tab, "no_detection")
	s.CLI(t, "source", "revoke", source)
	t.Must(tab.Press("Approve"))
	t.WantOnPage(tab, "Went stale", "Nothing was done.")
	view := want(t, s.ask(t, corroborated, s.linux, "S9"), "200 STALE_AUTHORIZATION EB-5")
	t.Want("the approval", view.ApprovalState, "INVALIDATED")
	t.WantAtProvider(s.linux, 1, 1)
}

func (s *site) afterRevocation(t *trial.T) {
	s.wantRefusal(t, corroborated, s.linux, "INVALID_CONTEXT")
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	code, err := s.producer.Wait(ctx)
	t.Must(err)
	t.Want("the producer's exit code", code, 2)
	t.Want("it logged INVALID_SOURCE", strings.Contains(s.producer.Log(), "INVALID_SOURCE"), true)
}

func (s *site) mutations(t *trial.T) {
	t.WantAtProvider(s.windows, 1, 1)
	t.WantAtProvider(s.linux, 1, 1)
	t.WantAtProvider(s.controller, 0, 0)
}

func verdictFalls(t *trial.T) {
	var s site
	s.prepare(t, "resolved", "resolved-")
	s.produce(t, s.windows)
	s.wantFrozen(t, want(t, s.ask(t, corroborated, s.windows, "before"), "200 EXECUTED EB-1"), "Medium", "compromised")
	s.score(t, windowsID, "None")
	s.wantFrozen(t, want(t, s.ask(t, corroborated, s.windows, "S7"), "202 PENDING_APPROVAL EB-2"), "None", "no_detection")
	t.WantAtProvider(s.windows, 1, 1)
	wantReplay(t, s.Tenant, logKey(t, s.Tenant), nil, 0, "EB-1 ELIGIBLE ELIGIBLE EXECUTED", "EB-2 REQUIRE_APPROVAL REQUIRE_APPROVAL PENDING")
}

func otherVerdicts(t *trial.T) {
	var s site
	s.prepare(t, "verdicts", "verdicts-")
	s.microsoft.Defender.SetScore(windowsID, "High")
	s.microsoft.Defender.SetScore(linuxID, "Critical")
	s.produce(t, s.windows)
	s.wantFrozen(t, want(t, s.ask(t, corroborated, s.windows, "high"), "200 EXECUTED EB-1"), "High", "compromised")
	s.wantRefusal(t, corroborated, s.linux, "INVALID_CONTEXT")
	t.WantAtProvider(s.linux, 0, 0)
}
