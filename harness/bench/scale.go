package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"interlock/harness/rig"
	"interlock/harness/trial"
)

const (
	scaleTarget   = 0.75
	gatewayMemory = 250 // MB
	startTarget   = 5 * time.Second
)

// scale sets a tenant with a long history and a large policy against a fresh one, and times starting.
func scale(ctx context.Context, opts Options) (err error) {
	old := opts.history
	if err := old.growTo(ctx, opts, opts.Decisions); err != nil {
		return err
	}
	fresh, err := startLoaded(ctx, opts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, fresh.Close()) }()
	return trial.Attempt(ctx, old.rig, func(t *trial.T) {
		teamPolicy().activate(t)
		wantCharges(t, old.executed)
		large, small := newServed(t, old.rig), newServed(t, fresh)
		measures := []*measure{
			{name: deniedRate, load: large.denied, base: small.denied.run, target: scaleTarget},
			{name: executedRate, load: large.executed, base: small.executed.run, target: scaleTarget},
		}
		t.Must(takeSamples(ctx, opts, measures))
		largeMemory, smallMemory := large.finish(t, old.load), small.finish(t)

		var largeStarts, smallStarts, demoStarts []time.Duration
		t.Must(opts.rounds(func() error {
			largeStarts, smallStarts = append(largeStarts, firstAnswer(t, old.rig)), append(smallStarts, firstAnswer(t, fresh))
			demoStarts = append(demoStarts, demoStart(t, opts))
			return nil
		}))

		t.Must(printMachine(ctx, opts, old.rig))
		fmt.Fprintf(opts.Out, "At scale  %d executions stored, %d charges in the window, %d rules, 3 limits\n", old.size(), old.executed, teamRules)
		fmt.Fprintf(opts.Out, "Fresh     no execution before the first sample, %d rules, 1 limit\n", demoRules)
		fmt.Fprintf(opts.Out, "Samples   median of %d, %s each\n\n", opts.Rounds, opts.Duration)
		printMeasures(opts.Out, "At scale", "Fresh", measures)
		fmt.Fprintln(opts.Out)
		table := newTable(opts.Out, "Measure", "At scale", "Fresh", "Target")
		fmt.Fprintf(table, "Peak memory of the gateway under that load\t%.0f MB\t%.0f MB\tunder %d MB: %s\n",
			largeMemory, smallMemory, gatewayMemory, verdict(max(largeMemory, smallMemory) < gatewayMemory))
		fmt.Fprintf(table, "From starting a gateway to its first executed action\t%s\t%s\tnone\n", millis(median(largeStarts)), millis(median(smallStarts)))
		fmt.Fprintf(table, "Start of the demo, in an empty folder\t\t%s\tunder %s: %s\n", millis(median(demoStarts)), startTarget, verdict(median(demoStarts) < startTarget))
		t.Must(table.Flush())
	})
}

// wantCharges fails unless the daily limit counts every action in the history.
func wantCharges(t *trial.T, executed int) {
	var got struct{ Limits []struct{ Used int } }
	t.Must(administrator(t.Rig).GraphQL(t.Context(), `{ limits { used } }`, nil, &got))
	most := 0
	for _, limit := range got.Limits {
		most = max(most, limit.Used)
	}
	t.Want("charges in the window", most, executed)
}

// served is a gateway under load. It runs beside its demo, whose own process also holds the mock provider's memory.
type served struct {
	rig              *rig.Rig
	gateway          *rig.Process
	denied, executed *load
}

func newServed(t *trial.T, r *rig.Rig) served {
	gateway, agent := replica(t, r)
	return served{r, gateway, newLoad(agent, "DENIED", manyCallers, domainController), newLoad(agent, "EXECUTED", manyCallers, ownWorkstations)}
}

// finish checks the provider against this load and earlier ones, stops the gateway, and returns its peak memory.
func (s served) finish(t *trial.T, earlier ...*load) float64 {
	executed := s.executed.answered()
	for _, l := range earlier {
		for host, n := range l.answered() {
			executed[host] += n
		}
	}
	delete(executed, "dc1")
	_, err := checkProvider(t.Context(), s.rig.Provider(), executed)
	t.Must(err)
	megabytes, err := s.gateway.StopAndWeigh()
	t.Must(err)
	return megabytes
}

// replica starts another gateway on a demo's database, and returns agent A's client of it.
func replica(t *trial.T, r *rig.Rig) (*rig.Process, rig.Agent) {
	gateway, err := r.Replica(t.Context(), "--rate-limit", "0")
	t.Must(err)
	return gateway, rig.Agent{Client: rig.Client{URL: gateway.URL, Token: r.Agents.A}}
}

// firstAnswer includes loading the policy and the ledger, which a gateway does when it is first asked.
func firstAnswer(t *trial.T, r *rig.Rig) time.Duration {
	began := time.Now()
	gateway, agent := replica(t, r)
	ask(t, agent, rig.Isolate("ws1", rand.Text()), "EXECUTED")
	took := time.Since(began)
	t.Must(gateway.Stop())
	return took
}

func demoStart(t *trial.T, opts Options) time.Duration {
	began := time.Now()
	demo, err := rig.Start(t.Context(), opts.Binary)
	took := time.Since(began)
	t.Must(err)
	t.Must(demo.Close())
	return took
}
