package bench

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"interlock/harness/rig"
)

const (
	manyCallers    = 64
	hostsPerCaller = 16
	neverReached   = 1_000_000 // a limit that is in force and denies nothing
)

// measure is one row of the report.
type measure struct {
	name    string
	load    *load
	latency bool    // the figure is a time, and the target a ceiling
	target  float64 // as a multiple of the floor

	figures, floors []float64
}

// decisions measures denials and executed actions over HTTP, on one tenant.
func decisions(ctx context.Context, opts Options) (err error) {
	fmt.Fprintln(opts.Progress, "Starting the demo.")
	r, err := startLoaded(ctx, opts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	floor, err := newFloor(ctx, r.DatabaseURL)
	if err != nil {
		return err
	}

	agent := r.Agent(r.Agents.A)
	executed := newLoad(agent, "EXECUTED", manyCallers, ownWorkstations)
	measures := []*measure{
		{name: "Denied decisions a second, 64 callers", load: newLoad(agent, "DENIED", manyCallers, domainController), target: 0.5},
		{name: "Executed actions a second, 64 callers", load: executed, target: 0.2},
		{name: "Median latency of a denial, one caller", load: newLoad(agent, "DENIED", 1, domainController), latency: true, target: 5},
	}
	if err := takeSamples(ctx, opts, floor, measures); err != nil {
		return err
	}
	actions, err := checkProvider(ctx, r.Provider(), executed.answered())
	if err != nil {
		return err
	}
	if err := printSetting(ctx, opts, r); err != nil {
		return err
	}
	printMeasures(opts.Out, measures)
	fmt.Fprintf(opts.Out, "\nEvery answer had the expected state. The provider saw each of %d actions once, and nothing else.\n", actions)
	return nil
}

// startLoaded starts a demo that has room for every caller.
func startLoaded(ctx context.Context, opts Options) (*rig.Rig, error) {
	return rig.Start(ctx, opts.Binary, "--no-samples", "--rate-limit", "0",
		"--hosts", strconv.Itoa(manyCallers*hostsPerCaller), "--limit", strconv.Itoa(neverReached))
}

func domainController(int) []string { return []string{"dc1"} }

// ownWorkstations gives each caller hosts of its own, since a target is busy until its action settles.
func ownWorkstations(caller int) []string {
	hosts := make([]string, hostsPerCaller)
	for i := range hosts {
		hosts[i] = fmt.Sprintf("ws%d", caller*hostsPerCaller+i+1)
	}
	return hosts
}

// takeSamples alternates floor and gateway, so that a slow spell of the machine touches both.
func takeSamples(ctx context.Context, opts Options, floor *floor, measures []*measure) error {
	fmt.Fprintln(opts.Progress, "Warming up.")
	if _, err := floor.run(ctx, manyCallers, time.Second); err != nil {
		return err
	}
	for _, m := range measures {
		if _, err := m.load.run(ctx, opts.Duration/2); err != nil {
			return err
		}
	}
	for round := range opts.Rounds {
		fmt.Fprintf(opts.Progress, "Round %d of %d.\n", round+1, opts.Rounds)
		for _, m := range measures {
			base, err := floor.run(ctx, len(m.load.callers), opts.Duration)
			if err != nil {
				return err
			}
			got, err := m.load.run(ctx, opts.Duration)
			if err != nil {
				return err
			}
			m.figures, m.floors = append(m.figures, m.figure(got)), append(m.floors, m.figure(base))
		}
	}
	return nil
}

func (m *measure) figure(s sample) float64 {
	if m.latency {
		return s.latency.Seconds() * 1000
	}
	return s.perSecond
}

// checkProvider holds the gateway's answers against the provider's counts, and returns their total.
func checkProvider(ctx context.Context, provider rig.Provider, executed map[string]int) (int, error) {
	stats, err := provider.Stats(ctx)
	if err != nil {
		return 0, err
	}
	total := 0
	for host, n := range executed {
		total += n
		if stats.Dispatches[host] != n || stats.Mutations[host] != n {
			return 0, fmt.Errorf("%d answers for %s said EXECUTED, but the provider counts %d dispatches and %d mutations",
				n, host, stats.Dispatches[host], stats.Mutations[host])
		}
	}
	for host, n := range stats.Dispatches {
		if executed[host] == 0 {
			return 0, fmt.Errorf("no answer for %s said EXECUTED, but the provider counts %d dispatches", host, n)
		}
	}
	return total, nil
}
