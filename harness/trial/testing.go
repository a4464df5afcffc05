package trial

import "testing"

// Test runs cases that belong to no suite, as a Go test.
func Test(t *testing.T, setup func(*T), drivers Drivers, cases ...Case) {
	t.Helper()
	results, err := Run(t.Context(), Suite{Cases: func() (func(*T), []Case) { return setup, cases }}, Options{Drivers: drivers})
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range results {
		if r.Failure != "" {
			t.Errorf("%s: %s", r.ID, r.Failure)
		}
	}
}
