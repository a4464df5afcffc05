// Package trial runs suites of numbered cases against the built binary, and
// keeps what each observed. It knows no case and no driver.
package trial

import (
	"context"
	"errors"
	"slices"
	"time"

	"interlock/harness/browser"
	"interlock/harness/rig"
)

// Suite is cases that run in order on one gateway, with a tenant of their own.
type Suite struct {
	Name string
	// Cases returns the suite's set-up and its cases, which share whatever they close over.
	Cases func() (setup func(*T), cases []Case)
}

// Case is one scenario.
type Case struct {
	ID, Title, Expected string
	Needs               []string // earlier cases whose results it builds on
	Run                 func(*T)
}

// Options is how to run.
type Options struct {
	Binary   string   // empty means this checkout's
	Only     []string // case ids; none means all
	RealTime bool     // use the trials' own durations
	Drivers  Drivers
	Started  func(*T)     // called before a suite's set-up
	Done     func(Result) // called as each case ends
}

// Result is what came of a case. It holds no secret.
type Result struct {
	Suite, ID, Title, Expected string
	Observed                   []string
	Failure                    string // empty if it passed
	Took                       time.Duration
	Screenshots                []Screenshot
	Traces                     [][]byte // Playwright's, one for each tab of a case that failed
}

// Run starts a gateway, runs a suite, and stops everything. If the set-up fails,
// so does every case. Its error is for what is no case's fault.
func Run(ctx context.Context, suite Suite, o Options) (results []Result, err error) {
	setup, cases := suite.Cases()
	if cases = choose(cases, o.Only); len(cases) == 0 {
		return nil, nil
	}
	r, err := rig.StartEmpty(ctx, o.Binary)
	if err != nil {
		return nil, err
	}
	preparing := &T{ctx: ctx, Options: o, Rig: r, secrets: &secrets{}}
	defer func() { preparing.cleanUp(); err = errors.Join(err, r.Close()) }()
	preparing.Secret(r.ProviderToken, r.ProviderControlToken, r.ProviderJournalKey)
	if o.Started != nil {
		preparing.try(o.Started)
	}
	preparing.try(setup)

	for _, c := range cases {
		t, began := &T{ctx: ctx, Options: o, Rig: r, ID: c.ID, secrets: preparing.secrets, admin: preparing.admin}, time.Now()
		if preparing.Failed() {
			t.failure = "the suite's set-up failed: " + preparing.failure
		} else {
			t.play(c)
		}
		if ctx.Err() != nil {
			break
		}
		result := t.result(suite, c, time.Since(began))
		if results = append(results, result); o.Done != nil {
			o.Done(result)
		}
	}
	return results, ctx.Err()
}

func (t *T) play(c Case) {
	t.try(c.Run)
	t.cleanUp()
	// A failure with no trace of its own gets one of what the administrator would see.
	if t.Failed() && len(t.traces) == 0 && t.Drivers.People != nil && t.ctx.Err() == nil {
		t.try(func(t *T) { t.Drivers.People.Open(t, t.admin, browser.Desktop, "/activity") })
		t.cleanUp()
	}
}

func (t *T) result(suite Suite, c Case, took time.Duration) Result {
	r := Result{Suite: suite.Name, ID: c.ID, Title: c.Title, Expected: c.Expected, Failure: t.secrets.redact(t.failure), Took: took, Screenshots: t.screenshots, Traces: t.traces}
	for _, line := range t.observed {
		r.Observed = append(r.Observed, t.secrets.redact(line))
	}
	return r
}

// choose keeps the cases asked for, and those that they need.
func choose(cases []Case, only []string) []Case {
	if len(only) == 0 {
		return cases
	}
	wanted := slices.Clone(only)
	for _, c := range slices.Backward(cases) {
		if slices.Contains(wanted, c.ID) {
			wanted = append(wanted, c.Needs...)
		}
	}
	return slices.DeleteFunc(cases, func(c Case) bool { return !slices.Contains(wanted, c.ID) })
}
