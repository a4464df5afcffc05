package signin

import (
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"

	"interlock/db"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/wire"
)

const maxBody = 4 << 10

// Routes adds signing in and out. Each answers 204 when it succeeds.
func (s *Sessions) Routes(mux *http.ServeMux) {
	mux.Handle("POST /auth/login", s.route(s.login))
	mux.Handle("POST /auth/logout", s.route(s.logout))
}

func (s *Sessions) route(handle func(*http.Request) error) http.Handler {
	return s.manager.LoadAndSave(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		err := s.checkOrigin(r)
		if err == nil {
			err = handle(r)
		}
		if err != nil {
			refuse(w, r, err)
			return
		}
		w.WriteHeader(http.StatusNoContent)
	}))
}

func (s *Sessions) login(r *http.Request) error {
	var given struct {
		Email    string `json:"email"`
		Password string `json:"password"`
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody+1))
	if err != nil {
		return fault.Invalid("body", "could not be read")
	}
	if len(body) > maxBody {
		return fault.New(fault.TooLarge, "the body must be at most %d KiB", maxBody>>10)
	}
	if err := wire.Decode(body, &given); err != nil {
		return err
	}
	ctx := r.Context()
	client, _, _ := net.SplitHostPort(r.RemoteAddr)
	session, err := identity.SignIn(ctx, s.pool, given.Email, given.Password, client)
	if err != nil {
		return err
	}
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

func (s *Sessions) logout(r *http.Request) error { return s.manager.Destroy(r.Context()) }

var statuses = map[fault.Code]int{
	fault.InvalidRequest:     http.StatusBadRequest,
	fault.InvalidCredentials: http.StatusUnauthorized,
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
	_ = json.MarshalWrite(w, map[string]string{"detail": known.Detail, "code": string(known.Code)})
}
