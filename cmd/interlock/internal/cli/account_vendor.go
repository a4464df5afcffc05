package cli

import (
	"context"
	"errors"
	"fmt"
	"time"
)

type accountTest struct {
	Account string `arg:"" help:"Its name or id."`
}

func (a accountTest) Run(ctx context.Context, c *Client) (err error) {
	var report struct {
		Problem string `json:"problem"`
		Checks  []any  `json:"checks"`
	}
	if err := c.call(ctx, "mutation", "testAccount", "problem checks { permission purpose standing }", []arg{byID(a.Account)}, &report); err != nil {
		return err
	}
	if c.JSON {
		err = c.term.printJSON(report)
	} else if len(report.Checks) > 0 {
		c.term.printTable([]column{{"Permission", "permission"}, {"Standing", "standing"}, {"Needed to", "purpose"}}, report.Checks)
	}
	if report.Problem != "" {
		return errors.New(report.Problem)
	}
	return err
}

type accountSync struct {
	Account string `arg:"" help:"Its name or id."`
}

var syncView = view{
	selection: "running finishedAt succeededAt dueAt problem listed added changed retired",
	columns:   []column{{"Listed", "listed"}, {"Added", "added"}, {"Changed", "changed"}, {"Retired", "retired"}, {"Note", "problem"}, {"Next sync", "dueAt"}},
}

func (a accountSync) Run(ctx context.Context, c *Client) error {
	var account struct {
		Sync record `json:"sync"`
	}
	selection, args := "sync { "+syncView.selection+" }", []arg{byID(a.Account)}
	err := c.call(ctx, "mutation", "syncAccount", selection, args, &account)
	for err == nil && account.Sync["running"] == true {
		time.Sleep(250 * time.Millisecond)
		err = c.call(ctx, "query", "account", selection, args, &account)
	}
	switch {
	case err != nil:
		return err
	case account.Sync["finishedAt"] != account.Sync["succeededAt"]:
		return fmt.Errorf("the sync failed: %s", account.Sync["problem"])
	case c.JSON:
		return c.term.printJSON(account.Sync)
	}
	c.term.printFields(syncView.columns, account.Sync)
	return nil
}
