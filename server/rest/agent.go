package rest

import (
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"interlock/server/execute"
)

func (a *API) me(w http.ResponseWriter, r *http.Request) error {
	p, err := a.authenticate(r)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, struct {
		TenantID     uuid.UUID `json:"tenant_id"`
		PrincipalID  uuid.UUID `json:"principal_id"`
		CredentialID uuid.UUID `json:"credential_id"`
		Kind         string    `json:"kind"`
		ExpiresAt    time.Time `json:"expires_at"`
	}{p.TenantID, p.ID, p.Credential.ID, strings.ToUpper(string(p.Credential.Kind)), p.Credential.ExpiresAt})
}

func (a *API) actions(w http.ResponseWriter, r *http.Request) error {
	caller, err := a.agent(r)
	if err != nil {
		return err
	}
	actions, err := a.Gateway.Actions(caller)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, map[string][]execute.Action{"actions": actions})
}
