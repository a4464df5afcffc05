package bench

import (
	"context"
	"fmt"
	"slices"
	"text/tabwriter"
	"time"

	"golang.org/x/sync/errgroup"

	"interlock/harness/rig"
)

// intake is one way of bringing in facts. Run returns how many the gateway accepted.
type intake struct {
	name string
	run  func(context.Context) (int, error)

	perSecond []float64
	took      []time.Duration
	latency   []time.Duration
}

// measureIntake times each work in turn, and a denial's latency meanwhile, and prints the table.
func measureIntake(ctx context.Context, opts Options, r *rig.Rig, unit string, works []*intake) error {
	idle := &intake{name: "None", run: func(context.Context) (int, error) { time.Sleep(opts.Duration); return 0, nil }}
	works = slices.Insert(works, 0, idle)
	denials := newLoad(r.Agent(r.Agents.A), "DENIED", 1, domainController)
	err := opts.rounds(func() error {
		for _, w := range works {
			if err := w.sample(ctx, denials); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := printMachine(ctx, opts, r); err != nil {
		return err
	}
	fmt.Fprintf(opts.Out, "Samples   median of %d\n\n", opts.Rounds)
	table := tabwriter.NewWriter(opts.Out, 0, 0, 3, ' ', 0)
	fmt.Fprintf(table, "Work\t%s a second\tTook\tMedian latency of a denial meanwhile\n", unit)
	for _, w := range works {
		fmt.Fprintf(table, "%s\t%.0f\t%.2f s\t%.3f ms\n", w.name, median(w.perSecond), median(w.took).Seconds(), median(w.latency).Seconds()*1000)
	}
	return table.Flush()
}

// sample does the work once, while one caller asks without pause.
func (w *intake) sample(ctx context.Context, denials *load) error {
	group, ctx := errgroup.WithContext(ctx)
	working, done := context.WithCancel(ctx)
	group.Go(func() error {
		defer done()
		began := time.Now()
		accepted, err := w.run(ctx)
		took := time.Since(began)
		w.took, w.perSecond = append(w.took, took), append(w.perSecond, float64(accepted)/took.Seconds())
		return err
	})
	group.Go(func() error {
		got, err := denials.runUntil(ctx, working)
		w.latency = append(w.latency, got.latency)
		return err
	})
	return group.Wait()
}
