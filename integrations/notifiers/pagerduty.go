package notifiers

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"interlock/server/fault"
	"interlock/server/notices"
	"interlock/server/wire"
)

const pagerDutyURL = "https://events.pagerduty.com/v2/enqueue"

type pagerDutySettings struct {
	URL string `json:"url"`
}

type pagerDutySecrets struct {
	RoutingKey string `json:"routing_key"`
}

// pagerDuty is an integration of the Events API, version 2.
type pagerDuty struct{ url, routingKey string }

func newPagerDuty(settings pagerDutySettings, secrets pagerDutySecrets) (notices.Notifier, error) {
	if secrets.RoutingKey == "" {
		return nil, fault.Invalid("secrets.routing_key", "is required")
	}
	p := pagerDuty{cmp.Or(settings.URL, pagerDutyURL), secrets.RoutingKey}
	return p, cmp.Or(wire.Address("settings.url", p.url), wire.Line("secrets.routing_key", p.routingKey, 200))
}

func (p pagerDuty) Send(ctx context.Context, m *notices.Message) error {
	if m.Resolves != uuid.Nil {
		return postJSON(ctx, p.url, object{"routing_key": p.routingKey, "event_action": "resolve", "dedup_key": m.Resolves})
	}
	severity := "info"
	if m.Topic.Urgent() {
		severity = "error"
	}
	return postJSON(ctx, p.url, object{
		"routing_key": p.routingKey, "event_action": "trigger", "dedup_key": m.ID, "client": "Interlock", "client_url": m.Link,
		"payload": object{"summary": cut(m.Title, 1024), "source": "interlock", "severity": severity, "custom_details": object{"details": details(m)}},
	})
}
