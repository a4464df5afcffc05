package cli

import (
	"bytes"
	"context"
	"fmt"

	"github.com/goccy/go-yaml"

	"interlock/server/facts"
	"interlock/server/wire"
)

type inventoryCommand struct {
	Client
	Import   inventoryImport   `cmd:"" help:"Import CSV, JSON Lines, or an export from Defender or Falcon."`
	List     inventoryList     `cmd:"" help:"List resources."`
	Show     inventoryShow     `cmd:"" help:"Show a resource, and what each source says of it."`
	Classify inventoryClassify `cmd:"" help:"Show or replace an account's classification rules."`
	Retire   inventoryRetire   `cmd:"" help:"Retire a resource, so that no name finds it."`
	Restore  inventoryRestore  `cmd:"" help:"Bring a retired resource back."`
	Link     inventoryLink     `cmd:"" help:"Say that resources in different accounts are one thing."`
	Unlink   inventoryUnlink   `cmd:"" help:"Undo that for one resource."`

	LinkAccounts inventoryLinkAccounts `cmd:"" help:"Link all the resources that two accounts know by the same full name."`
}

const inventoryFacts = "inventory { role privilegeClass environment criticality tags }"

var (
	resourceView = view{
		selection: "id name providerId account targetId linked observedAt freshUntil retiredAt " + inventoryFacts,
		columns: []column{
			{"Name", "name"}, {"Account", "account"}, {"Provider id", "providerId"}, {"Role", "inventory.role"}, {"Privilege", "inventory.privilegeClass"},
			{"Environment", "inventory.environment"}, {"Criticality", "inventory.criticality"}, {"Tags", "inventory.tags"},
			{"Linked", "linked"}, {"Retired", "retiredAt"},
		},
		empty: "No such resources.",
	}
	recordColumns = []column{
		{"Source", "source"}, {"Observed", "observedAt"}, {"Role", "inventory.role"}, {"Privilege", "inventory.privilegeClass"},
		{"Environment", "inventory.environment"}, {"Criticality", "inventory.criticality"}, {"Tags", "inventory.tags"}, {"OS", "os"}, {"Groups", "groups"},
	}
	rulesView = view{
		selection: "name inventory { live unknown } classificationRules { when { name os tag group } set { role privilegeClass environment criticality tags } }",
		columns:   []column{{"Account", "name"}, {"Resources", "inventory.live"}, {"Unknown", "inventory.unknown"}},
	}
)

type inventoryList struct {
	Search  string `arg:"" optional:"" help:"Part of a name or provider id."`
	Account string `env:"-" help:"Only in this account."`
	Unknown bool   `env:"-" help:"Only those whose role or privilege class is unknown."`
	Retired bool   `env:"-" help:"Retired ones instead of live ones."`
	Limit   uint32 `env:"-" default:"50" help:"How many to list; 0 is all."`
}

func (l inventoryList) Run(ctx context.Context, c *Client) error {
	return c.list(ctx, resourceView, "resources", int(l.Limit), arg{"filter", "ResourceFilter!", object{
		"search": l.Search, "account": l.Account, "unknown": l.Unknown, "retired": l.Retired,
	}})
}

type oneResource struct {
	Resource string `arg:"" help:"Its name, provider id or id, with ACCOUNT/ in front if several accounts have it."`
}

type inventoryShow struct{ oneResource }

func (s inventoryShow) Run(ctx context.Context, c *Client) error {
	var r record
	selection := resourceView.selection + " records { source observedAt hostname username os groups retired " + inventoryFacts + " }"
	if err := c.call(ctx, "query", "resource", selection, []arg{byID(s.Resource)}, &r); err != nil {
		return err
	}
	return c.printWithTable(r, append([]column{{"ID", "id"}, {"Fresh until", "freshUntil"}}, resourceView.columns...), "records", recordColumns)
}

// printWithTable prints a record's fields, and under them one of its lists.
func (c *Client) printWithTable(r record, fields []column, list string, columns []column) error {
	if c.JSON {
		return c.term.printJSON(r)
	}
	c.term.printFields(fields, r)
	if items, _ := r[list].([]any); len(items) > 0 {
		c.term.Printf("\n")
		c.term.printTable(columns, items)
	}
	return nil
}

type inventoryRetire struct{ oneResource }

func (r inventoryRetire) Run(ctx context.Context, c *Client) error {
	return c.change(ctx, resourceView, "setResourceRetired", byID(r.Resource), arg{"retired", "Boolean!", true})
}

type inventoryRestore struct{ oneResource }

func (r inventoryRestore) Run(ctx context.Context, c *Client) error {
	return c.change(ctx, resourceView, "setResourceRetired", byID(r.Resource), arg{"retired", "Boolean!", false})
}

type inventoryLink struct {
	Resources []string `arg:"" help:"Two or more, each as ACCOUNT/NAME."`
}

func (l inventoryLink) Run(ctx context.Context, c *Client) error {
	return c.change(ctx, resourceView, "linkResources", arg{"ids", "[ID!]!", l.Resources})
}

type inventoryUnlink struct{ oneResource }

func (u inventoryUnlink) Run(ctx context.Context, c *Client) error {
	return c.change(ctx, resourceView, "unlinkResource", byID(u.Resource))
}

type inventoryClassify struct {
	File    string `arg:"" optional:"" help:"A YAML list of rules, which replaces the account's. Without it, they are shown."`
	Account string `env:"-" required:"" help:"The account."`
}

func (k inventoryClassify) Run(ctx context.Context, c *Client) error {
	operation, field, args := "query", "account", []arg{byID(k.Account)}
	if k.File != "" {
		rules, err := readRules(k.File)
		if err != nil {
			return err
		}
		operation, field, args = "mutation", "classifyResources", []arg{{"account", "ID!", k.Account}, {"rules", "[ClassificationRuleInput!]!", rules}}
	}
	var r record
	if err := c.call(ctx, operation, field, rulesView.selection, args, &r); err != nil {
		return err
	}
	return c.printWithTable(r, rulesView.columns, "classificationRules", []column{
		{"If name", "when.name"}, {"If OS", "when.os"}, {"If tag", "when.tag"}, {"If group", "when.group"}, {"Role", "set.role"},
		{"Privilege", "set.privilegeClass"}, {"Environment", "set.environment"}, {"Criticality", "set.criticality"}, {"Tags", "set.tags"},
	})
}

func readRules(path string) ([]object, error) {
	text, err := wire.ReadFile(path, 256<<10)
	if err != nil {
		return nil, err
	}
	var rules []facts.Rule
	if err := yaml.UnmarshalWithOptions(bytes.TrimPrefix(text, []byte("\ufeff")), &rules, yaml.Strict()); err != nil {
		return nil, fmt.Errorf("%s: %s", path, yaml.FormatError(err, false, false))
	}
	if rules == nil {
		return nil, fmt.Errorf("%s has no rules; to remove them all, write []", path)
	}
	inputs := make([]object, len(rules))
	for i, r := range rules {
		inputs[i] = object{"when": r.When, "set": object{
			"role": r.Set.Role, "privilegeClass": r.Set.PrivilegeClass, "environment": r.Set.Environment, "criticality": r.Set.Criticality, "tags": r.Set.Tags,
		}}
	}
	return inputs, nil
}
