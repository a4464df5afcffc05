package defender

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

var tenantName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9.-]{0,252}$`)

// tokens keeps an application's access token. Unlike oauth2's own cache, it
// takes each caller's context and can drop a token that was refused.
type tokens struct {
	config clientcredentials.Config
	http   *http.Client

	mu      sync.Mutex
	current *oauth2.Token
}

func newTokens(c *Config, client *http.Client) (*tokens, error) {
	login, err := secureURL("Entra's address", cmp.Or(c.LoginURL, DefaultLoginURL))
	switch {
	case err != nil:
		return nil, err
	case !tenantName.MatchString(c.TenantID):
		return nil, errors.New("the Entra tenant id must be a GUID or a domain name")
	case c.ClientID == "" || c.ClientSecret == "":
		return nil, errors.New("the application's client id and client secret are both required")
	}
	return &tokens{http: client, config: clientcredentials.Config{
		ClientID: c.ClientID, ClientSecret: c.ClientSecret, Scopes: []string{scope}, AuthStyle: oauth2.AuthStyleInParams,
		TokenURL: login.JoinPath(c.TenantID, "oauth2/v2.0/token").String(),
	}}, nil
}

// SignInError is Entra's refusal to give a token.
type SignInError struct {
	Status int
	Cause  string
}

func (e *SignInError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("Entra gave no token: %d %s %.300s", e.Status, http.StatusText(e.Status), e.Cause))
}

func (t *tokens) get(ctx context.Context) (*oauth2.Token, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.current.Valid() {
		return t.current, nil
	}
	token, err := t.config.Token(context.WithValue(ctx, oauth2.HTTPClient, t.http))
	// oauth2's own message quotes the body, in which a proxy may have echoed the secret.
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		cause := strings.ReplaceAll(refused.ErrorCode+" "+refused.ErrorDescription, t.config.ClientSecret, "[secret]")
		return nil, &SignInError{Status: refused.Response.StatusCode, Cause: cause}
	}
	if err != nil {
		return nil, fmt.Errorf("reach Entra: %w", err)
	}
	t.current = token
	return token, nil
}

func (t *tokens) forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.current = nil
}
