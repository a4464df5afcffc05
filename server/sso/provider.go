// Package sso owns a tenant's OpenID Connect provider, and signing in through
// it. It proves who someone is, and never makes a person or gives a role.
package sso

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/keyring"
	"interlock/server/sequencer"
	"interlock/server/wire"
)

// CallbackPath is where the provider sends people back to.
const CallbackPath = "/auth/sso/callback"

// Changed is the event of setting or removing the provider.
const Changed audit.Kind = "sso.changed"

// Store keeps providers.
type Store struct {
	DB        sequencer.Database
	Ring      *keyring.Ring
	PublicURL string
}

// Provider is what an administrator gives. The secret is never shown again.
type Provider struct {
	Issuer, ClientID, ClientSecret string
}

// Settings is what can be shown of a tenant's provider. Only RedirectURL is set if it has none.
type Settings struct {
	Issuer, ClientID, RedirectURL string
}

// client follows no redirect, which could carry the client secret elsewhere.
var client = &http.Client{Timeout: 10 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Get returns a tenant's settings.
func (s Store) Get(ctx context.Context, tenant uuid.UUID) (Settings, error) {
	stored, err := db.New(s.DB).SSOGet(ctx, tenant)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return Settings{}, fmt.Errorf("read single sign-on: %w", err)
	}
	return Settings{Issuer: stored.Issuer, ClientID: stored.ClientID, RedirectURL: s.PublicURL + CallbackPath}, nil
}

// Set replaces a tenant's provider, or with nil removes it. When the issuer
// changes, the sign-ins of those who came through the old one end.
func (s Store) Set(ctx context.Context, by identity.Principal, p *Provider) (Settings, error) {
	if p == nil {
		p = &Provider{}
	} else if err := p.check(ctx); err != nil {
		return Settings{}, err
	}
	err := sequencer.Change(ctx, s.DB, by.TenantID, func(q *db.Queries, _ time.Time) (audit.Entry, error) {
		before, err := q.SSOGet(ctx, by.TenantID)
		switch {
		case errors.Is(err, pgx.ErrNoRows) && p.Issuer == "":
			return audit.Entry{}, nil
		case errors.Is(err, pgx.ErrNoRows):
			err = nil
		case err == nil && (before.Issuer != p.Issuer || before.ClientID != p.ClientID):
			err = q.PersonForgetSubjects(ctx, by.TenantID)
		}
		entry := by.Did(Changed, map[string]string{"issuer": p.Issuer, "client_id": p.ClientID})
		if p.Issuer == "" {
			return entry, cmp.Or(err, q.SSODelete(ctx, by.TenantID))
		}
		return entry, cmp.Or(err, q.SSOPut(ctx, db.SSOPutParams{
			TenantID: by.TenantID, Issuer: p.Issuer, ClientID: p.ClientID, ClientSecret: s.Ring.Seal([]byte(p.ClientSecret), by.TenantID[:]),
		}))
	})
	if err != nil {
		return Settings{}, err
	}
	return s.Get(ctx, by.TenantID)
}

func (p *Provider) check(ctx context.Context) error {
	p.Issuer, p.ClientID = strings.TrimSpace(p.Issuer), strings.TrimSpace(p.ClientID)
	switch err := cmp.Or(wire.Address("issuer", p.Issuer), wire.Line("clientId", p.ClientID, 500), wire.Line("clientSecret", p.ClientSecret, 2000)); {
	case err != nil:
		return err
	case p.ClientID == "":
		return fault.Invalid("clientId", "is required")
	case p.ClientSecret == "":
		return fault.Invalid("clientSecret", "is required")
	}
	_, err := discover(ctx, p.Issuer)
	return err
}

// discover quotes nothing that the address answered, which may be some other service's.
func discover(ctx context.Context, issuer string) (*oidc.Provider, error) {
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, client), issuer)
	if err != nil {
		return nil, fault.Invalid("issuer", "gave no OpenID configuration whose issuer is exactly %q; check the address, and any final slash", issuer)
	}
	for _, address := range []string{provider.Endpoint().AuthURL, provider.Endpoint().TokenURL} {
		if base, _, _ := strings.Cut(address, "?"); wire.Address("", base) != nil {
			return nil, fault.Invalid("issuer", "names an endpoint that is not https")
		}
	}
	return provider, nil
}
