package cli

import "context"

type incidentCommand struct {
	Client
	List incidentList `cmd:"" help:"List trusted incidents, newest first."`
	Put  incidentPut  `cmd:"" help:"Record an incident, replacing any with the same id."`
}

type incidentList struct {
	Limit uint16 `env:"-" default:"50" help:"How many to list; 0 is all."`
}

func (l incidentList) Run(ctx context.Context, c *Client) error {
	return c.list(ctx, view{
		selection: "id status severity covered source observedAt freshUntil",
		columns:   []column{{"ID", "id"}, {"Status", "status"}, {"Severity", "severity"}, {"Covers", "covered"}, {"Source", "source"}, {"Observed", "observedAt"}},
		empty:     "No incidents. Record one with: interlock incident put ID HOST...",
	}, "incidents", int(l.Limit))
}

type incidentPut struct {
	ID         string   `arg:"" help:"The id that callers will give, such as INC-1001."`
	Targets    []string `arg:"" optional:"" help:"The hostnames and usernames that it covers."`
	ProviderID []string `env:"-" help:"A provider id that it covers. Repeat for more."`
	Status     string   `env:"-" default:"open" help:"open or closed."`
	Severity   string   `env:"-" help:"informational, low, medium, high or critical."`
}

func (p incidentPut) Run(ctx context.Context, c *Client) error {
	targets := []object{}
	for _, name := range p.Targets {
		targets = append(targets, object{"kind": enum(string(kindOfName(name))), "value": name})
	}
	for _, id := range p.ProviderID {
		targets = append(targets, object{"kind": "PROVIDER_ID", "value": id})
	}
	return c.change(ctx, view{selection: "covered unmatched", columns: []column{{"Covers", "covered"}, {"Fits none or several", "unmatched"}}},
		"putIncident", arg{"input", "IncidentInput!", object{"id": p.ID, "status": p.Status, "severity": p.Severity, "targets": targets}})
}
