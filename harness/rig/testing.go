package rig

import "testing"

// StartFor is Start for a test: the rig closes with the test, and shows its logs if that failed.
func StartFor(t testing.TB, flags ...string) *Rig {
	t.Helper()
	r, err := Start(t.Context(), "", flags...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(r.Logs())
		}
		if err := r.Close(); err != nil {
			t.Error(err)
		}
	})
	return r
}
