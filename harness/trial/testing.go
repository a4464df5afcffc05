package trial

import (
	"strings"
	"testing"
)

// Test runs a suite as a Go test, with a subtest for each case.
func Test(t *testing.T, suite Suite, o Options) {
	t.Helper()
	o.Done = func(r Result) {
		t.Run(r.ID, func(t *testing.T) {
			if r.Failure != "" {
				t.Errorf("%s: %s\nexpected: %s\nobserved:\n  %s", r.Title, r.Failure, r.Expected, strings.Join(r.Observed, "\n  "))
			}
		})
	}
	if results, err := Run(t.Context(), suite, o); err != nil || len(results) == 0 {
		t.Fatalf("%d cases ran: %v", len(results), err)
	}
}
