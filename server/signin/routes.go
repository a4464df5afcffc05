package signin

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"

	"interlock/db"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/sso"
	"interlock/server/wire"
)

const maxBody = 4 << 10

// Routes adds signing in and out, and what comes before a first sign-in.
func (s *Sessions) Routes(mux *http.ServeMux) {
	mux.Handle("POST /auth/login", s.route(s.login))
	mux.Handle("POST /auth/logout", s.route(s.logout))
	mux.Handle("GET /auth/options", s.route(s.options))
	mux.Handle("POST /auth/setup", s.route(s.setup))
	mux.Handle("POST /auth/link", s.route(s.useLink))
	mux.Handle("POST /auth/sso", s.route(s.beginSSO))
	mux.Handle("GET "+sso.CallbackPath, s.manager.LoadAndSave(http.HandlerFunc(s.finishSSO)))
}

// route answers with what handle returns, or with 204 if that is nothing.
func (s *Sessions) route(handle func(*http.Request) (any, error)) http.Handler {
	return s.manager.LoadAndSave(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		var answer any
		err := s.checkOrigin(r)
		if err == nil {
			answer, err = handle(r)
		}
		switch {
		case err != nil:
			refuse(w, r, err)
		case answer == nil:
			w.WriteHeader(http.StatusNoContent)
		default:
			w.Header().Set("Content-Type", "application/json")
			_ = json.MarshalWrite(w, answer) // A caller that has gone cannot be told.
		}
	}))
}

func read[Body any](r *http.Request) (given Body, _ error) {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody+1))
	if err != nil {
		return given, fault.Invalid("body", "could not be read")
	}
	if len(body) > maxBody {
		return given, fault.New(fault.TooLarge, "the body must be at most %d KiB", maxBody>>10)
	}
	err = wire.Decode(body, &given)
	return given, err
}

func (s *Sessions) login(r *http.Request) (any, error) {
	login, err := read[identity.Login](r)
	if err != nil {
		return nil, err
	}
	session, err := identity.SignIn(r.Context(), s.pool, s.ring, login, s.Proxies.Client(r))
	if err != nil {
		return nil, err
	}
	return nil, s.start(r.Context(), session)
}

func (s *Sessions) start(ctx context.Context, session identity.Session) error {
	if err := db.New(s.pool).SessionPrune(ctx); err != nil {
		return fmt.Errorf("forget expired sessions: %w", err)
	}
	// A token that someone planted before the sign-in must be worthless after it.
	if err := s.manager.RenewToken(ctx); err != nil {
		return fmt.Errorf("renew the session: %w", err)
	}
	s.manager.Put(ctx, personKey, session.PersonID.String())
	s.manager.Put(ctx, epochKey, session.Epoch)
	return nil
}

func (s *Sessions) logout(r *http.Request) (any, error) { return nil, s.manager.Destroy(r.Context()) }

var statuses = map[fault.Code]int{
	fault.InvalidRequest:     http.StatusBadRequest,
	fault.InvalidCredentials: http.StatusUnauthorized,
	fault.CodeRequired:       http.StatusUnauthorized,
	fault.NotFound:           http.StatusNotFound,
	fault.AlreadyExists:      http.StatusConflict,
	fault.InvalidState:       http.StatusConflict,
	fault.Forbidden:          http.StatusForbidden,
	fault.TooLarge:           http.StatusRequestEntityTooLarge,
	fault.RateLimited:        http.StatusTooManyRequests,
	fault.Busy:               http.StatusTooManyRequests,
}

func refuse(w http.ResponseWriter, r *http.Request, err error) {
	known, status := fault.As(err), http.StatusServiceUnavailable
	if known != nil && statuses[known.Code] != 0 {
		status = statuses[known.Code]
	} else {
		slog.ErrorContext(r.Context(), "could not check who is calling", "error", err)
		known = fault.New(fault.Unavailable, "the gateway cannot check credentials just now: try again")
	}
	if known.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(known.RetryAfter.Seconds())))
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, map[string]string{"detail": known.Detail, "code": string(known.Code), "field": known.Field})
}
