package graphtest

import (
	"fmt"
	"net/http"

	"interlock/db"
	"interlock/server/identity"
	"interlock/server/notices"
)

// Channel returns the tenant's Slack channel, which it adds if there is none. Its receiver refuses everything.
func (t *Tenant) Channel() db.Channel {
	ctx := t.server.t.Context()
	channel, err := notices.Find(ctx, t.Queries, t.Agent.TenantID, "chat")
	if err != nil {
		secrets := fmt.Appendf(nil, `{"url": %q}`, t.server.serve(http.NotFoundHandler()))
		channel, err = t.server.Notices.Create(ctx, identity.System(t.Agent.TenantID), "chat", "slack", notices.Change{Secrets: secrets})
	}
	t.server.must(err)
	return channel
}
