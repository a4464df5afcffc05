package execute

import (
	"fmt"

	"interlock/harness/trial"
)

// charges counts the ledger's confirmed charges, by reference.
func (s *site) charges(t *trial.T) map[string]int {
	var out struct {
		ImpactLedger struct {
			Edges []struct{ Node struct{ Reference string } }
		}
	}
	s.Ask(t, `{ impactLedger(filter: {state: CONFIRMED}) { edges { node { reference } } } }`, nil, &out)
	counts := map[string]int{}
	for _, edge := range out.ImpactLedger.Edges {
		counts[edge.Node.Reference]++
	}
	return counts
}

// sharedLimit counts from nothing, so it has a tenant of its own.
func sharedLimit(t *trial.T) {
	s := newSite(t, "e17")
	script := s.AddAgent(t, "script", "EXECUTE")
	// Odd hosts go by plain HTTP from one agent, and even ones by story from the other.
	isolate := func(n int) (state, ref string) {
		job := s.job(t, fmt.Sprint("ws", n))
		if n%2 == 0 {
			o := t.Drivers.Caller.Execute(t, job)
			return o.State, o.RequestRef
		}
		job.Operation, job.Token = "endpoint.isolate", script
		view, err := job.Agent().Execute(t.Context(), job.Request())
		t.Must(err)
		return view.State, view.RequestRef
	}

	states := map[string]int{}
	for n := 1; n <= 20; n++ {
		state, _ := isolate(n)
		states[state]++
	}
	t.Want("the first twenty", states, "map[EXECUTED:20]")
	for i, caller := range []string{"by HTTP", "by story"} {
		_, next := isolate(21 + i)
		t.Want("the next "+caller, s.Execution(t, next).Decision.Reason, "HARD_LIMIT:fleet-isolation")
		t.WantAtProvider(s.host(fmt.Sprint("ws", 21+i)), 0, 0)
		again, _ := isolate(1 + i)
		t.Want("a repeat "+caller, again, "EXECUTED")
		t.WantAtProvider(s.host(fmt.Sprint("ws", 1+i)), 1, 1)
	}
	total := 0
	for _, n := range s.charges(t) {
		total += n
	}
	t.Want("charges in the ledger", total, 20)
}
