package cli

import (
	"context"
	"time"
)

type surgeCommand struct {
	Client
	Limits  surgeLimits  `cmd:"" help:"List the active limits, and how full each is."`
	Propose surgePropose `cmd:"" help:"Propose a surge. An approver confirms it in the console, since a token cannot."`
	List    surgeList    `cmd:"" help:"List surges, newest first."`
	End     surgeEnd     `cmd:"" help:"Decline a proposal, or end a surge early."`
}

const surgeFields = "id state limit space { id name } usualMax max seconds reason proposedBy proposedAt confirmedBy confirmedAt lapsesAt endedBy endedAt url"

var surgeView = view{
	selection: surgeFields,
	columns: []column{
		{"State", "state"}, {"Limit", "limit"}, {"From", "usualMax"}, {"To", "max"}, {"Lapses", "lapsesAt"},
		{"Proposed by", "proposedBy"}, {"Confirmed by", "confirmedBy"}, {"ID", "id"},
	},
	empty: "No surges.",
}

type surgeLimits struct{}

func (surgeLimits) Run(ctx context.Context, c *Client) error {
	var limits []any
	err := c.call(ctx, "query", "limits", "limit { id actions scope windowSeconds max review } space used max surgeId surgeUntil", nil, &limits)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return c.term.printJSON(limits)
	}
	c.term.printTable([]column{
		{"Limit", "limit.id"}, {"Space", "space"}, {"Scope", "limit.scope"}, {"Used", "used"}, {"Max", "max"}, {"Surge until", "surgeUntil"},
	}, limits)
	return nil
}

type surgePropose struct {
	Limit  string        `arg:"" help:"The limit's id."`
	Space  string        `env:"-" help:"The space whose bundle declares it, if not the default one."`
	Max    int32         `env:"-" required:"" help:"The higher maximum."`
	For    time.Duration `env:"-" default:"1h" help:"How long it lasts once confirmed: up to 24h."`
	Reason string        `env:"-" required:"" help:"Why, for the person who confirms and for the log."`
}

func (s surgePropose) Run(ctx context.Context, c *Client) error {
	proposed := view{selection: surgeFields, columns: []column{
		{"Limit", "limit"}, {"From", "usualMax"}, {"To", "max"}, {"Another person confirms at", "url"}, {"Before", "lapsesAt"},
	}}
	input := object{"limit": s.Limit, "space": s.Space, "max": s.Max, "seconds": int(s.For.Seconds()), "reason": s.Reason}
	return c.change(ctx, proposed, "proposeSurge", arg{"input", "SurgeInput!", input})
}

type surgeList struct {
	Limit uint16 `env:"-" default:"20" help:"How many to list; 0 is all."`
}

func (s surgeList) Run(ctx context.Context, c *Client) error {
	return c.list(ctx, surgeView, "surges", int(s.Limit))
}

type surgeEnd struct {
	Surge string `arg:"" help:"Its id."`
}

func (s surgeEnd) Run(ctx context.Context, c *Client) error {
	return c.change(ctx, surgeView, "endSurge", byID(s.Surge))
}
