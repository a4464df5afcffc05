package mockprovider

import (
	"crypto/subtle"
	"errors"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

	"interlock/server/fault"
	"interlock/server/protocol"
	"interlock/server/wire"
)

const maxCommandSize = 32 << 10

// builtIn maps each mock vendor's actions to its operations. An action that is
// not here was declared by a bundle, and may use any operation.
var builtIn = map[string]struct{ provider, operation string }{
	"endpoint.isolate":         {"mock_crowdstrike", "contain"},
	"endpoint.lift_isolation":  {"mock_crowdstrike", "lift_containment"},
	"identity.disable":         {"mock_entra", "disable"},
	"identity.enable":          {"mock_entra", "enable"},
	"identity.revoke_sessions": {"mock_entra", "revoke_sessions"},
	"identity.reset_password":  {"mock_entra", "reset_password"},
}

func (p *Provider) routes() http.Handler {
	dispatchToken, controlToken := p.config.DispatchToken, p.config.ControlToken
	mux := http.NewServeMux()
	mux.Handle("POST /v1/{operation}", bearer(p.serve(dispatch), dispatchToken))
	mux.Handle("POST /v1/"+protocol.JournalRoute, bearer(p.serve(lookup), dispatchToken, controlToken))
	mux.Handle("POST /v1/"+protocol.CancelRoute, bearer(p.serve(cancel), controlToken))
	mux.Handle("GET /v1/stats", bearer(p.serveStats, controlToken))
	return mux
}

func bearer(next http.HandlerFunc, tokens ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		for _, token := range tokens {
			if strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(given), []byte(token)) == 1 {
				next(w, r)
				return
			}
		}
		w.Header().Set("WWW-Authenticate", "Bearer")
		refuse(w, http.StatusUnauthorized, "Invalid credentials")
	}
}

func (p *Provider) serve(v verb) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		command, err := readCommand(w, r)
		if err != nil {
			refuse(w, http.StatusBadRequest, err.Error())
			return
		}
		if _, served := p.config.Accounts[command.AccountID]; !served && len(p.config.Accounts) > 0 {
			refuse(w, http.StatusForbidden, "account_id: is not an account of this provider")
			return
		}
		journal, err := p.answer(v, command)
		switch {
		case errors.Is(err, errNoRecord):
			refuse(w, http.StatusNotFound, err.Error())
		case errors.Is(err, errConflict):
			refuse(w, http.StatusConflict, err.Error())
		case err != nil:
			slog.ErrorContext(r.Context(), "The mock provider cannot use its journal", "error", err)
			refuse(w, http.StatusInternalServerError, "the journal file cannot be used")
		default:
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(journal)
		}
	}
}

func readCommand(w http.ResponseWriter, r *http.Request) (protocol.Command, error) {
	var c protocol.Command
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxCommandSize))
	if err != nil {
		return c, fault.Invalid("body", "must arrive whole and be at most %d bytes", maxCommandSize)
	}
	if err := wire.Decode(body, &c); err != nil {
		return c, err
	}
	if err := c.Check(); err != nil {
		return c, err
	}
	if route := r.PathValue("operation"); route != "" && route != c.ProviderOperation {
		return c, fault.Invalid("provider_operation", "must be the operation in the path")
	}
	want, known := builtIn[c.Action]
	if known && strings.HasPrefix(c.Provider, "mock_") && (c.Provider != want.provider || c.ProviderOperation != want.operation) {
		return c, fault.Invalid("action", "%s is the operation %s of %s", c.Action, want.operation, want.provider)
	}
	return c, nil
}

// Stats returns the counts so far.
func (p *Provider) Stats() Stats {
	p.mu.Lock()
	defer p.mu.Unlock()
	return Stats{Dispatches: maps.Clone(p.stats.Dispatches), Mutations: maps.Clone(p.stats.Mutations)}
}

func (p *Provider) serveStats(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusOK, p.Stats())
}

func refuse(w http.ResponseWriter, status int, detail string) {
	reply(w, status, map[string]string{"detail": detail})
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, body, json.Deterministic(true))
}
