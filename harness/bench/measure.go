package bench

import (
	"context"
	"fmt"
	"time"
)

// measure is a load, and the base that it is set against. It is one row of a report.
type measure struct {
	name    string
	load    *load
	base    func(context.Context, time.Duration) (sample, error)
	latency bool    // the figure is a time, and the target a ceiling
	target  float64 // as a multiple of the base; 0 is none

	figures, bases []float64
}

// takeSamples alternates each base and its load, so that a slow spell of the machine touches both.
func takeSamples(ctx context.Context, opts Options, measures []*measure) error {
	fmt.Fprintln(opts.Progress, "Warming up.")
	for _, m := range measures {
		if _, _, err := m.sample(ctx, opts.Duration/2); err != nil {
			return err
		}
	}
	return opts.rounds(func() error {
		for _, m := range measures {
			got, base, err := m.sample(ctx, opts.Duration)
			if err != nil {
				return err
			}
			m.figures, m.bases = append(m.figures, m.figure(got)), append(m.bases, m.figure(base))
		}
		return nil
	})
}

func (m *measure) sample(ctx context.Context, d time.Duration) (got, base sample, err error) {
	if base, err = m.base(ctx, d); err == nil {
		got, err = m.load.run(ctx, d)
	}
	return got, base, err
}

func (m *measure) figure(s sample) float64 {
	if m.latency {
		return s.latency.Seconds() * 1000
	}
	return s.perSecond
}
