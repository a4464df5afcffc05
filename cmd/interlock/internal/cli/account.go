package cli

import (
	"context"
	"errors"
	"maps"

	"github.com/go-json-experiment/json/jsontext"
)

type accountCommand struct {
	Client
	List   accountList   `cmd:"" help:"List provider accounts."`
	Show   accountShow   `cmd:"" help:"Show one account, without its secrets."`
	Create accountCreate `cmd:"" help:"Add an account."`
	Update accountUpdate `cmd:"" help:"Change how an account is reached. New settings need the secrets again."`
	Test   accountTest   `cmd:"" help:"Check a vendor account's permissions. It only reads."`
	Sync   accountSync   `cmd:"" help:"Sync a vendor account's inventory now, and wait for the result."`
}

var accountView = view{
	selection: "id name provider resourceType connector precondition settings actions sendsPerMinute sendsPerHour createdAt sync { " + syncView.selection + " }",
	columns: []column{
		{"Name", "name"}, {"Provider", "provider"}, {"Type", "resourceType"}, {"Connector", "connector"}, {"Settings", "settings"},
		{"Synced", "sync.succeededAt"}, {"ID", "id"},
	},
	empty: "No accounts yet. Add one with: interlock account create",
}

type accountList struct{}

func (accountList) Run(ctx context.Context, c *Client) error {
	return c.list(ctx, accountView, "accounts", 0)
}

type accountShow struct {
	Account string `arg:"" help:"Its name or id."`
}

func (a accountShow) Run(ctx context.Context, c *Client) error {
	return c.show(ctx, accountView, "account", byID(a.Account))
}

// ConnectionFlags say how an account is reached.
type ConnectionFlags struct {
	Set            map[string]string `env:"-" mapsep:"none" placeholder:"KEY=VALUE" help:"A setting of the connector, such as url=https://edr.example.com. Repeat for more."`
	SecretsFile    string            `env:"-" placeholder:"FILE" help:"JSON object of the connector's secrets; - is standard input. Otherwise it is read from INTERLOCK_ACCOUNT_SECRETS."`
	SendsPerMinute *int              `env:"-" placeholder:"N" help:"The most commands to send in any minute; 0 is no bound. The default is the connector's."`
	SendsPerHour   *int              `env:"-" placeholder:"N" help:"The same, for any hour."`
}

// input returns the flags as input fields, with the given settings laid over those kept.
func (f ConnectionFlags) input(term *Terminal, kept record) (object, error) {
	input := object{"sendsPerMinute": f.SendsPerMinute, "sendsPerHour": f.SendsPerHour}
	return term.withConnection(input, kept, f.Set, f.SecretsFile, "INTERLOCK_ACCOUNT_SECRETS")
}

// withConnection adds to an input whichever of settings and secrets were given.
func (t *Terminal) withConnection(input object, kept record, set map[string]string, secretsFile, variable string) (object, error) {
	if len(set) > 0 {
		settings := object{}
		maps.Copy(settings, kept)
		for key, value := range set {
			settings[key] = value
		}
		input["settings"] = settings
	}
	text, err := t.secret(secretsFile, variable)
	if err != nil || text == "" {
		return input, err
	}
	secrets := jsontext.Value(text)
	if !secrets.IsValid() || secrets.Kind() != '{' {
		return nil, errors.New(`the secrets must be one JSON object in UTF-8, such as {"key": "..."}`)
	}
	input["secrets"] = secrets
	return input, nil
}

type accountCreate struct {
	Name      string  `arg:"" help:"Its name, which bundles use and which never changes."`
	Connector string  `env:"-" default:"http" help:"How the gateway reaches it: defender, crowdstrike, entra, okta or http; none if only Gate callers do."`
	Provider  string  `env:"-" help:"The provider's name in commands and signals. A vendor's connector supplies its own."`
	Type      *string `env:"-" enum:"endpoint,identity" help:"What it acts on: endpoint or identity. A vendor's connector supplies it."`
	ConnectionFlags
}

func (a accountCreate) Run(ctx context.Context, c *Client) error {
	input, err := a.input(c.term, nil)
	if err != nil {
		return err
	}
	maps.Copy(input, object{"name": a.Name, "provider": a.Provider, "connector": a.Connector})
	if a.Type != nil {
		input["resourceType"] = enum(*a.Type)
	}
	return c.change(ctx, accountView, "createAccount", arg{"input", "NewAccountInput!", input})
}

type accountUpdate struct {
	Account   string  `arg:"" help:"Its name or id."`
	Connector *string `env:"-" help:"Another connector. The old one's settings and secrets are dropped."`
	ConnectionFlags
}

func (a accountUpdate) Run(ctx context.Context, c *Client) error {
	var now struct {
		Connector string `json:"connector"`
		Settings  record `json:"settings"`
	}
	if err := c.call(ctx, "query", "account", "connector settings", []arg{byID(a.Account)}, &now); err != nil {
		return err
	}
	if a.Connector != nil && *a.Connector != now.Connector {
		now.Settings = nil
	}
	input, err := a.input(c.term, now.Settings)
	if err != nil {
		return err
	}
	input["connector"] = a.Connector
	return c.change(ctx, accountView, "updateAccount", byID(a.Account), arg{"input", "AccountInput!", input})
}
