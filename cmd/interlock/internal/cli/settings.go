package cli

import "context"

type settingsCommand struct {
	Client
	Show settingsShow `cmd:"" default:"1" help:"Show the tenant's deadlines and caps."`
	Set  settingsSet  `cmd:"" help:"Change them, for the requests that come afterwards."`
}

var settingsView = view{
	selection: "id name approvalSeconds sendSeconds actSeconds reportSeconds maxPendingApprovals maxOpenGrants",
	columns: []column{
		{"Tenant", "name"}, {"Approval deadline (s)", "approvalSeconds"}, {"Send deadline (s)", "sendSeconds"},
		{"Act window (s)", "actSeconds"}, {"Report window (s)", "reportSeconds"},
		{"Max pending approvals", "maxPendingApprovals"}, {"Max open grants", "maxOpenGrants"},
	},
}

type settingsShow struct{}

func (settingsShow) Run(ctx context.Context, c *Client) error {
	return c.show(ctx, settingsView, "tenant")
}

type settingsSet struct {
	ApprovalDeadline    *span `env:"-" placeholder:"TIME" help:"How long a held request waits for people, up to 24h."`
	SendDeadline        *span `env:"-" placeholder:"TIME" help:"How long to wait for a provider's answer, up to 30s."`
	ActWindow           *span `env:"-" placeholder:"TIME" help:"How long a Gate caller has to act, up to 24h."`
	ReportWindow        *span `env:"-" placeholder:"TIME" help:"How long a Gate caller has to report, up to 7d."`
	MaxPendingApprovals *int  `env:"-" placeholder:"N" help:"The most requests that one agent may have held."`
	MaxOpenGrants       *int  `env:"-" placeholder:"N" help:"The most unreported grants that one agent may hold."`
}

func (s settingsSet) Run(ctx context.Context, c *Client) error {
	return c.change(ctx, settingsView, "updateSettings", arg{"input", "SettingsInput!", object{
		"approvalSeconds": s.ApprovalDeadline, "sendSeconds": s.SendDeadline, "actSeconds": s.ActWindow, "reportSeconds": s.ReportWindow,
		"maxPendingApprovals": s.MaxPendingApprovals, "maxOpenGrants": s.MaxOpenGrants,
	}})
}
