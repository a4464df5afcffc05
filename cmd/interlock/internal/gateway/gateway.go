// Package gateway wires the server's packages into one process, and runs it.
// It holds no rule of its own.
package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"interlock/db"
	"interlock/graph"
	"interlock/server/auditlog"
	"interlock/server/connections"
	"interlock/server/execute"
	"interlock/server/sequencer"
)

// drainTimeout outlasts the longest send, and its settlement.
const drainTimeout = 45 * time.Second

// heapFloor is allocated and never touched. Without it the live heap is so
// small that a busy gateway would collect garbage a hundred times a second.
const heapFloor = 48 << 20

// Options is how a gateway faces the network.
type Options struct {
	Listen    string
	PublicURL string // empty means the address that it listens on
	RateLimit int    // requests a second for each token; zero is no limit
}

// Gateway is one replica.
type Gateway struct {
	*Store
	LocalURL  string // reaches it from this machine
	PublicURL string

	rateLimit int
	listener  net.Listener
	reads     *pgxpool.Pool // for people's queries, which must not starve agents' requests
	sequencer *sequencer.Sequencer
	execute   *execute.Gateway
	vendors   connections.Service
	log       *auditlog.Log
}

// New binds the address and opens the connections. Serve releases them.
func New(ctx context.Context, store *Store, o Options) (_ *Gateway, err error) {
	if o.RateLimit < 0 {
		return nil, errors.New("--rate-limit must be 0, for none, or more")
	}
	if err := checkOrigin(o.PublicURL); err != nil {
		return nil, err
	}
	g := &Gateway{Store: store, rateLimit: o.RateLimit}
	defer func() {
		if err != nil {
			g.release()
		}
	}()
	if g.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", o.Listen); err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	g.LocalURL = localURL(g.listener.Addr())
	g.PublicURL = cmp.Or(strings.TrimSuffix(o.PublicURL, "/"), g.LocalURL)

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

	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 2 * time.Minute, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 32 << 10, ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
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
	if g.listener != nil {
		_ = g.listener.Close() // Shutdown may have closed it already.
	}
	if g.sequencer != nil {
		g.sequencer.Close()
	}
	if g.reads != nil {
		g.reads.Close()
	}
}

func checkOrigin(origin string) error {
	u, err := url.Parse(strings.TrimSuffix(origin, "/"))
	if origin != "" && (err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.String() != u.Scheme+"://"+u.Host) {
		return errors.New("--public-url must be an origin with no path, such as https://interlock.example.com")
	}
	return nil
}

func localURL(bound net.Addr) string {
	addr, _ := bound.(*net.TCPAddr)
	if addr.IP.IsUnspecified() {
		return "http://127.0.0.1:" + strconv.Itoa(addr.Port)
	}
	return "http://" + addr.String()
}
