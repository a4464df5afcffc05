// Package okta is the connector for Okta. Its calls carry no id of ours, so a
// lost answer can never be proved either way.
package okta

import (
	"cmp"
	"context"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"

	"interlock/integrations/vendorapi"
	"interlock/server/execute"
	"interlock/server/kernel"
	"interlock/server/protocol"
)

const managePermission = "okta.users.manage"

// Actions are those that the connector can send.
var Actions = []string{"identity.disable", "identity.enable", "identity.revoke_sessions"}

var lifecycle = map[string]struct{ route, status string }{
	"identity.disable": {"suspend", "SUSPENDED"},
	"identity.enable":  {"unsuspend", "ACTIVE"},
}

// Settings names an organisation.
type Settings struct {
	URL string `json:"url"`
}

// Secrets is the write-only part.
type Secrets struct {
	APIToken string `json:"api_token"`
}

// Connector talks to one Okta organisation.
type Connector struct{ api *vendorapi.Client }

// New checks an account's settings, and calls nothing.
func New(settings Settings, secrets Secrets) (*Connector, error) {
	base, err := vendorapi.Address("settings.url", settings.URL)
	if err := cmp.Or(err, vendorapi.CheckWord("secrets.api_token", secrets.APIToken)); err != nil {
		return nil, err
	}
	return &Connector{&vendorapi.Client{
		Name: "Okta", Base: base, Credential: vendorapi.Fixed{Scheme: "SSWS", Secret: secrets.APIToken}, HTTP: vendorapi.HTTPClient(nil),
		Explain: explain, RetryAfter: vendorapi.RetryAtEpoch("X-Rate-Limit-Reset"),
	}}, nil
}

func explain(body []byte) (code, message string) {
	var answer struct {
		Code    string `json:"errorCode"`
		Summary string `json:"errorSummary"`
		Causes  []struct {
			Summary string `json:"errorSummary"`
		} `json:"errorCauses"`
	}
	if json.Unmarshal(body, &answer) == nil && len(answer.Causes) > 0 {
		return answer.Code, answer.Causes[0].Summary
	}
	return answer.Code, answer.Summary
}

// Send suspends or unsuspends a user, or clears their sessions.
func (c *Connector) Send(ctx context.Context, command protocol.Command) execute.Result {
	id := command.ResourceProviderID
	step, changes := lifecycle[command.Action]
	request := vendorapi.Request{Method: http.MethodPost, Path: []string{"api", "v1", "users", id, "lifecycle", step.route}}
	switch {
	case command.Action == "identity.revoke_sessions":
		// By default Okta would leave refresh tokens alive, and forget the user's devices.
		query := url.Values{"oauthTokens": {"true"}, "forgetDevices": {"false"}}
		request = vendorapi.Request{Method: http.MethodDelete, Path: []string{"api", "v1", "users", id, "sessions"}, Query: query}
	case !changes:
		return vendorapi.Unsupported(command)
	}
	return c.api.Act(ctx, request, func(r *vendorapi.Response) execute.Result {
		if r.IsSuccess() {
			return vendorapi.Done(execute.Answer{Effect: kernel.Finished, Changed: changes})
		}
		if changes && r.Status == http.StatusBadRequest {
			// Okta answers alike for a user already there, and for one who is locked out or staged.
			switch u, err := c.user(ctx, id); {
			case err == nil && u.Status == step.status:
				return vendorapi.Done(execute.Answer{Effect: kernel.Finished, Already: true})
			case err == nil:
				r.Err.Message += "; the user is " + u.Status
			}
		}
		return r.Failure(managePermission)
	})
}

// Lookup can only say what state the user is in.
func (c *Connector) Lookup(ctx context.Context, command protocol.Command) execute.Result {
	u, err := c.user(ctx, command.ResourceProviderID)
	state := "Okta shows the user as " + u.Status + ", since " + cmp.Or(u.StatusChanged, "they were created") + "."
	if command.Action == "identity.revoke_sessions" {
		state += " Only its System Log shows whether sessions were cleared."
	}
	return vendorapi.Hint(state, err)
}

func (c *Connector) user(ctx context.Context, id string) (u user, err error) {
	_, err = c.api.Read(ctx, vendorapi.Request{Path: []string{"api", "v1", "users", id}}, &u)
	return u, err
}
