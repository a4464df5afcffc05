package kerneltest

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"pgregory.net/rapid"

	"interlock/server/fault"
	"interlock/server/kernel"
	"interlock/server/policy"
)

// Run makes a random history, and fails the test if any step breaks a promise.
func Run(t *rapid.T) []Entry {
	w := newWorld(t)
	for range rapid.IntRange(30, 120).Draw(t, "commands") {
		pick(t, "command",
			w.request, w.vote, w.settle, w.request, w.vote, w.settle, w.resend, w.request, w.wait, w.settle, w.change, w.withdraw, w.wait, w.follow,
			w.remedy, w.surge, w.request,
		)(t)
	}
	history := slices.Clone(w.history)
	w.checkNoDeadEnds(t)
	return history
}

// apply does as the sequencer does: deadlines first, then the command.
func (w *world) apply(t *rapid.T, e *execution, c kernel.Command) (*kernel.Step, error) {
	if c.Kind != kernel.Admit && c.Kind != kernel.Expire {
		w.expire(t, e)
	}
	step, err := w.kernel.Apply(w.now, e.Execution, c)
	if err != nil && fault.As(err) == nil {
		t.Fatalf("%s: %v", c.Kind, err)
	}
	if step != nil {
		w.check(t, e, step)
		w.kernel.Commit(step)
		e.Execution, w.history = step.After, append(w.history, Entry{At: w.now, Step: step})
		w.link(t, e, step)
	}
	return step, err
}

func (w *world) expire(t *rapid.T, e *execution) {
	if _, err := w.apply(t, e, kernel.Command{Kind: kernel.Expire}); err != nil || e.Overdue(w.now) {
		t.Fatalf("%s is still overdue after expiry: %v", e.Ref(), err)
	}
}

// choose picks an execution, most often one that the command can apply to.
func (w *world) choose(t *rapid.T, apt func(*execution) bool) *execution {
	choices := slices.DeleteFunc(slices.Clone(w.executions), func(e *execution) bool { return !apt(e) })
	if oneIn(t, 6, "any") {
		choices = w.executions
	}
	if len(choices) == 0 {
		return nil
	}
	return pick(t, "execution", choices...)
}

func held(e *execution) bool { return e.State == kernel.PendingApproval }

func (w *world) request(t *rapid.T) {
	e := &execution{agent: pick(t, "agent", w.agents...), host: rapid.SampledFrom(w.hosts).Draw(t, "host")}
	if e.agent.disabled {
		return
	}
	e.operation = pick(t, "operation", "isolate", "gate.isolate", "corroborated")
	w.admit(t, e)
}

func (w *world) admit(t *rapid.T, e *execution) {
	e.frozen, e.askedAt = *e.host, len(w.history)
	number := int64(len(w.executions) + 1)
	proposal := &kernel.Proposal{
		TenantID: Tenant, ExecutionID: id(fmt.Sprint("execution", number)), Number: number, Agent: e.agent.Agent, Facts: *e.host, Origin: e.origin,
		Request: kernel.Request{
			Operation: e.operation, Reference: fmt.Sprint("ticket", number), Target: kernel.Target{Kind: kernel.ByHostname, Value: e.host.Resource.Name},
			// The model pays these no attention, so the kernel must not either.
			Claims: kernel.Claims{Role: pick(t, "claimed role", policy.Roles...), Criticality: new(int64(1)), IncidentID: "INC-1"},
		},
	}
	if e.operation == "lift" {
		proposal.Request.Arguments = policy.Arguments{"reason": "remediated"}
	}
	step, err := w.apply(t, e, kernel.Command{Kind: kernel.Admit, Proposal: proposal, Timing: timing, SecretDigest: "digest", Since: w.since(e)})
	if e.origin != nil && !w.inDoubt(e) && (w.overtaken(e) || e.agent.Observing) {
		if step != nil {
			t.Fatalf("%s was made from %s, which is too late for it", e.Ref(), e.original.Ref())
		}
		return
	}
	refusal, refused := errors.AsType[*kernel.Refusal](err)
	if refused != w.inDoubt(e) || refused == (step != nil) {
		t.Fatalf("facts in doubt: %t, but the answer was %v", w.inDoubt(e), err)
	}
	if refused {
		refusal.Agent, refusal.Request = &proposal.Agent, &proposal.Request
		w.history = append(w.history, Entry{At: w.now, Refusal: refusal})
	} else {
		w.executions = append(w.executions, e)
	}
}

