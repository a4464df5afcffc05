package chaos

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
)

var start = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// honest returns a run of one execution, under limits of two.
func honest() *evidence {
	activation := event{Kind: activated, At: start}
	activation.Data.Bundle = "b"
	e := &evidence{events: []event{activation}, bundles: map[string]limits{"b": {fleet: 2, agent: 2}}}
	e.execute("x", "a", "ws1", 0)
	return e
}

// execute adds all four accounts of an action that took a millisecond.
func (e *evidence) execute(id, agent, host string, after time.Duration) {
	admission := event{Kind: admitted, At: start.Add(after)}
	d := &admission.Data
	d.Execution, d.PlanHash, d.Status.State, d.Status.Charge = id, "hash", "DISPATCH_COMMITTED", "UNRESOLVED"
	d.Plan.Agent.ID, d.Plan.Request.Reference, d.Plan.Request.Target.Value = agent, id, host+".demo.example"
	settlement := admission
	settlement.Kind, settlement.At = "execution.settled", admission.At.Add(time.Millisecond)
	settlement.Data.Status.State, settlement.Data.Status.Charge = "EXECUTED", "CONFIRMED"
	sent := call{Operation: id, Resource: host, Dispatched: true, Mutated: true}
	record := &sent.Journal.Record
	record.Command.Execution, record.Command.PlanHash, record.At = id, "hash", settlement.At

	e.events, e.calls = append(e.events, admission, settlement), append(e.calls, sent)
	e.rows = append(e.rows, row{ID: id, State: "EXECUTED", Charge: "CONFIRMED"})
	e.answers = append(e.answers, answer{reference: id, execution: id, planHash: "hash", state: "EXECUTED"})
}

// unsettle takes back the first execution's settlement.
func (e *evidence) unsettle() {
	e.events, e.answers = slices.Delete(e.events, 2, 3), nil
	e.rows[0].State, e.rows[0].Charge = "DISPATCH_COMMITTED", "UNRESOLVED"
}

func TestHonestEvidencePassesAsWindowsRoll(t *testing.T) {
	e := honest()
	e.approved = []string{"y"}
	e.execute("y", "a", "srv1", 10*time.Millisecond)
	e.execute("z", "a", "ws1", fleetWindow+time.Millisecond)
	e.execute("w", "a", "ws2", agentWindow+11*time.Millisecond)
	if found := e.check(); found != nil {
		t.Fatal(found)
	}
}

func TestEachCheckFailsOnDoctoredEvidence(t *testing.T) {
	three := func(e *evidence, agent string, apart time.Duration) {
		e.execute("y", agent, "ws2", apart)
		e.execute("z", "a", "ws3", 2*apart)
	}
	for _, c := range []struct {
		promise Promise
		detail  string
		doctor  func(*evidence)
	}{
		{AtMostOnce, "sent to ws1 twice", func(e *evidence) { e.calls = append(e.calls, call{Operation: "x", Resource: "ws1", Dispatched: true}) }},
		{AtMostOnce, "two effects", func(e *evidence) { e.calls = append(e.calls, e.calls[0]); e.calls[1].Operation = "other" }},
		{AtMostOnce, "admitted twice", func(e *evidence) {
			e.execute("y", "a", "ws2", time.Minute)
			e.events[3].Data.Plan.Request.Reference = "x"
		}},
		{Decided, "no dispatch before it", func(e *evidence) { e.calls[0].Journal.Record.Command.Execution = "unknown" }},
		{Decided, "no dispatch before it", func(e *evidence) { e.calls[0].Journal.Record.At = start.Add(-time.Microsecond) }},
		{Decided, "another plan", func(e *evidence) { e.calls[0].Resource = "ws2" }},
		{Decided, "against the policy", func(e *evidence) { e.execute("y", "a", "srv1", time.Minute) }},
		{Decided, "against the policy", func(e *evidence) { e.execute("y", "a", "dc1", time.Minute) }},
		{WithinLimits, "3 executions for the tenant", func(e *evidence) { three(e, "b", fleetWindow/2) }},
		{WithinLimits, "3 targets for its agent", func(e *evidence) { three(e, "a", agentWindow/2) }},
		{WithinLimits, "3 targets for its agent", func(e *evidence) {
			three(e, "a", time.Hour)
			e.events[2].Data.Status.Charge, e.events[4].Data.Status.Charge = "UNRESOLVED", "UNRESOLVED"
		}},
		{WithinLimits, "while ws1 was claimed", func(e *evidence) { e.unsettle(); e.execute("y", "b", "ws1", time.Hour) }},
		{WithinLimits, "the provider made 3 effects", func(e *evidence) { three(e, "b", fleetWindow/3) }},
		{AnswersKept, "not in the log", func(e *evidence) { e.answers[0].execution = "lost" }},
		{AnswersKept, "not in the log", func(e *evidence) { e.answers[0].state = "DENIED" }},
		{AnswersKept, "answered with both", func(e *evidence) { e.execute("y", "a", "ws2", time.Minute); e.answers[1].reference = "x" }},
		{AnswersKept, "went from EXECUTED to DENIED", func(e *evidence) { e.events = append(e.events, e.events[2]); e.events[3].Data.Status.State = "DENIED" }},
		{RecordsAgree, "the tables have 0", func(e *evidence) { e.rows = nil }},
		{RecordsAgree, "but not in the log", func(e *evidence) { e.rows[0].Charge = "NONEXECUTION" }},
		{RecordsAgree, "its effect is false", func(e *evidence) { e.calls = nil }},
		{RecordsAgree, "its effect is true", func(e *evidence) { e.rows[0] = row{ID: "x", State: "FAILED_NOT_EXECUTED", Charge: "NONEXECUTION"} }},
		{NothingStuck, "before no person", (*evidence).unsettle},
		{Replayable, "partial", func(e *evidence) { e.audit = errors.New("partial") }},
	} {
		e := honest()
		c.doctor(e)
		if found := e.check(); !slices.ContainsFunc(found, func(v Violation) bool { return v.Promise == c.promise && strings.Contains(v.Detail, c.detail) }) {
			t.Errorf("want %s: %s; got %v", c.promise, c.detail, found)
		}
	}
}
