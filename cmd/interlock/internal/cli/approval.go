package cli

import "context"

// approvalCommand cannot decide: that takes a signed-in person, and a command has only a token.
type approvalCommand struct {
	Client
	List approvalList `cmd:"" help:"List the requests that wait for a person, newest first."`
}

var approvalView = view{
	selection: "id state expiresAt url planHash needs { count group rule limit } votes { name approve comment at } " +
		"execution { " + executionSummary + " }",
	columns: []column{
		{"Ref", "execution.ref"}, {"State", "state"}, {"Action", "execution.action"}, {"Target", "execution.target"},
		{"Agent", "execution.agent.name"}, {"Deadline", "expiresAt"}, {"Decide at", "url"},
	},
	empty: "No approvals to show.",
}

type approvalList struct {
	Space string `env:"-" help:"Only in this space."`
	All   bool   `env:"-" help:"Decided and expired ones too."`
	Limit uint16 `env:"-" default:"50" help:"How many to list; 0 is all."`
}

func (a approvalList) Run(ctx context.Context, c *Client) error {
	filter := object{"space": a.Space}
	if !a.All {
		filter["state"] = "PENDING"
	}
	return c.list(ctx, approvalView, "approvals", int(a.Limit), arg{"filter", "ApprovalFilter!", filter})
}