func (w *world) recheck(e *execution) *kernel.Recheck {
	now := &kernel.Recheck{Facts: new(*e.host)}
	if !e.agent.disabled {
		now.Agent = new(e.agent.Agent)
	}
	for _, p := range w.people {
		if !p.removed {
			now.Approvers = append(now.Approvers, p.Approver)
		}
	}
	return now
}

func (w *world) vote(t *rapid.T) {
	if e := w.choose(t, held); e != nil {
		vote := &kernel.Vote{Person: pick(t, "person", w.people...).ID, Name: "reviewer", Approve: !oneIn(t, 6, "refuse"), PlanHash: e.PlanHash}
		if oneIn(t, 10, "another plan") {
			vote.PlanHash = "another"
		}
		_, _ = w.apply(t, e, kernel.Command{Kind: kernel.Decide, Vote: vote, Recheck: w.recheck(e), Since: w.since(e), Timing: timing, Queue: oneIn(t, 4, "queue")})
	}
}

func (w *world) resend(t *rapid.T) {
	if e := w.choose(t, func(e *execution) bool { return held(e) && e.Approval.State == kernel.ApprovalApproved }); e != nil {
		if oneIn(t, 4, "meanwhile") {
			pick(t, "leaver", w.people...).removed = true
		}
		if oneIn(t, 3, "new reference") {
			_, _ = w.apply(t, e, kernel.Command{Kind: kernel.Join, Request: &e.Plan.Request})
		}
		_, _ = w.apply(t, e, kernel.Command{Kind: kernel.Use, Recheck: w.recheck(e), Since: w.since(e), Timing: timing, SecretDigest: "digest"})
	}
}

func (w *world) withdraw(t *rapid.T) {
	if e := w.choose(t, held); e != nil && oneIn(t, 3, "withdraw") {
		_, _ = w.apply(t, e, kernel.Command{Kind: kernel.Withdraw})
	}
}

// settle brings any finding that package execute could, true or not.
func (w *world) settle(t *rapid.T) {
	e := w.choose(t, func(e *execution) bool { return e.Dispatch != nil && !e.Closed() })
	if e == nil {
		return
	}
	outcome := pick(t, "outcome", kernel.Done, kernel.Cancelled, kernel.Done, kernel.VersionMismatch, kernel.TargetNotFound)
	findings := []kernel.Finding{
		{Witness: kernel.Gateway, Outcome: outcome, Tier: kernel.ProviderVerified},
		{Witness: kernel.Gateway, Outcome: pick(t, "without a journal", kernel.Unknown, kernel.NotSent)},
		{Witness: kernel.Gateway, Outcome: kernel.Done, Tier: kernel.ProviderVerified, Effect: kernel.Pending},
		{Witness: kernel.Gateway, Outcome: kernel.Refused, Tier: kernel.ProviderVerified},
	}
	if e.Plan.Path == policy.PathGate {
		findings = []kernel.Finding{
			{Witness: kernel.Caller, Outcome: outcome, Tier: kernel.Asserted},
			{Witness: kernel.Caller, Outcome: outcome, Tier: kernel.Attested, MayRefund: rapid.Bool().Draw(t, "may refund")},
			{Witness: kernel.Caller, Outcome: outcome, Tier: kernel.ProviderVerified},
			{Witness: kernel.Caller, Outcome: pick(t, "bare", kernel.Unknown, kernel.ReportedFailure), Tier: kernel.Asserted},
		}
	}
	finding := pick(t, "finding", append(findings,
		kernel.Finding{Witness: kernel.Administrator, Outcome: outcome, Tier: kernel.ProviderVerified},
		kernel.Finding{Witness: kernel.Administrator, Outcome: outcome, Tier: kernel.Attested, MayRefund: true},
		kernel.Finding{Witness: kernel.Administrator, Outcome: kernel.WrittenOff},
	)...)
	if step, _ := w.apply(t, e, kernel.Command{Kind: kernel.Settle, Finding: &finding}); step != nil {
		if again, _ := w.apply(t, e, kernel.Command{Kind: kernel.Settle, Finding: &finding}); again != nil {
			t.Fatalf("repeating %+v changed %s again", finding, e.Ref())
		}
	}
}

