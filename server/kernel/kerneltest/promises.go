package kerneltest

import (
	"slices"
	"time"

	"pgregory.net/rapid"

	"interlock/server/kernel"
	"interlock/server/policy"
)

var outcomes = []kernel.State{kernel.Executed, kernel.FailedNotExecuted, kernel.StaleAuthorization, kernel.FailedEffectUnknown}

// edges is the state machine. Nothing leads back to Reserved, so nothing is dispatched twice.
var edges = map[kernel.State][]kernel.State{
	"":                       {kernel.Attempted},
	kernel.Attempted:         {kernel.Denied, kernel.Observed, kernel.PendingApproval, kernel.Reserved},
	kernel.PendingApproval:   {kernel.Denied, kernel.StaleAuthorization, kernel.Reserved},
	kernel.Reserved:          {kernel.DispatchCommitted},
	kernel.DispatchCommitted: append([]kernel.State{kernel.Indeterminate}, outcomes...),
	kernel.Indeterminate:     outcomes,
}

// check holds a step against the model, and then takes it into the model.
func (w *world) check(t *rapid.T, e *execution, s *kernel.Step) {
	var state kernel.State
	if s.Before != nil {
		state = s.Before.State
		if s.After.PlanHash != s.Before.PlanHash || s.Before.Approval != nil && !s.After.Approval.ExpiresAt.Equal(s.Before.Approval.ExpiresAt) {
			t.Fatalf("%s changed the plan or the deadline of %s", s.Command.Kind, s.After.Ref())
		}
	}
	for _, next := range s.Transitions {
		if !slices.Contains(edges[state], next) {
			t.Fatalf("%s went from %s to %s", s.After.Ref(), state, next)
		}
		state = next
	}
	if state != s.After.State || s.Dispatches() != slices.Contains(s.Transitions, kernel.Reserved) {
		t.Fatalf("%s is %s after %v", s.After.Ref(), s.After.State, s.Transitions)
	}

	switch s.Command.Kind {
	case kernel.Admit:
		w.checkAdmission(t, e, s)
	case kernel.Decide, kernel.Use:
		w.checkApproval(t, e, s)
	default:
		if s.Dispatches() {
			t.Fatalf("%s dispatched %s", s.Command.Kind, s.After.Ref())
		}
	}
	w.checkCharge(t, e, s)
}

func (w *world) checkAdmission(t *rapid.T, e *execution, s *kernel.Step) {
	reason, needs := w.judge(e)
	want := kernel.DispatchCommitted
	if reason != "" {
		want = kernel.Denied
	} else if len(needs) > 0 {
		want = kernel.PendingApproval
	}
	if e.agent.Observing {
		if want == kernel.DispatchCommitted {
			e.charge = e.wouldCharge()
			e.charge.state, e.charge.confirmedAt = kernel.WouldBe, w.now
		}
		want = kernel.Observed
	}
	if s.After.State != want || s.After.Decision.Reason != reason {
		t.Fatalf("%s is %s %q; the model says %s %q", s.After.Ref(), s.After.State, s.After.Decision.Reason, want, reason)
	}
}

func (w *world) checkApproval(t *rapid.T, e *execution, s *kernel.Step) {
	vote := s.Command.Vote
	if !w.now.Before(s.Before.Approval.ExpiresAt) {
		t.Fatalf("%s was decided after its deadline", e.Ref())
	}
	if vote != nil {
		entitled := slices.ContainsFunc(w.people, func(p *person) bool { return p.ID == vote.Person && !p.removed })
		if own := vote.Approve && e.origin != nil && e.origin.By.ID == vote.Person; !entitled || own || vote.PlanHash != e.PlanHash {
			t.Fatalf("%s took a vote that it should have refused", e.Ref())
		}
		if vote.Approve {
			e.approvals = append(e.approvals, vote.Person)
		}
	}

	reason, needs := w.judge(e)
	var want kernel.State
	switch {
	case vote != nil && !vote.Approve, reason != "" && e.agent.entitled() && !w.inDoubt(e):
		want = kernel.Denied
	case !w.unchanged(e), vote == nil && !w.quorum(e, needs):
		want = kernel.StaleAuthorization
	case !w.quorum(e, needs), vote != nil && (e.Plan.Path == policy.PathGate || s.Command.Queue):
		want = kernel.PendingApproval
	default:
		want = kernel.DispatchCommitted
	}
	if s.After.State != want {
		t.Fatalf("%s is %s after %s; the model says %s", e.Ref(), s.After.State, s.Command.Kind, want)
	}
}

func (w *world) checkCharge(t *rapid.T, e *execution, s *kernel.Step) {
	if s.Dispatches() {
		e.charge = e.wouldCharge()
		e.charge.approved, e.askedAt = len(e.approvals) > 0, len(w.history)
	}
	if e.charge == nil {
		if s.After.Charge != "" {
			t.Fatalf("%s was charged without a dispatch", s.After.Ref())
		}
		return
	}
	if want := w.chargeAfter(e.charge.state, s); want != e.charge.state {
		e.charge.state, e.charge.confirmedAt, e.charge.changedAt = want, w.now, len(w.history)
	}
	if s.After.Charge != e.charge.state {
		t.Fatalf("%s is charged %s after %+v; the model says %s", s.After.Ref(), s.After.Charge, s.Command.Finding, e.charge.state)
	}
}

// chargeAfter restates the rule: only proof refunds, a proven effect always
// counts, and otherwise a charge stays until its holder can no longer act.
func (w *world) chargeAfter(state kernel.ChargeState, s *kernel.Step) kernel.ChargeState {
	if f := s.Command.Finding; f != nil {
		signed := f.Tier == kernel.ProviderVerified || f.Tier == kernel.Attested
		trusted := f.Tier == kernel.ProviderVerified || f.Tier == kernel.Attested && f.MayRefund || f.Outcome == kernel.NotSent
		switch {
		case f.Outcome == kernel.Done && signed && s.After.State != kernel.FailedEffectUnknown:
			return kernel.Confirmed
		case f.Outcome != kernel.Done && trusted && !s.Before.State.Final():
			return kernel.Nonexecution
		}
	}
	if state == kernel.Unresolved && s.After.State.Final() && !w.now.Before(s.After.Dispatch.Deadline) {
		return kernel.Confirmed
	}
	return state
}

// checkNoDeadEnds lets every deadline pass. Whatever is not closed by then must
// be asking for a person, and a write-off must close it.
func (w *world) checkNoDeadEnds(t *rapid.T) {
	w.now = w.now.Add(time.Hour)
	for _, e := range w.executions {
		if w.expire(t, e); !e.Closed() && e.Attention == "" {
			t.Fatalf("%s is stuck in %s, and nobody is told", e.Ref(), e.State)
		}
		if e.Attention != "" {
			_, _ = w.apply(t, e, kernel.Command{Kind: kernel.Settle, Finding: &kernel.Finding{Witness: kernel.Administrator, Outcome: kernel.WrittenOff}})
		}
		if !e.Closed() || e.Attention != "" || e.Explain() == "" {
			t.Fatalf("%s is left %s with %q", e.Ref(), e.State, e.Attention)
		}
	}
	for _, host := range w.hosts {
		if w.kernel.Ledger.Claimed(host.Resource.TargetID) {
			t.Fatalf("%s is still claimed", host.Resource.Name)
		}
	}
}
