// Package suites lists the suites of the trials, and runs them side by side.
package suites

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"interlock/harness/suites/defender"
	"interlock/harness/suites/execute"
	"interlock/harness/suites/gate"
	"interlock/harness/suites/operations"
	"interlock/harness/trial"
)

// All is every suite, in the order of the report.
var All = []trial.Suite{execute.Suite, gate.Suite, defender.Suite, operations.Suite}

// Names returns the suites' names.
func Names() (names []string) {
	for _, suite := range All {
		names = append(names, suite.Name)
	}
	return names
}

// Choose returns the named suites, or all if none is named. Each of the case ids must be in one of them.
func Choose(names, ids []string) ([]trial.Suite, error) {
	for _, name := range names {
		if !slices.Contains(Names(), name) {
			return nil, fmt.Errorf("there is no suite %q; there are %s", name, strings.Join(Names(), ", "))
		}
	}
	var chosen []trial.Suite
	var known []string
	for _, suite := range All {
		if len(names) > 0 && !slices.Contains(names, suite.Name) {
			continue
		}
		chosen = append(chosen, suite)
		_, cases := suite.Cases()
		for _, c := range cases {
			known = append(known, c.ID)
		}
	}
	for _, id := range ids {
		if !slices.Contains(known, id) {
			return nil, fmt.Errorf("there is no case %q in the chosen suites; there are %s", id, strings.Join(known, " "))
		}
	}
	return chosen, nil
}

// Run gives each suite a gateway of its own, so o.Done may be called from several goroutines at once.
func Run(ctx context.Context, suites []trial.Suite, o trial.Options) ([]trial.Result, error) {
	results, failures := make([][]trial.Result, len(suites)), make([]error, len(suites))
	var running sync.WaitGroup
	for i, suite := range suites {
		running.Go(func() {
			results[i], failures[i] = trial.Run(ctx, suite, o)
			slices.SortFunc(results[i], func(a, b trial.Result) int { return strings.Compare(a.ID, b.ID) })
		})
	}
	running.Wait()
	if ctx.Err() != nil {
		failures = []error{errors.New("interrupted")}
	}
	return slices.Concat(results...), errors.Join(failures...)
}
