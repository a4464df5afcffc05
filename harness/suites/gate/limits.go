package gate

import (
	"fmt"
	"time"

	"interlock/harness/trial"
)

// isolate asks about workstation n on the Gate path or the Execute path.
func (s *site) isolate(t *trial.T, path string, n int) trial.Outcome {
	host := fmt.Sprint(path, "-ws", n)
	if path == "gate" {
		return t.Drivers.Caller.Gate(t, s.gateJob(t, host))
	}
	return t.Drivers.Caller.Execute(t, s.executeJob(t, host))
}

func (s *site) fill(t *trial.T, path string, from, to int) {
	executed := 0
	for n := from; n <= to; n++ {
		if s.isolate(t, path, n).State == "EXECUTED" {
			executed++
		}
	}
	t.Want("executed on the "+path+" path", executed, to-from+1)
}

func (s *site) wantFull(t *trial.T, id string) {
	for _, path := range []string{"gate", "execute"} {
		t.Want("the next on the "+path+" path", s.Execution(t, s.isolate(t, path, 20).RequestRef).Decision.Reason, "HARD_LIMIT:"+id)
		t.WantAtProvider(s.host(path+"-ws20"), 0, 0)
	}
}

// The limit cases count from nothing, so each has a tenant of its own.

func newLimit(t *trial.T) {
	s := newSite(t, "g17")
	s.fill(t, "gate", 1, 8)
	s.Activate(t, seeded+limit("trial-shared-isolation", 13, 7200*time.Second), rules)
	s.fill(t, "gate", 9, 10)
	s.fill(t, "execute", 1, 3)
	s.wantFull(t, "trial-shared-isolation")
}

func sharedLimit(t *trial.T) {
	s := newSite(t, "g18")
	s.fill(t, "gate", 1, 10)
	s.fill(t, "execute", 1, 10)
	s.wantFull(t, "fleet-isolation")

	// The window is shrunk only now, so that a slow machine cannot roll it while it fills.
	window := t.Span(900*time.Second, 2*time.Second)
	s.Activate(t, operations+limit("fleet-isolation", 20, window), rules)
	job := s.gateJob(t, "gate-ws20")
	t.Eventually("the limit has room", window, func() bool {
		job.Reference += "+"
		return t.Drivers.Caller.Gate(t, job).State == "EXECUTED"
	})
	t.WantAtProvider(job.Target, 1, 1)
}
