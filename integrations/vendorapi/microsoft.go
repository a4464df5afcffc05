package vendorapi

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"golang.org/x/oauth2/clientcredentials"

	"interlock/server/connections"
	"interlock/server/fault"
)

// MicrosoftLogin is Entra's address in Microsoft's public cloud.
const MicrosoftLogin = "https://login.microsoftonline.com"

var tenantName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9.-]{0,252}$`)

// MicrosoftSettings is an Entra application, and where to use it.
type MicrosoftSettings struct {
	TenantID string `json:"tenant_id"`
	ClientID string `json:"client_id"`
	APIURL   string `json:"api_url"` // this and the next are Microsoft's public cloud, if empty
	LoginURL string `json:"login_url"`
}

// ClientSecret is the write-only part of an OAuth application.
type ClientSecret struct {
	ClientSecret string `json:"client_secret"`
}

// MicrosoftAPI is one of the APIs behind Entra.
type MicrosoftAPI struct{ Name, URL, Scope string }

// Client checks an application's settings, and calls nothing.
func (api MicrosoftAPI) Client(s MicrosoftSettings, secret ClientSecret, through http.RoundTripper) (*Client, error) {
	base, baseErr := Address("settings.api_url", cmp.Or(s.APIURL, api.URL))
	login, loginErr := Address("settings.login_url", cmp.Or(s.LoginURL, MicrosoftLogin))
	if !tenantName.MatchString(s.TenantID) {
		return nil, fault.Invalid("settings.tenant_id", "must be the Entra tenant's GUID or domain name")
	}
	if err := cmp.Or(CheckWord("settings.client_id", s.ClientID), CheckWord("secrets.client_secret", secret.ClientSecret), baseErr, loginErr); err != nil {
		return nil, err
	}
	client := HTTPClient(through)
	credential := NewOAuth("Entra", clientcredentials.Config{
		ClientID: s.ClientID, ClientSecret: secret.ClientSecret, Scopes: []string{api.Scope}, TokenURL: login.JoinPath(s.TenantID, "oauth2/v2.0/token").String(),
	}, client)
	return &Client{Name: api.Name, Base: base, Credential: credential, HTTP: client, Explain: explainMicrosoft, RetryAfter: RetryAfterSeconds}, nil
}

func explainMicrosoft(body []byte) (code, message string) {
	var answer struct {
		Error struct {
			Code    string `json:"code"`
			Message string `json:"message"`
		} `json:"error"`
	}
	_ = json.Unmarshal(body, &answer) // A proxy may answer in HTML, and then the status is all there is.
	return answer.Error.Code, answer.Error.Message
}

// HoldsRole checks a permission without using it, by the roles in the application's token. Any of broader will do too.
func (c *Client) HoldsRole(ctx context.Context, permission, purpose string, broader ...string) connections.Check {
	check := connections.Check{Permission: permission, Purpose: purpose, Standing: connections.Unchecked}
	_, token, err := c.Credential.Token(ctx)
	parts := strings.Split(token, ".")
	if err != nil || len(parts) != 3 {
		return check
	}
	var claims struct {
		Roles []string `json:"roles"`
	}
	if payload, err := base64.RawURLEncoding.DecodeString(parts[1]); err != nil || json.Unmarshal(payload, &claims) != nil {
		return check
	}
	check.Standing = connections.Missing
	if slices.ContainsFunc(claims.Roles, func(role string) bool { return role == permission || slices.Contains(broader, role) }) {
		check.Standing = connections.Granted
	}
	return check
}
