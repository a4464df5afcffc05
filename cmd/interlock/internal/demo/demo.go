// Package demo runs a gateway with a mock provider and a sample tenant. It
// seeds through the product's ordinary functions, and nothing imports it but the CLI.
package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"interlock/cmd/interlock/internal/gateway"
	"interlock/server/audit"
	"interlock/server/facts"
)

// Options is how to run the demo. A nil Hosts or Limit keeps the last run's.
type Options struct {
	Store        gateway.StoreOptions
	Gateway      gateway.Options
	Hosts, Limit *int
	Samples      bool
	Out          io.Writer
}

// demo is one run.
type demo struct {
	Options
	*gateway.Store
	state
	dir string
}

// Run starts the demo, or resumes it, and serves until ctx ends.
func Run(ctx context.Context, o Options) (err error) {
	switch most := facts.MaxEntries - servers - 1; {
	case o.Hosts != nil && (*o.Hosts < 1 || *o.Hosts > most):
		return fmt.Errorf("--hosts must be from 1 to %d", most)
	case o.Limit != nil && *o.Limit < 1:
		return errors.New("--limit must be 1 or more")
	}
	d := &demo{Options: o, dir: o.Store.DataDir}
	unlock, err := lock(d.dir)
	if err != nil {
		return err
	}
	defer unlock()
	// Scripts wait for demo.json, so the last run's must not be there.
	if err := os.Remove(d.path(readyFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := d.load(); err != nil {
		return err
	}

	if d.Store, err = gateway.OpenStore(ctx, o.Store); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.Close()) }()
	moved, stopProvider, err := d.startProvider(ctx)
	if err != nil {
		return err
	}
	defer stopProvider()
	fresh, err := d.seed(ctx, moved)
	if err != nil {
		return fmt.Errorf("seed the demo: %w", err)
	}
	g, err := gateway.New(ctx, d.Store, o.Gateway)
	if err != nil {
		return err
	}
	d.URL, d.Ready.DatabaseURL = g.LocalURL, g.DatabaseURL
	d.LogPublicKey = audit.NewSigner(d.Ring.LogKey(), d.TenantID).String()

	running, ctx := errgroup.WithContext(ctx)
	running.Go(func() error { return g.Serve(ctx) })
	running.Go(func() error {
		if o.Samples {
			d.sendSignals(ctx)
			running.Go(func() error { d.keepSignalsFresh(ctx); return nil })
		}
		if o.Samples && fresh {
			if err := d.sendSamples(ctx); err != nil && ctx.Err() == nil {
				return fmt.Errorf("send the sample requests: %w", err)
			}
		}
		return cmp.Or(writeJSON(d.path(readyFile), d.Ready), d.welcome(g.PublicURL))
	})
	return running.Wait()
}

func (d *demo) path(name string) string { return filepath.Join(d.dir, name) }
