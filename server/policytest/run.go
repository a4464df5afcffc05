// Package policytest runs a bundle's tests.yaml through the kernel, and writes
// starter bundles that pass theirs. It needs no database and no server.
package policytest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"interlock/server/kernel"
	"interlock/server/policy"
)

// refused is the effect of a request whose facts do not meet its contract.
const refused = "REFUSED"

// Result is what came of one test.
type Result struct {
	Name        string `json:"name"`
	Line        int    `json:"line"`
	Passed      bool   `json:"passed"`
	Expected    string `json:"expected"`
	Effect      string `json:"effect"`
	Explanation string `json:"explanation"`
}

// Run compiles a bundle and runs its tests. Its error is policy.Problems.
func Run(files policy.Files) ([]Result, error) {
	bundle, err := policy.Compile(files)
	if err != nil {
		return nil, err
	}
	tests, err := bundle.Tests(files)
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(tests))
	for i := range tests {
		if results[i], err = run(bundle, &tests[i]); err != nil {
			return nil, policy.Problems{{File: policy.TestsFile, Line: tests[i].Line, Message: err.Error()}}
		}
	}
	return results, nil
}

func run(bundle *policy.Bundle, t *policy.Test) (Result, error) {
	k := kernel.New(policy.MaxWindow)
	k.Activate(id("space", t.Space), bundle)
	charge(k.Ledger, t)
	step, err := k.Apply(t.At, nil, kernel.Command{Kind: kernel.Admit, Proposal: propose(t), Timing: kernel.Timing{Approval: 1, Send: 1, Act: 1, Report: 1}})

	r, want := Result{Name: t.Name, Line: t.Line, Expected: describe(t.Expect)}, t.Expect
	var rules, limits []string
	var reason string
	switch refusal, isRefusal := errors.AsType[*kernel.Refusal](err); {
	case isRefusal:
		r.Effect, r.Explanation, reason = refused, refusal.Detail+".", string(refusal.Reason)
	case err != nil:
		return r, err
	default:
		d := &step.After.Decision
		rules, limits = responsible(d)
		reason, _, _ = strings.Cut(string(d.Reason), ":")
		if r.Effect, r.Explanation = string(d.Effect), step.After.Explain(); d.Effect == kernel.Eligible {
			r.Explanation = "It is permitted by " + strings.Join(rules, ", ") + "."
		}
	}
	r.Passed = r.Effect == want.Effect && cmp.Or(want.Reason, reason) == reason &&
		(want.Rule == "" || slices.Contains(rules, want.Rule)) && (want.Limit == "" || slices.Contains(limits, want.Limit))
	return r, nil
}

// responsible returns the rules and limits behind an effect, and not those that merely matched.
func responsible(d *kernel.Decision) (rules, limits []string) {
	if d.Effect == kernel.Eligible {
		return d.Rules, nil
	}
	if limit, ok := d.Reason.Limit(); ok {
		limits = append(limits, limit)
	}
	for _, need := range d.Needs {
		rules, limits = append(rules, need.Rule), append(limits, need.Limit)
	}
	return append(rules, d.Blocking...), limits
}

func describe(e policy.Expectation) string {
	because := slices.DeleteFunc([]string{e.Rule, e.Limit, e.Reason}, func(s string) bool { return s == "" })
	if len(because) == 0 {
		return e.Effect
	}
	return e.Effect + " by " + strings.Join(because, " and ")
}

func id(kind, name string) uuid.UUID { return uuid.NewSHA1(uuid.Nil, []byte(kind+" "+name)) }

func propose(t *policy.Test) *kernel.Proposal {
	p := &kernel.Proposal{
		Agent:   kernel.Agent{ID: id("agent", t.Agent), Name: t.Agent, Groups: t.Groups, Paths: t.Paths, Space: t.Space, SpaceID: id("space", t.Space)},
		Request: kernel.Request{Operation: t.Operation.Name, Arguments: t.Arguments, Target: kernel.Target{Kind: kernel.ByProviderID, Value: t.Target}},
		Facts: kernel.Facts{Resource: kernel.Resource{
			Name: t.Target, TargetID: id("target", t.Target), Facts: t.Facts,
			Account: kernel.Account{ID: id("account", t.Account), Name: t.Account, Type: t.Operation.Action.Target},
		}},
	}
	if i := t.Incident; i != nil {
		p.Request.Claims.IncidentID, p.Facts.Incident = i.ID, &kernel.Incident{ID: i.ID, Status: i.Status, Severity: i.Severity}
	}
	for _, s := range t.Signals {
		p.Facts.Signals = append(p.Facts.Signals, kernel.Signal{
			Source: kernel.Source{Name: s.Source}, Verdict: s.Verdict, Confidence: s.Confidence,
			ObservedAt: t.At.Add(-s.Age), ReceivedAt: t.At, Vouches: true, AttestsLiveness: true,
		})
	}
	return p
}

// charge fills the ledger with what a test says came earlier, oldest first.
func charge(ledger *kernel.Ledger, t *policy.Test) {
	made := 0
	for _, e := range slices.SortedStableFunc(slices.Values(t.Earlier), func(a, b policy.Earlier) int { return cmp.Compare(b.Ago, a.Ago) }) {
		c := kernel.Charge{State: kernel.Confirmed, ConfirmedAt: t.At.Add(-max(e.Ago, time.Microsecond)), Profile: &kernel.Profile{
			Action: e.Operation.Action.Name, Path: e.Operation.Path, Account: id("account", e.Account), Facts: e.Facts,
			Agent: id("agent", e.Agent), Space: id("space", e.Space), Groups: e.Groups, Approved: e.Approved,
		}}
		if e.Unsettled {
			c.State = kernel.Unresolved
		}
		for range e.Count {
			made++
			if c.Execution, c.Target = id("earlier", fmt.Sprint(made)), id("target", e.Target); e.Target == "" {
				c.Target = c.Execution
			}
			ledger.Put(c)
		}
	}
}
