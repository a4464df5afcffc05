package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"interlock/harness/rig"
)

const (
	manyCallers    = 64
	hostsPerCaller = 16
	neverReached   = 1_000_000 // a limit that is in force and denies nothing

	deniedRate   = "Denied decisions a second, 64 callers"
	executedRate = "Executed actions a second, 64 callers"
)

// decisions measures denials and executed actions over HTTP, on one tenant.
func decisions(ctx context.Context, opts Options) (err error) {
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
	measures := floor.under(newLoad(agent, "DENIED", manyCallers, domainController), executed, newLoad(agent, "DENIED", 1, domainController))
	measures[0].target, measures[1].target, measures[2].target = 0.5, 0.2, 5
	peer, err := startOPA(ctx, r.Path("opa"), floor)
	if err != nil {
		return err
	}
	defer peer.stop()
	if err := takeSamples(ctx, opts, slices.Concat(measures, peer.measures)); err != nil {
		return err
	}
	actions, err := checkProvider(ctx, r.Provider(), executed.answered())
	if err != nil {
		return err
	}
	if err := printSetting(ctx, opts, r); err != nil {
		return err
	}
	printMeasures(opts.Out, "Interlock", "Floor", measures)
	fmt.Fprintf(opts.Out, "\nEvery answer had the expected state. The provider saw each of %d actions once, and nothing else.\n", actions)
	return peer.report(opts.Out)
}

// under returns the three measures of deciding, each against the floor.
func (f *floor) under(denied, allowed, alone *load) []*measure {
	measures := []*measure{
		{name: deniedRate, load: denied},
		{name: executedRate, load: allowed},
		{name: "Median latency of a denial, one caller", load: alone, latency: true},
	}
	for _, m := range measures {
		m.base = func(ctx context.Context, d time.Duration) (sample, error) { return f.run(ctx, len(m.load.callers), d) }
	}
	return measures
}

// startLoaded starts a demo that has room for every caller.
func startLoaded(ctx context.Context, opts Options) (*rig.Rig, error) {
	return startFleet(ctx, opts, manyCallers*hostsPerCaller)
}

// startFleet starts a demo in which no rate or limit is reached.
func startFleet(ctx context.Context, opts Options, hosts int) (*rig.Rig, error) {
	fmt.Fprintf(opts.Progress, "Starting a demo with %d hosts.\n", hosts)
	return rig.Start(ctx, opts.Binary, "--no-samples", "--rate-limit", "0", "--hosts", strconv.Itoa(hosts), "--limit", strconv.Itoa(neverReached))
}

func administrator(r *rig.Rig) rig.Client { return rig.Client{URL: r.URL, Token: r.AdminToken} }

func domainController(int) []string { return []string{"dc1"} }

// ownWorkstations gives each caller hosts of its own, since a target is busy until its action settles.
func ownWorkstations(caller int) []string {
	hosts := make([]string, hostsPerCaller)
	for i := range hosts {
		hosts[i] = fmt.Sprintf("ws%d", caller*hostsPerCaller+i+1)
	}
	return hosts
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
