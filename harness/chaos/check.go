package chaos

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Promise names one of the checks.
type Promise string

// The checks.
const (
	AtMostOnce   Promise = "no second effect"
	Decided      Promise = "no effect without a decision"
	WithinLimits Promise = "no limit exceeded"
	AnswersKept  Promise = "no answer lost or changed"
	RecordsAgree Promise = "provider, ledger and log agree"
	NothingStuck Promise = "nothing stuck"
	Replayable   Promise = "the log verifies and replays"
)

// Violation is one case of a broken promise.
type Violation struct {
	Promise Promise
	Detail  string
}

const (
	admitted  = "execution.admitted"
	activated = "bundle.activated"
)

// history is what the log says of one execution.
type history struct {
	plan
	planHash, state, charge string
	states                  []string
	dispatched              time.Time
}

type checker struct {
	*evidence
	logged     map[string]*history
	effects    map[string]call // by execution
	violations []Violation
}

func (e *evidence) check() []Violation {
	c := &checker{evidence: e, logged: map[string]*history{}, effects: map[string]call{}}
	c.readLog()
	c.checkCalls()
	c.checkAnswers()
	c.checkTables()
	c.checkCharges()
	c.checkEffectRate()
	if e.audit != nil {
		c.fail(Replayable, "%v", e.audit)
	}
	return c.violations
}

func (c *checker) fail(promise Promise, format string, args ...any) {
	c.violations = append(c.violations, Violation{promise, fmt.Sprintf(format, args...)})
}

func final(state string) bool {
	return state != "PENDING_APPROVAL" && state != "DISPATCH_COMMITTED" && state != "INDETERMINATE"
}

func (c *checker) readLog() {
	references := map[string]bool{}
	for _, e := range c.events {
		id, status := e.Data.Execution, e.Data.Status
		if e.Kind == admitted {
			reference := e.Data.Plan.Request.Reference
			if references[reference] {
				c.fail(AtMostOnce, "%s was admitted twice", reference)
			}
			references[reference], c.logged[id] = true, &history{plan: e.Data.Plan, planHash: e.Data.PlanHash}
		}
		h := c.logged[id]
		if h == nil || status.State == "" {
			continue
		}
		if h.state != "" && final(h.state) && status.State != h.state {
			c.fail(AnswersKept, "%s went from %s to %s", id, h.state, status.State)
		}
		if status.State == "DISPATCH_COMMITTED" && h.dispatched.IsZero() {
			h.dispatched = e.At
		}
		h.state, h.charge, h.states = status.State, status.Charge, append(h.states, status.State)
	}
}

// checkCalls counts a second send as a second effect: the mock provider ignores one, and a vendor would not.
func (c *checker) checkCalls() {
	sent := map[string]bool{}
	for _, call := range c.calls {
		if !call.Dispatched {
			continue
		}
		if sent[call.Operation] {
			c.fail(AtMostOnce, "operation %s was sent to %s twice", call.Operation, call.Resource)
		}
		sent[call.Operation] = true
		if !call.Mutated {
			continue
		}
		record := call.Journal.Record
		id := record.Command.Execution
		if _, again := c.effects[id]; again {
			c.fail(AtMostOnce, "%s had two effects", id)
		}
		c.effects[id] = call
		switch h := c.logged[id]; {
		case h == nil || h.dispatched.IsZero() || record.At.Before(h.dispatched):
			c.fail(Decided, "%s changed %s with no dispatch before it in the log", id, call.Resource)
		case h.planHash != record.Command.PlanHash || h.host() != call.Resource:
			c.fail(Decided, "%s changed %s under another plan", id, call.Resource)
		case call.Resource == "dc1", strings.HasPrefix(call.Resource, "srv") && !slices.Contains(c.approved, id):
			c.fail(Decided, "%s changed %s against the policy", id, call.Resource)
		}
	}
}

func (c *checker) checkAnswers() {
	first := map[string]string{}
	for _, a := range c.answers {
		if earlier, seen := first[a.reference]; seen && earlier != a.execution {
			c.fail(AnswersKept, "%s was answered with both %s and %s", a.reference, earlier, a.execution)
		}
		first[a.reference] = a.execution
		if h := c.logged[a.execution]; h == nil || h.planHash != a.planHash || !slices.Contains(h.states, a.state) {
			c.fail(AnswersKept, "%s was told that %s is %s, which is not in the log", a.reference, a.execution, a.state)
		}
	}
}

func (c *checker) checkTables() {
	if len(c.rows) != len(c.logged) {
		c.fail(RecordsAgree, "the tables have %d executions, and the log %d", len(c.rows), len(c.logged))
	}
	for _, r := range c.rows {
		if h := c.logged[r.ID]; h == nil || h.state != r.State || h.charge != r.Charge {
			c.fail(RecordsAgree, "%s is %s with charge %q in the tables, but not in the log", r.ID, r.State, r.Charge)
		}
		// No caller in the load gives its bare word, so every final state rests on the provider's journal.
		_, acted := c.effects[r.ID]
		if final(r.State) && (acted != (r.State == "EXECUTED") || acted != (r.Charge == "CONFIRMED")) || !final(r.State) && acted && r.Charge != "UNRESOLVED" {
			c.fail(RecordsAgree, "%s is %s with charge %q, and at the provider its effect is %t", r.ID, r.State, r.Charge, acted)
		}
		if r.Attention == "" && (!final(r.State) || r.Charge == "UNRESOLVED") {
			c.fail(NothingStuck, "%s is %s with charge %q, and is before no person", r.ID, r.State, r.Charge)
		}
	}
}
