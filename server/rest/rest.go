// Package rest is the HTTP interface for agents and sources: decode, call,
// encode. It decides nothing, and is the only place where a fault becomes a status.
package rest

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/activity"
	"interlock/server/execute"
	"interlock/server/facts"
	"interlock/server/fault"
	"interlock/server/mcp"
	"interlock/server/sequencer"
)

//go:embed openapi.json
var openAPI []byte

// API is what the routes call.
type API struct {
	Gateway  *execute.Gateway
	DB       sequencer.Database
	Queries  *db.Queries
	Activity activity.Reader
	Signals  *facts.Intake
	Audit    Audit
	MCP      *mcp.Server
	// People puts a signed-in person into a request's context.
	People func(http.Handler) http.Handler
	// Ready describes a gateway that can serve, or says why it cannot.
	Ready func(context.Context) (Readiness, error)
	// RateLimit is requests a second for each token. Zero is no limit.
	RateLimit int

	tokens tokenCache
}

// Readiness is the answer of /health/ready.
type Readiness struct {
	Status  string `json:"status"`
	Version string `json:"version"`
	Commit  string `json:"commit"`
	Schema  int    `json:"schema"`
}

// Routes adds the API to a mux.
func (a *API) Routes(mux *http.ServeMux) {
	byPath := map[string]http.Handler{
		"/health/live":                method(http.MethodGet, a.live),
		"/health/ready":               method(http.MethodGet, a.ready),
		"/openapi.json":               method(http.MethodGet, describe),
		"/v1/me":                      method(http.MethodGet, a.me),
		"/v1/actions":                 method(http.MethodGet, a.actions),
		"/v1/execute":                 method(http.MethodPost, a.execute),
		"/v1/executions/{id}":         method(http.MethodGet, a.status),
		"/v1/executions/{id}/outcome": method(http.MethodPost, a.outcome),
		"/v1/executions/{id}/cancel":  method(http.MethodPost, a.cancel),
		"/v1/inventory":               method(http.MethodPost, a.inventory),
		"/v1/incidents":               method(http.MethodPost, a.incident),
		"/v1/signals":                 method(http.MethodPost, a.fromSignalSource(a.signal)),
		"/v1/signals/batch":           method(http.MethodPost, a.fromSignalSource(a.signalBatch)),
		"/v1/signals/accounts":        method(http.MethodGet, a.fromSignalSource(signalAccounts)),
		"/v1/":                        handler(unknownRoute),
		"/mcp":                        method(http.MethodPost, a.mcp),
		"/mcp/{$}":                    method(http.MethodPost, a.mcp),

		"/api/console/v1/executions/{id}/reconcile": a.People(method(http.MethodPost, a.reconcile)),
		"/api/console/v1/inventory/import":          a.People(method(http.MethodPost, a.importFile)),
		"/api/console/v1/executions.csv":            a.People(method(http.MethodGet, a.executionsCSV)),
	}
	for path, h := range byPath {
		mux.Handle(path, h)
	}
	a.Audit.routes(mux, a.People)
}

// handler is a route. It writes its answer, or returns the error to answer with.
type handler func(http.ResponseWriter, *http.Request) error

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header()["X-Request-Id"] = []string{uuid.NewString()}
	w.Header()["Cache-Control"] = []string{"no-store"}
	w.Header()["X-Content-Type-Options"] = []string{"nosniff"}
	if err := h(w, r); err != nil {
		writeError(w, r, err)
	}
}

// method refuses other methods in JSON, which the mux would do in plain text.
func method(allowed string, h handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if r.Method == allowed || r.Method == http.MethodHead && allowed == http.MethodGet {
			return h(w, r)
		}
		w.Header().Set("Allow", allowed)
		return writeJSON(w, http.StatusMethodNotAllowed, errorBody{Code: fault.InvalidRequest, Detail: "this route takes " + allowed})
	}
}

func unknownRoute(http.ResponseWriter, *http.Request) error {
	return fault.New(fault.NotFound, "there is no such route; GET /openapi.json lists them")
}

func describe(w http.ResponseWriter, _ *http.Request) error {
	write(w, http.StatusOK, openAPI)
	return nil
}

func (a *API) live(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
}

func (a *API) ready(w http.ResponseWriter, r *http.Request) error {
	readiness, err := a.Ready(r.Context())
	if err != nil {
		return err
	}
	readiness.Status = "ready"
	return writeJSON(w, http.StatusOK, readiness)
}

// readBody ignores Content-Type: every body is JSON, and curl's default says otherwise.
func readBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	tooLarge := func() error {
		if limit >= 1<<20 {
			return fault.New(fault.TooLarge, "body: must be at most %d MiB", limit>>20)
		}
		return fault.New(fault.TooLarge, "body: must be at most %d KiB", limit>>10)
	}
	if r.ContentLength > limit {
		return nil, tooLarge()
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, tooLarge()
	}
	if err != nil {
		return nil, fault.Invalid("body", "ended before it was complete")
	}
	return bytes.TrimPrefix(body, []byte("\ufeff")), nil // Windows PowerShell puts this mark on every UTF-8 file.
}

func writeJSON(w http.ResponseWriter, status int, v any) error {
	body, err := json.Marshal(v)
	if err == nil {
		write(w, status, append(body, '\n'))
	}
	return err
}

func write(w http.ResponseWriter, status int, body []byte) {
	w.Header()["Content-Type"] = []string{"application/json"}
	w.WriteHeader(status)
	_, _ = w.Write(body) // A caller that has gone cannot be told.
}
