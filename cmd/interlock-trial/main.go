// Interlock-trial puts a built interlock binary on trial, from outside.
package main

import (
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"interlock/harness/bench"
	"interlock/harness/suites"
)

type benchCommand struct {
	Names     []string      `arg:"" optional:"" help:"Benchmarks to run: ${benchmarks}. By default, all."`
	Binary    string        `env:"INTERLOCK_BINARY" help:"The interlock to measure. By default it is built from this checkout." type:"existingfile"`
	Rounds    int           `default:"5" help:"Samples to take of each figure."`
	Duration  time.Duration `default:"3s" help:"Length of each sample."`
	Decisions int           `default:"1000000" help:"Size of the history that the console, evidence and scale benchmarks share."`
	Hosts     int           `default:"50000" help:"Size of the fleet for the inventory, signals and interfaces benchmarks."`
	Storm     int           `default:"6000" help:"Callers in the isolation benchmark's storm."`
}

func (c *benchCommand) Run(ctx context.Context) error {
	return bench.Run(ctx, c.Names, bench.Options{Binary: c.Binary, Rounds: c.Rounds, Duration: c.Duration, Decisions: c.Decisions, Hosts: c.Hosts, Storm: c.Storm, Out: os.Stdout, Progress: os.Stderr})
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal lets the rig stop what it started. A second one ends the process.
	context.AfterFunc(ctx, stop)

	var commands struct {
		Run   runCommand   `cmd:"" default:"withargs" help:"Replay the trials, and write a report. This is the default."`
		Bench benchCommand `cmd:"" help:"Measure throughput and latency against a pgbench floor."`
		Chaos chaosCommand `cmd:"" help:"Break three replicas under load, and check that every promise held."`
	}
	command := kong.Parse(&commands,
		kong.Name("interlock-trial"),
		kong.Description("Puts a built interlock binary on trial, from outside."),
		kong.Vars{"benchmarks": strings.Join(bench.Names(), ", "), "suites": strings.Join(suites.Names(), ", ")},
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	command.FatalIfErrorf(command.Run())
}
