// Package bench measures the built binary from outside. Machines differ, so
// each figure is set against a floor taken in the same run on the same database.
// A run that gets one wrong answer fails, and reports no figure.
package bench

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
)

// Options is what every benchmark is given.
type Options struct {
	Binary    string        // empty means build it
	Rounds    int           // each figure is the median of this many samples
	Duration  time.Duration // of one sample
	Decisions int           // in the history that the console and evidence benchmarks make
	Hosts     int           // in the fleet of the inventory and signals benchmarks
	Out       io.Writer     // for the report
	Progress  io.Writer
}

// benchmarks lists them by name. Each starts its own rig and prints its own report.
var benchmarks = map[string]func(context.Context, Options) error{
	"console":   console,
	"decisions": decisions,
	"evidence":  evidence,
	"inventory": inventory,
	"signals":   signals,
}

// Names returns the names that Run takes.
func Names() []string { return slices.Sorted(maps.Keys(benchmarks)) }

// Run runs the named benchmarks in turn.
func Run(ctx context.Context, names []string, opts Options) error {
	if opts.Rounds < 1 || opts.Duration < time.Second {
		return fmt.Errorf("a benchmark needs at least one round of at least 1s, not %d of %s", opts.Rounds, opts.Duration)
	}
	for _, name := range names {
		if benchmarks[name] == nil {
			return fmt.Errorf("there is no benchmark %q: choose from %s", name, strings.Join(Names(), ", "))
		}
	}
	for _, name := range names {
		if err := benchmarks[name](ctx, opts); err != nil {
			return fmt.Errorf("benchmark %s: %w", name, err)
		}
	}
	return nil
}

// sample is the result of one spell of load.
type sample struct {
	perSecond float64
	latency   time.Duration // the median
}

func median[T time.Duration | float64](values []T) T {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
