package gateway

import (
	"context"
	"net/http"
	"time"

	"interlock/cmd/interlock/internal/build"
	console "interlock/console-spa"
	"interlock/db"
	"interlock/graph"
	"interlock/integrations/tines"
	"interlock/server/activity"
	"interlock/server/facts"
	"interlock/server/fault"
	"interlock/server/mcp"
	"interlock/server/rest"
	"interlock/server/signin"
)

func (g *Gateway) routes(serving context.Context) (http.Handler, error) {
	sessions, err := signin.New(g.DB, g.Ring, g.PublicURL)
	if err != nil {
		return nil, err
	}
	sessions.Proxies = g.proxies
	mux := http.NewServeMux()
	sessions.Routes(mux)
	api := &rest.API{Gateway: g.execute, DB: g.DB, Queries: db.New(g.DB), Signals: facts.NewIntake(g.DB), People: sessions.Authenticate, Ready: g.ready, RateLimit: g.rateLimit}
	api.Audit = rest.Audit{Log: g.log, Serving: serving}
	api.Activity = activity.Reader{Queries: db.New(g.reads), Gateway: g.execute}
	version, _ := build.Info()
	api.MCP = mcp.New(g.execute, version)
	api.Routes(mux)
	mux.Handle("/graphql", sessions.Authenticate(graph.NewHandler(graph.Resolver{
		DB: g.DB, Reads: g.reads, Accounts: g.Accounts(), Gateway: g.execute, Log: g.log, PublicURL: g.PublicURL,
		Sequencer: g.sequencer, Vendors: g.vendors, Notices: g.notices(), Changes: activity.NewChanges(serving, db.New(g.reads)),
	})))
	tines.Routes(mux)
	mux.Handle("/", console.Handler())
	return mux, nil
}

func (g *Gateway) ready(ctx context.Context) (rest.Readiness, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if g.DB.Ping(ctx) != nil {
		return rest.Readiness{}, fault.New(fault.Unavailable, "the database does not answer")
	}
	version, commit := build.Info()
	return rest.Readiness{Version: version, Commit: commit, Schema: db.SchemaVersion()}, nil
}
