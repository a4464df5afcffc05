// Package entra is the connector for Microsoft Entra ID, through Graph. A read
// may be stale and names no actor, so a lost answer can never be proved either way.
package entra

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"time"

	"interlock/integrations/vendorapi"
	"interlock/server/execute"
	"interlock/server/kernel"
	"interlock/server/protocol"
)

var graph = vendorapi.MicrosoftAPI{Name: "Graph", URL: "https://graph.microsoft.com", Scope: "https://graph.microsoft.com/.default"}

// PerMinute keeps within Graph's 3,000 writes in 150 seconds, which can span three minutes' bursts.
const PerMinute = 1000

const (
	enablePermission = "User.EnableDisableAccount.All"
	revokePermission = "User.RevokeSessions.All"
	// glanceTimeout keeps a slow read from using up the send's deadline.
	glanceTimeout = 3 * time.Second
)

// Actions are those that the connector can send.
var Actions = []string{"identity.disable", "identity.enable", "identity.revoke_sessions"}

// Connector talks to one Entra tenant.
type Connector struct{ api *vendorapi.Client }

// New checks an account's settings, and calls nothing.
func New(settings vendorapi.MicrosoftSettings, secret vendorapi.ClientSecret) (*Connector, error) {
	api, err := graph.Client(settings, secret, nil)
	return &Connector{api}, err
}

// Send makes its change even where it seems to be made, since that read may be stale.
func (c *Connector) Send(ctx context.Context, command protocol.Command) execute.Result {
	id := command.ResourceProviderID
	switch command.Action {
	case "identity.revoke_sessions":
		return c.act(ctx, vendorapi.Request{Method: http.MethodPost, Path: []string{"v1.0", "users", id, "revokeSignInSessions"}}, revokePermission, execute.Answer{})
	case "identity.disable", "identity.enable":
		enable := command.Action == "identity.enable"
		glance, cancel := context.WithTimeout(ctx, glanceTimeout)
		defer cancel()
		before, err := c.user(glance, id)
		var known execute.Answer
		if err == nil && before.Enabled != nil {
			known.Already, known.Changed = *before.Enabled == enable, *before.Enabled != enable
		}
		request := vendorapi.Request{Method: http.MethodPatch, Path: []string{"v1.0", "users", id}, Body: map[string]bool{"accountEnabled": enable}}
		return c.act(ctx, request, enablePermission+", and a higher directory role if the user is an administrator", known)
	default:
		return vendorapi.Unsupported(command)
	}
}

func (c *Connector) act(ctx context.Context, request vendorapi.Request, permission string, done execute.Answer) execute.Result {
	done.Effect = kernel.Finished
	return c.api.Act(ctx, request, func(r *vendorapi.Response) execute.Result {
		if r.IsSuccess() {
			return vendorapi.Done(done)
		}
		return r.Failure(permission)
	})
}

// Lookup can only say what state the user is in.
func (c *Connector) Lookup(ctx context.Context, command protocol.Command) execute.Result {
	u, err := c.user(ctx, command.ResourceProviderID)
	switch {
	case command.Action == "identity.revoke_sessions":
		return vendorapi.Hint("Entra shows the user's sessions as valid from "+cmp.Or(u.SessionsValidFrom, "any time")+".", err)
	case u.Enabled == nil:
		return vendorapi.Hint("Entra does not show whether the user is enabled.", err)
	case *u.Enabled:
		return vendorapi.Hint("Entra shows the user as enabled.", err)
	default:
		return vendorapi.Hint("Entra shows the user as disabled.", err)
	}
}

type state struct {
	Enabled           *bool  `json:"accountEnabled"`
	SessionsValidFrom string `json:"signInSessionsValidFromDateTime"`
}

func (c *Connector) user(ctx context.Context, id string) (u state, err error) {
	query := url.Values{"$select": {"accountEnabled,signInSessionsValidFromDateTime"}}
	_, err = c.api.Read(ctx, vendorapi.Request{Path: []string{"v1.0", "users", id}, Query: query}, &u)
	return u, err
}
