package sso

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"golang.org/x/oauth2"

	"interlock/db"
	"interlock/server/fault"
	"interlock/server/wire"
)

// Attempt is what the browser's session remembers while the person is at the provider.
type Attempt struct {
	Tenant                 uuid.UUID
	State, Nonce, Verifier string
}

// Begin returns where to send a person. They need name their tenant only if several have a provider.
func (s Store) Begin(ctx context.Context, tenant string) (string, Attempt, error) {
	if err := wire.Line("tenant", tenant, 200); err != nil {
		return "", Attempt{}, err
	}
	stored, err := db.New(s.DB).SSOList(ctx, tenant)
	if err != nil {
		return "", Attempt{}, fmt.Errorf("read single sign-on: %w", err)
	}
	if len(stored) != 1 {
		return "", Attempt{}, fault.Invalid("tenant", "must be the name of an organisation that has single sign-on")
	}
	config, _, err := s.configure(ctx, stored[0])
	if err != nil {
		return "", Attempt{}, err
	}
	a := Attempt{Tenant: stored[0].TenantID, State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	return config.AuthCodeURL(a.State, oidc.Nonce(a.Nonce), oauth2.S256ChallengeOption(a.Verifier)), a, nil
}

func (s Store) configure(ctx context.Context, stored db.SsoProvider) (*oauth2.Config, *oidc.Provider, error) {
	provider, discoveryErr := discover(ctx, stored.Issuer)
	secret, secretErr := s.Ring.Open(stored.ClientSecret, stored.TenantID[:])
	if err := cmp.Or(discoveryErr, secretErr); err != nil {
		return nil, nil, err
	}
	return &oauth2.Config{
		ClientID: stored.ClientID, ClientSecret: string(secret), Endpoint: provider.Endpoint(),
		RedirectURL: s.PublicURL + CallbackPath, Scopes: []string{oidc.ScopeOpenID, "email", "profile"},
	}, provider, nil
}

var errUnproven = fault.New(fault.InvalidCredentials, "the identity provider did not prove who you are")

// Finish returns the person whom the provider vouches for.
func (s Store) Finish(ctx context.Context, a Attempt, state, code string) (db.Person, error) {
	if a.State == "" || state != a.State || code == "" {
		return db.Person{}, errUnproven
	}
	stored, err := db.New(s.DB).SSOGet(ctx, a.Tenant)
	if err != nil {
		return db.Person{}, fmt.Errorf("read single sign-on: %w", err)
	}
	config, provider, err := s.configure(ctx, stored)
	if err != nil {
		return db.Person{}, err
	}
	ctx = oidc.ClientContext(ctx, client)
	tokens, err := config.Exchange(ctx, code, oauth2.VerifierOption(a.Verifier))
	if err != nil {
		// The error may quote the request, secret and all.
		refusal, _ := errors.AsType[*oauth2.RetrieveError](err)
		slog.WarnContext(ctx, "the identity provider gave no token", "tenant", a.Tenant, "code", cmp.Or(refusal, &oauth2.RetrieveError{}).ErrorCode)
		return db.Person{}, errUnproven
	}
	signed, _ := tokens.Extra("id_token").(string)
	token, err := provider.Verifier(&oidc.Config{ClientID: stored.ClientID}).Verify(ctx, signed)
	if err != nil || token.Nonce != a.Nonce || token.Subject == "" {
		slog.WarnContext(ctx, "an ID token was refused", "tenant", a.Tenant, "error", err)
		return db.Person{}, errUnproven
	}
	return s.person(ctx, a.Tenant, token)
}

// person goes by mail address the first time and by subject ever after, so
// that an address which passes to someone else at the provider gains them nothing.
func (s Store) person(ctx context.Context, tenant uuid.UUID, token *oidc.IDToken) (db.Person, error) {
	var claims struct {
		Email    string `json:"email"`
		Verified any    `json:"email_verified"` // Entra leaves it out
	}
	q, subject := db.New(s.DB), wire.Hash([]byte(token.Issuer+"\x00"+token.Subject))
	person, err := q.PersonGetBySubject(ctx, tenant, subject)
	if errors.Is(err, pgx.ErrNoRows) && token.Claims(&claims) == nil && fmt.Sprint(claims.Verified) != "false" && wire.Line("", claims.Email, 320) == nil {
		person, err = q.PersonBindSubjectIfFree(ctx, subject, tenant, strings.ToLower(claims.Email))
	}
	if errors.Is(err, pgx.ErrNoRows) {
		return person, fault.New(fault.Forbidden, "nobody here has your verified mail address")
	}
	return person, err
}
