package cli

import "context"

type inventoryLinkAccounts struct {
	Account string `arg:"" help:"The account whose resources are to be linked."`
	To      string `env:"-" required:"" placeholder:"ACCOUNT" help:"The account that has the same things under the same full names."`
	DryRun  bool   `env:"-" help:"Say what would be linked, and change nothing."`
}

var linkingView = view{
	selection: "linked alreadyLinked unmatched ambiguous",
	columns:   []column{{"Linked", "linked"}, {"Already linked", "alreadyLinked"}, {"Unmatched", "unmatched"}, {"Ambiguous", "ambiguous"}},
}

func (l inventoryLinkAccounts) Run(ctx context.Context, c *Client) error {
	err := c.change(ctx, linkingView, "linkAccounts", arg{"account", "ID!", l.Account}, arg{"to", "ID!", l.To}, arg{"dryRun", "Boolean!", l.DryRun})
	if err == nil && l.DryRun && !c.JSON {
		c.term.notef("Nothing was changed.")
	}
	return err
}
