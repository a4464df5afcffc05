// Package signin owns the browser's side of identity: the sign-in routes, the
// session cookie, and working out who sent a request. It checks no role.
package signin

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/alexedwards/scs/pgxstore"
	"github.com/alexedwards/scs/v2"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"interlock/db"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/keyring"
	"interlock/server/sso"
)

const (
	lifetime   = 12 * time.Hour
	cookieName = "interlock_session"
	personKey  = "person"
	epochKey   = "epoch"
)

// Sessions keeps sign-ins in PostgreSQL, so that every replica knows them.
type Sessions struct {
	// Proxies tell one client from another, for the throttle and the log.
	Proxies Proxies

	pool      *pgxpool.Pool
	ring      *keyring.Ring
	sso       sso.Store
	publicURL string
	manager   *scs.SessionManager
	origins   *http.CrossOriginProtection
}

// New returns the sessions of a gateway that people reach at publicURL. If
// that is https, the cookie travels over nothing else.
func New(pool *pgxpool.Pool, ring *keyring.Ring, publicURL string) (*Sessions, error) {
	public, err := url.Parse(publicURL)
	if err != nil {
		return nil, fmt.Errorf("the public URL: %w", err)
	}
	origins := http.NewCrossOriginProtection()
	if err := origins.AddTrustedOrigin(public.Scheme + "://" + public.Host); err != nil {
		return nil, fmt.Errorf("the public URL: %w", err)
	}
	manager := scs.New()
	manager.Store = pgxstore.NewWithCleanupInterval(pool, 0) // each sign-in prunes instead
	manager.HashTokenInStore = true
	manager.Lifetime = lifetime
	manager.ErrorFunc = refuse
	manager.Cookie.Name = cookieName
	if public.Scheme == "https" {
		// The prefix stops a sibling domain from planting a cookie of its own.
		manager.Cookie.Name, manager.Cookie.Secure = "__Host-"+cookieName, true
	}
	return &Sessions{pool: pool, ring: ring, sso: sso.Store{DB: pool, Ring: ring, PublicURL: publicURL}, publicURL: publicURL, manager: manager, origins: origins}, nil
}

// Authenticate puts the caller in the request's context, for
// identity.FromContext. With no valid credential there is none, and next must
// refuse. A write from another origin gets no further unless it brings a token.
func (s *Sessions) Authenticate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch caller, err := s.caller(r); {
		case err == nil:
			ctx := identity.WithRecheck(identity.NewContext(r.Context(), caller), func() (identity.Principal, error) { return s.caller(r) })
			next.ServeHTTP(w, r.WithContext(ctx))
		case fault.Is(err, fault.InvalidCredentials):
			next.ServeHTTP(w, r)
		default:
			refuse(w, r, err)
		}
	})
}

func (s *Sessions) caller(r *http.Request) (identity.Principal, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		return identity.Authenticate(r.Context(), db.New(s.pool), strings.TrimSpace(token))
	}
	if err := s.checkOrigin(r); err != nil {
		return identity.Principal{}, err
	}
	cookie, err := r.Cookie(s.manager.Cookie.Name)
	if err != nil {
		return identity.Principal{}, errSignedOut
	}
	return s.resume(r.Context(), cookie.Value)
}

var errSignedOut = fault.New(fault.InvalidCredentials, "Invalid credentials")

func (s *Sessions) resume(ctx context.Context, token string) (identity.Principal, error) {
	ctx, err := s.manager.Load(ctx, token)
	if err != nil {
		return identity.Principal{}, fmt.Errorf("load a session: %w", err)
	}
	person, err := uuid.Parse(s.manager.GetString(ctx, personKey))
	if err != nil {
		return identity.Principal{}, errSignedOut
	}
	return identity.Resume(ctx, db.New(s.pool), identity.Session{PersonID: person, Epoch: s.manager.GetInt64(ctx, epochKey)})
}

func (s *Sessions) checkOrigin(r *http.Request) error {
	if s.origins.Check(r) != nil {
		return fault.New(fault.Forbidden, "this request came from another site, so it was refused")
	}
	return nil
}
