package graph_test

import (
	"testing"

	"interlock/graph/graphtest"
)

// setup returns a server with one tenant, and its administrator's browser.
func setup(t *testing.T) (*graphtest.Server, *graphtest.Tenant, *graphtest.Caller) {
	t.Helper()
	t.Parallel()
	s := graphtest.Start(t)
	home := s.NewTenant("home")
	return s, home, s.SignIn(home.Email("admin"))
}

// has checks values of an answer, given as path and value in turn.
func has(t *testing.T, a graphtest.Answer, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := a.Get(pairs[i]); got != pairs[i+1] {
			t.Errorf("%s is %q, want %q in %s", pairs[i], got, pairs[i+1], a.Body)
		}
	}
}

// refused checks an answer's error code and, if given, the field that it blames.
func refused(t *testing.T, a graphtest.Answer, code, field string) {
	t.Helper()
	if a.Code() != code || field != "" && a.Field() != field {
		t.Errorf("want %s %s, got %d %.400s", code, field, a.Status, a.Body)
	}
}

const whoAmI = `{ viewer { email } }`
