package vendorapi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"interlock/server/fault"
)

const maxSecret = 4096

// Credential authorises calls.
type Credential interface {
	Token(ctx context.Context) (scheme, token string, err error)
	// Forget drops a token that was refused, and reports whether another can be had.
	Forget() bool
}

// CheckWord refuses an id or a secret that is absent, or was pasted with something else.
func CheckWord(field, word string) error {
	switch {
	case word == "":
		return fault.Invalid(field, "is required")
	case len(word) > maxSecret || strings.ContainsFunc(word, func(r rune) bool { return r <= ' ' || r > '~' }):
		return fault.Invalid(field, "must be at most %d visible ASCII characters, with no space or line break", maxSecret)
	}
	return nil
}

// Fixed is a token that a person made.
type Fixed struct{ Scheme, Secret string }

// Token returns it.
func (f Fixed) Token(context.Context) (scheme, token string, err error) {
	return f.Scheme, f.Secret, nil
}

// Forget reports that there is no other.
func (Fixed) Forget() bool { return false }

// OAuth keeps an application's access token. Unlike oauth2's own cache, it
// takes each caller's context and can drop a token that was refused.
type OAuth struct {
	issuer  string
	config  clientcredentials.Config
	http    *http.Client
	turn    chan struct{} // held while a token is fetched
	current atomic.Pointer[oauth2.Token]
}

// NewOAuth calls nothing until a token is needed.
func NewOAuth(issuer string, config clientcredentials.Config, client *http.Client) *OAuth {
	config.AuthStyle = oauth2.AuthStyleInParams
	return &OAuth{issuer: issuer, config: config, http: client, turn: make(chan struct{}, 1)}
}

// SignInError is a refusal to give a token.
type SignInError struct {
	Issuer, Cause string
	Status        int
}

func (e *SignInError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s gave no token: %d %s %.300s", e.Issuer, e.Status, http.StatusText(e.Status), e.Cause))
}

// HTTPStatus lets Persist tell a refusal from a fault.
func (e *SignInError) HTTPStatus() int { return e.Status }

// Token returns one that is still good.
func (o *OAuth) Token(ctx context.Context) (scheme, _ string, err error) {
	select {
	case o.turn <- struct{}{}:
		defer func() { <-o.turn }()
	case <-ctx.Done():
		return "", "", fmt.Errorf("wait for %s's token: %w", o.issuer, ctx.Err())
	}
	token := o.current.Load()
	if !token.Valid() {
		token, err = o.config.Token(context.WithValue(ctx, oauth2.HTTPClient, o.http))
		o.current.Store(token)
	}
	// oauth2's own message quotes the body, in which a proxy may have echoed the secret.
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		cause := hide(refused.ErrorCode+" "+refused.ErrorDescription, o.config.ClientSecret)
		return "", "", &SignInError{Issuer: o.issuer, Status: refused.Response.StatusCode, Cause: cause}
	}
	if err != nil {
		return "", "", fmt.Errorf("reach %s: %s", o.issuer, hide(err.Error(), o.config.ClientSecret))
	}
	return "Bearer", token.AccessToken, nil
}

// Forget drops the token.
func (o *OAuth) Forget() bool {
	o.current.Store(nil)
	return true
}
