// Package gateway wires the server's packages into one process, and runs it.
// It holds no rule of its own.
package gateway

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"runtime"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"interlock/cmd/interlock/internal/build"
	"interlock/db"
	"interlock/graph"
	"interlock/server/auditlog"
	"interlock/server/connections"
	"interlock/server/execute"
	"interlock/server/metrics"
	"interlock/server/sequencer"
	"interlock/server/signin"
)

// drainTimeout outlasts the longest send, and its settlement.
const drainTimeout = 45 * time.Second

// heapFloor is allocated and never touched. Without it the live heap is so
// small that a busy gateway would collect garbage a hundred times a second.
const heapFloor = 48 << 20

// Gateway is one replica.
type Gateway struct {
	*Store
	LocalURL   string // reaches it from this machine
	PublicURL  string
	MetricsURL string // empty if they are not served

	listener, metricsListener net.Listener
	certificate               *certificate // nil for plain HTTP
	proxies                   signin.Proxies
	metrics                   *metrics.Metrics

	rateLimit int
	reads     *pgxpool.Pool // for people's queries, which must not starve agents' requests
	sequencer *sequencer.Sequencer
	execute   *execute.Gateway
	vendors   connections.Service
	log       *auditlog.Log
}

// New binds the address and opens the connections. Serve releases them.
func New(ctx context.Context, store *Store, o Options) (_ *Gateway, err error) {
	g := &Gateway{Store: store}
	defer func() {
		if err != nil {
			g.release()
		}
	}()
	if err := g.listen(ctx, o); err != nil {
		return nil, err
	}

	g.reads, err = db.Open(ctx, store.DatabaseURL, graph.ReadOptions)
	if err != nil {
		return nil, err
	}
	g.log = auditlog.New(store.DB, g.reads, store.Ring)
	g.vendors = store.connections()
	connectors := g.vendors.Connectors
	if g.sequencer, err = sequencer.Open(ctx, store.DatabaseURL, connectors.Sendable); err != nil {
		return nil, err
	}
	g.execute = execute.New(g.sequencer, db.New(store.DB), connectors, store.Ring, g.PublicURL)

	version, _ := build.Info()
	g.metrics = metrics.New(db.New(g.reads), g.sequencer.Waiting, version)
	g.sequencer.SetMeter(g.metrics)
	if g.certificate != nil {
		g.metrics.Gauge("interlock_certificate_expiry_timestamp_seconds", "When the certificate in use expires.", g.certificate.expiry)
	}
	return g, nil
}

// Serve answers requests until ctx ends, and then finishes the sends under way.
func (g *Gateway) Serve(ctx context.Context) error {
	defer g.release()
	defer runtime.KeepAlive(make([]byte, heapFloor))
	handler, err := g.routes(ctx)
	if err != nil {
		return err
	}
	stopBackground, err := g.startBackground(ctx)
	if err != nil {
		return err
	}

	failed := make(chan error, 2)
	if g.metricsListener != nil {
		handler = g.metrics.Count(handler)
		scrapes := newServer(g.metrics.Handler())
		defer scrapes.Close()
		go func() { failed <- scrapes.Serve(g.metricsListener) }()
		slog.InfoContext(ctx, "serving metrics", "url", g.MetricsURL)
	}
	server := newServer(handler)
	go func() { failed <- server.Serve(g.listener) }()
	slog.InfoContext(ctx, "listening", "url", g.LocalURL)
	select {
	case err = <-failed:
	case <-ctx.Done():
	}

	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	g.execute.StopWaiting()
	err = errors.Join(err, server.Shutdown(draining))
	stopBackground() // A sweep can start a send, so it ends before the wait for sends.
	return errors.Join(err, g.execute.Drain(draining))
}

func (g *Gateway) release() {
	for _, l := range []net.Listener{g.listener, g.metricsListener} {
		if l != nil {
			_ = l.Close() // Its server may have closed it already.
		}
	}
	if g.sequencer != nil {
		g.sequencer.Close()
	}
	if g.reads != nil {
		g.reads.Close()
	}
}
