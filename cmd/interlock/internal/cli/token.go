package cli

import (
	"context"
	"errors"
)

type tokenCommand struct {
	Client
	List   tokenList   `cmd:"" help:"List tokens, newest first."`
	Create tokenCreate `cmd:"" help:"Issue a token, and print its secret once."`
	Rotate tokenRotate `cmd:"" help:"Issue a token like an existing one, which then works only for a while."`
	Revoke tokenRevoke `cmd:"" help:"End a token at once."`
}

var tokenView = view{
	selection: "id kind holder label createdAt expiresAt revokedAt",
	columns:   []column{{"ID", "id"}, {"Kind", "kind"}, {"Holder", "holder"}, {"Label", "label"}, {"Expires", "expiresAt"}, {"Revoked", "revokedAt"}},
	empty:     "No such tokens. Issue one with: interlock token create",
}

type tokenList struct {
	Agent *string `env:"-" help:"Only this agent's."`
	All   bool    `env:"-" help:"Expired and revoked ones too."`
}

func (t tokenList) Run(ctx context.Context, c *Client) error {
	return c.list(ctx, tokenView, "tokens", 0, arg{"filter", "TokenFilter!", object{"agent": t.Agent, "includeEnded": t.All}})
}

type tokenCreate struct {
	Agent    string `env:"-" xor:"holder" help:"For this agent."`
	Source   string `env:"-" xor:"holder" help:"For this source of facts."`
	Personal bool   `env:"-" xor:"holder" help:"For you. It can do all that you can, except approve."`
	CI       bool   `env:"-" xor:"holder" help:"For a pipeline. It can only manage bundles."`
	Label    string `env:"-" help:"A note on where it is used."`
	Lifetime span   `env:"-" default:"90d" help:"How long it works, up to 730d."`
}

func (t tokenCreate) Run(ctx context.Context, c *Client) error {
	input := object{"label": t.Label, "lifetimeSeconds": t.Lifetime}
	switch {
	case t.Agent != "":
		input["kind"], input["holder"] = "AGENT", t.Agent
	case t.Source != "":
		input["kind"], input["holder"] = "SOURCE", t.Source
	case t.Personal:
		input["kind"] = "PERSONAL"
	case t.CI:
		input["kind"] = "CI"
	default:
		return errors.New("say who the token is for, with --agent NAME, --source NAME, --personal or --ci")
	}
	return c.issue(ctx, "issueToken", arg{"input", "NewTokenInput!", input})
}

type tokenRotate struct {
	ID      string `arg:"" help:"The token's id."`
	Overlap span   `env:"-" default:"1h" help:"How long the old token still works, up to 30d."`
}

func (t tokenRotate) Run(ctx context.Context, c *Client) error {
	return c.issue(ctx, "rotateToken", byID(t.ID), arg{"overlapSeconds", "Int!", t.Overlap})
}

type tokenRevoke struct {
	ID string `arg:"" help:"The token's id."`
}

func (t tokenRevoke) Run(ctx context.Context, c *Client) error {
	return c.change(ctx, tokenView, "revokeToken", byID(t.ID))
}

// issue puts nothing but the secret on standard output, so that a shell can capture it.
func (c *Client) issue(ctx context.Context, field string, args ...arg) error {
	var issued record
	if err := c.call(ctx, "mutation", field, "secret token { "+tokenView.selection+" }", args, &issued); err != nil {
		return err
	}
	if c.JSON {
		return c.term.printJSON(issued)
	}
	c.term.notef("Token %s, for %s, works until %s. It will not be shown again.",
		cell(issued, "token.id"), cell(issued, "token.holder"), cell(issued, "token.expiresAt"))
	c.term.Printf("%s\n", cell(issued, "secret"))
	return nil
}
