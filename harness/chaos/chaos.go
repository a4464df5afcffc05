// Package chaos breaks three replicas, their database and their provider under
// mixed load, and then checks from the evidence alone that the promises held.
// It imports no product package, and does its own limit arithmetic.
package chaos

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

const callers = 32

// Options describes a run. The seed fixes the requests and the faults, but not how they interleave.
type Options struct {
	Binary           string
	Seed             uint64
	Requests, Faults int
	Progress         io.Writer
}

// Result is what a run did, and what the checker found.
type Result struct {
	Options
	Took       time.Duration
	Counts     map[string]int
	Violations []Violation
}

// Run returns an error only if the run could not be made. A broken promise is in the result.
func Run(ctx context.Context, o Options) (_ *Result, err error) {
	if o.Faults < 0 || o.Requests <= o.Faults {
		return nil, errors.New("--faults must be 0 or more, and fewer than --requests")
	}
	began := time.Now()
	c, err := startCluster(ctx, o.Binary)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.close()) }()

	l, n := &load{cluster: c, seed: o.Seed}, newNemesis(c, o)
	if err := storm(ctx, o, l, n); err != nil {
		return nil, err
	}
	fmt.Fprintln(o.Progress, "Waiting for recovery, and checking.")
	e, err := c.gather(ctx)
	if err != nil {
		return nil, err
	}
	e.answers, e.approved = l.answers, l.approved
	counts := e.counts()
	maps.Copy(counts, n.counts)
	counts["commit acknowledgements dropped"] = int(c.relay.dropped.Load())
	return &Result{Options: o, Counts: counts, Violations: e.check(), Took: time.Since(began)}, nil
}

// storm paces the faults by the requests, so that a slow machine meets as many of each.
func storm(ctx context.Context, o Options, l *load, n *nemesis) error {
	operating, stop := context.WithCancel(ctx)
	defer stop()
	go l.operate(operating)

	group, ctx := errgroup.WithContext(operating)
	group.SetLimit(callers + 1)
	due := make(chan struct{})
	group.Go(func() error { return n.run(ctx, due) })
	for i, struck := 0, 0; i < o.Requests && ctx.Err() == nil; i++ {
		if struck < o.Faults && i >= (struck+1)*o.Requests/(o.Faults+1) {
			struck++
			select {
			case due <- struct{}{}:
			case <-ctx.Done():
			}
		}
		group.Go(func() error { return l.play(ctx, i) })
	}
	close(due)
	err := group.Wait()
	// The last requests may all have met a full limit, and so no fault.
	for i, began := o.Requests, time.Now(); err == nil && n.armed() && time.Since(began) < outage; i++ {
		err = l.play(operating, i)
	}
	return err
}

func (r *Result) String() string {
	const shown = 20
	var out strings.Builder
	fmt.Fprintf(&out, "Seed %d: %d requests and %d faults in %s.\n\n", r.Seed, r.Requests, r.Faults, r.Took.Round(time.Second))
	for _, name := range slices.Sorted(maps.Keys(r.Counts)) {
		fmt.Fprintf(&out, "%8d  %s\n", r.Counts[name], name)
	}
	fmt.Fprintf(&out, "\n%d violations.\n", len(r.Violations))
	for _, v := range r.Violations[:min(shown, len(r.Violations))] {
		fmt.Fprintf(&out, "  %s: %s\n", v.Promise, v.Detail)
	}
	return out.String()
}

// pause reports whether ctx is still live afterwards.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