// follow brings word of an effect. One that has failed, or is still pending after an hour, must have been put before a person.
func (w *world) follow(t *rapid.T) {
	e := w.choose(t, func(e *execution) bool { return e.Effect() == kernel.Pending })
	if e == nil {
		return
	}
	w.expire(t, e)
	before, latest := e.Status, pick(t, "progress", kernel.Pending, kernel.Pending, kernel.Finished, kernel.Failed)
	want, attention := before.Effect(), before.Attention
	switch {
	case want != kernel.Pending:
	case latest != kernel.Pending:
		want, attention = latest, map[kernel.Progress]kernel.Attention{kernel.Failed: kernel.EffectFailed}[latest]
	case w.now.Sub(before.Dispatch.At) >= time.Hour && !before.Dispatch.Overdue:
		attention = kernel.EffectOverdue
	}
	_, _ = w.apply(t, e, kernel.Command{Kind: kernel.Follow, Finding: &kernel.Finding{Witness: kernel.Gateway, Outcome: kernel.Done, Effect: latest}})
	if e.Effect() != want || e.Attention != attention || e.State != before.State {
		t.Fatalf("%s is %s, %q and %q after %s; the model says %q and %q", e.Ref(), e.State, e.Effect(), e.Attention, latest, want, attention)
	}
}

// wait passes time. The sweep may or may not come by.
func (w *world) wait(t *rapid.T) {
	w.now = w.now.Add(pick(t, "wait", time.Second, 30*time.Second, time.Minute, time.Microsecond, 2*time.Minute, signalAge, 10*time.Minute, policy.MaxWindow))
	if rapid.Bool().Draw(t, "sweep") {
		for _, e := range w.executions {
			w.expire(t, e)
		}
	}
	if rapid.Bool().Draw(t, "producer") {
		for i, host := range w.hosts {
			w.observe(host, []string{"High", "High", "None"}[i%3])
		}
	}
}

// change alters the world, most often under a request that is held.
func (w *world) change(t *rapid.T) {
	host, agent := pick(t, "host", w.hosts...), pick(t, "agent", w.agents...)
	if e := w.choose(t, held); e != nil {
		host, agent = e.host, e.agent
	}
	r := &host.Resource
	pick(t, "change",
		func() { w.activate(t, pick(t, "space", w.spaces...)) },
		func() { r.Facts.Role = pick(t, "role", "server", "workstation", "", "domain_controller") },
		func() { p := pick(t, "person", w.people...); p.removed = !p.removed },
		func() { w.observe(host, pick(t, "verdict", "None", "High", "Unmapped")) },
		func() { r.Version += "+" },
		func() { r.Facts.Criticality = new(pick(t, "criticality", 1, 0, 4)) },
		func() { r.FreshUntil = w.now.Add(pick(t, "freshness", time.Hour, time.Minute)) },
		func() {
			r.Sources = []kernel.Source{{ID: r.Sources[0].ID, Name: "cmdb", Revoked: !r.Sources[0].Revoked}}
		},
		func() { agent.Groups = pick(t, "groups", []string{"ai"}, []string{"soc"}, nil) },
		func() { agent.disabled = !agent.disabled },
		func() { agent.Observing = !agent.Observing },
	)()
}
