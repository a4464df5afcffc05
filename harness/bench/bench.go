// Package bench measures the built binary from outside. Machines differ, so
// each figure is set against a floor taken in the same run on the same database.
// A run that gets one wrong answer fails, and reports no figure.
package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// Options is what every benchmark is given.
type Options struct {
	Binary    string        // empty means build it
	Rounds    int           // each figure is the median of this many samples
	Duration  time.Duration // of one sample
	Decisions int           // in the history that the console, evidence and scale benchmarks share
	Hosts     int           // in the large fleet
	Storm     int           // callers in the isolation benchmark's storm
	Out       io.Writer     // for the report
	Progress  io.Writer

	history *history // empty until a benchmark asks for it
}

type benchmark struct {
	name      string
	run       func(context.Context, Options) error
	onHistory bool
}

// benchmarks run in this order. Scale changes the history, so it is the last to use it. And Linux
// starts a child's peak memory at its parent's, so those that make this process large come after.
var benchmarks = []benchmark{
	{"decisions", decisions, false},
	{"console", console, true},
	{"evidence", evidence, true},
	{"scale", scale, true},
	{"inventory", inventory, false},
	{"signals", signals, false},
	{"interfaces", interfaces, false},
	{"isolation", isolation, false},
}

// Names returns the names that Run takes.
func Names() (names []string) {
	for _, b := range benchmarks {
		names = append(names, b.name)
	}
	return names
}

// Run runs the named benchmarks, or all of them if none is named. Each prints its own report.
func Run(ctx context.Context, names []string, opts Options) (err error) {
	if min(opts.Rounds, opts.Hosts, opts.Storm) < 1 || opts.Duration <= 0 || opts.Decisions < leastHistory {
		return fmt.Errorf("rounds, duration, hosts and storm must be above 0, and decisions at least %d", leastHistory)
	}
	for _, name := range names {
		if !slices.Contains(Names(), name) {
			return fmt.Errorf("there is no benchmark %q: choose from %s", name, strings.Join(Names(), ", "))
		}
	}
	opts.history = &history{}
	defer func() { err = errors.Join(err, opts.history.close()) }()
	for _, b := range benchmarks {
		if len(names) > 0 && !slices.Contains(names, b.name) {
			continue
		}
		if !b.onHistory { // Its database would go on sharing the machine.
			if err := opts.history.close(); err != nil {
				return err
			}
		}
		fmt.Fprintf(opts.Out, "\n== %s ==\n", b.name)
		if err := b.run(ctx, opts); err != nil {
			return fmt.Errorf("benchmark %s: %w", b.name, err)
		}
	}
	return nil
}

// rounds calls round once for each, and stops at its first error.
func (opts Options) rounds(round func() error) error {
	for i := range opts.Rounds {
		fmt.Fprintf(opts.Progress, "Round %d of %d.\n", i+1, opts.Rounds)
		if err := round(); err != nil {
			return err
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

// percentile99 is the least value that 99 in 100 do not exceed.
func percentile99(values []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(values))[(len(values)*99+99)/100-1]
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}
