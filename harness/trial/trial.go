// Package trial runs suites of numbered cases against the built binary, and
// keeps what each observed. It knows no case and no driver.
package trial

import (
	"context"
	"errors"
	"slices"
	"time"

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
	Done     func(Result) // called as each case ends
}

// Result is what came of a case.
type Result struct {
	ID, Title, Expected string
	Observed            []string
	Failure             string // empty if it passed
	Took                time.Duration
}

// Run starts a gateway, runs a suite, and stops everything. Its error is for
// what is no case's fault.
func Run(ctx context.Context, suite Suite, o Options) (results []Result, err error) {
	setup, cases := suite.Cases()
	if cases = choose(cases, o.Only); len(cases) == 0 {
		return nil, nil
	}
	r, err := rig.StartEmpty(ctx, o.Binary)
	if err != nil {
		return nil, err
	}
	preparing := &T{ctx: ctx, Options: o, Rig: r}
	defer func() { preparing.cleanUp(); err = errors.Join(err, r.Close()) }()
	if preparing.try(setup); preparing.failure != "" {
		return nil, errors.New("set up " + suite.Name + ": " + preparing.failure + "\n" + r.Logs())
	}

	for _, c := range cases {
		t, began := &T{ctx: ctx, Options: o, Rig: r, ID: c.ID}, time.Now()
		t.try(c.Run)
		t.cleanUp()
		result := Result{ID: c.ID, Title: c.Title, Expected: c.Expected, Observed: t.observed, Failure: t.failure, Took: time.Since(began)}
		if results = append(results, result); o.Done != nil {
			o.Done(result)
		}
	}
	return results, ctx.Err()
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
