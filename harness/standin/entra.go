package standin

import (
	"crypto/rand"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
)

const tokenLife = 3599 * time.Second

// Entra is one tenant's token endpoint, for the client-credentials grant.
type Entra struct {
	Faults
	tenant string
	apps   sync.Map // client id to App
	issued sync.Map // token to claims
}

// App is a registered application.
type App struct {
	TenantID, ClientID, Secret string
	roles                      []string
}

type claims struct {
	Audience string   `json:"aud"`
	Roles    []string `json:"roles,omitempty"`
	Expires  int64    `json:"exp"`
}

func newEntra(mux *http.ServeMux) *Entra {
	e := &Entra{tenant: uuid.NewString()}
	mux.HandleFunc("POST /{tenant}/oauth2/v2.0/token", e.token)
	return e
}

// Register adds an application that has these permissions, with admin consent.
func (e *Entra) Register(roles ...string) App {
	app := App{TenantID: e.tenant, ClientID: uuid.NewString(), Secret: rand.Text() + "~+&=", roles: roles}
	e.apps.Store(app.ClientID, app)
	return app
}

// RevokeTokens makes the APIs refuse every token issued so far.
func (e *Entra) RevokeTokens() { e.issued.Clear() }

// token serves any audience that is asked for. A wrong one shows only when the token is used.
func (e *Entra) token(w http.ResponseWriter, r *http.Request) {
	if e.failed(w) {
		return
	}
	refuse := func(status int, code, description string) {
		writeJSON(w, status, object{"error": code, "error_description": description})
	}
	found, _ := e.apps.Load(r.PostFormValue("client_id"))
	app, known := found.(App)
	audience, wholeScope := strings.CutSuffix(r.PostFormValue("scope"), "/.default")
	switch {
	case r.PathValue("tenant") != e.tenant:
		refuse(http.StatusBadRequest, "invalid_request", "The tenant was not found.")
	case r.PostFormValue("grant_type") != "client_credentials":
		refuse(http.StatusBadRequest, "unsupported_grant_type", "The grant type is not supported.")
	case !known || r.PostFormValue("client_secret") != app.Secret:
		refuse(http.StatusUnauthorized, "invalid_client", "The client id or secret is not valid.")
	case !wholeScope:
		refuse(http.StatusBadRequest, "invalid_scope", "The scope must end in /.default.")
	default:
		c := claims{Audience: audience, Roles: app.roles, Expires: time.Now().Add(tokenLife).Unix()}
		payload, _ := json.Marshal(c) // Strings and a number always encode.
		encode := base64.RawURLEncoding.EncodeToString
		token := encode([]byte(`{"alg":"RS256","typ":"JWT"}`)) + "." + encode(payload) + "." + rand.Text()
		e.issued.Store(token, c)
		writeJSON(w, http.StatusOK, object{"token_type": "Bearer", "expires_in": int(tokenLife.Seconds()), "access_token": token})
	}
}

// admits refuses a request whose token is not good for an API, or has none of these permissions.
func (e *Entra) admits(w http.ResponseWriter, r *http.Request, audience string, permissions []string) bool {
	token, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	found, _ := e.issued.Load(token)
	switch c, issued := found.(claims); {
	case !isBearer || !issued || time.Now().Unix() >= c.Expires:
		microsoftError(w, http.StatusUnauthorized, "Unauthorized", "The token is missing or not valid.")
	case c.Audience != audience:
		microsoftError(w, http.StatusForbidden, "Forbidden", "The token is for another audience.")
	case !slices.ContainsFunc(c.Roles, func(role string) bool { return slices.Contains(permissions, role) }):
		microsoftError(w, http.StatusForbidden, "Forbidden", "The application lacks a required role.")
	default:
		return true
	}
	return false
}

func microsoftError(w http.ResponseWriter, status int, code, message string) {
	writeJSON(w, status, object{"error": object{"code": code, "message": message, "target": uuid.NewString()}})
}

// microsoftRefusal gives Retry-After with a fraction, as Graph's own sample does.
func microsoftRefusal(w http.ResponseWriter, status int) {
	w.Header().Set("Retry-After", "1.028")
	microsoftError(w, status, strings.ReplaceAll(http.StatusText(status), " ", ""), "The request was not served.")
}
