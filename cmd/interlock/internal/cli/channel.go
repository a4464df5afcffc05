package cli

import (
	"context"
	"errors"
)

type channelCommand struct {
	Client
	List       channelList       `cmd:"" help:"List channels."`
	Show       channelShow       `cmd:"" help:"Show one channel, without its secrets."`
	Create     channelCreate     `cmd:"" help:"Add a channel."`
	Update     channelUpdate     `cmd:"" help:"Change a channel. New settings need the secrets again."`
	Remove     channelRemove     `cmd:"" help:"Remove a channel and its deliveries."`
	Test       channelTest       `cmd:"" help:"Send a test message. Mail goes to you."`
	Deliveries channelDeliveries `cmd:"" help:"List what a channel was sent, newest first."`
	Retry      channelRetry      `cmd:"" help:"Try its failing deliveries again now."`
	Dismiss    channelDismiss    `cmd:"" help:"Give up its failing deliveries."`
}

var channelView = view{
	selection: "id name kind settings topics spaces approverGroups addresses mailApprovers failing createdAt",
	columns: []column{
		{"Name", "name"}, {"Kind", "kind"}, {"Failing", "failing"}, {"Spaces", "spaces"}, {"Groups", "approverGroups"},
		{"Addresses", "addresses"}, {"Topics", "topics"},
	},
	empty: "No channels yet, so nobody is told when a request waits. Add one with: interlock channel create",
}

var deliveryView = view{
	selection: "id at title to state attempts problem sentAt",
	columns:   []column{{"At", "at"}, {"State", "state"}, {"Tries", "attempts"}, {"Notice", "title"}, {"To", "to"}, {"Problem", "problem"}},
	empty:     "No deliveries.",
}

type channelList struct{}

func (channelList) Run(ctx context.Context, c *Client) error {
	return c.list(ctx, channelView, "channels", 0)
}

// OneChannel is the argument of a command on one channel.
type OneChannel struct {
	Channel string `arg:"" help:"Its name or id."`
}

func (o OneChannel) arg() arg { return arg{"channel", "ID!", o.Channel} }

type channelShow struct{ OneChannel }

func (a channelShow) Run(ctx context.Context, c *Client) error {
	return c.show(ctx, channelView, "channel", byID(a.Channel))
}

// ChannelFlags say how a channel is reached, and what it takes.
type ChannelFlags struct {
	Set           map[string]string `env:"-" mapsep:"none" placeholder:"KEY=VALUE" help:"A setting. Email has server=HOST:PORT, from, username and tls; pagerduty has url. Repeat for more."`
	SecretsFile   string            `env:"-" placeholder:"FILE" help:"JSON object of its secrets: url for slack and teams, url and signing_secret for webhook, routing_key for pagerduty, password for email; - is standard input. Otherwise it is read from INTERLOCK_CHANNEL_SECRETS."`
	Topic         []string          `env:"-" enum:"held,halfway,decided,attention,limit,unknown-target,stop,surge,policy,role,source,token" help:"What to tell it of: ${enum}. The default is all, or for pagerduty the urgent."`
	Space         []string          `env:"-" help:"Only these spaces."`
	Group         []string          `env:"-" help:"Only the held requests that need one of these approver groups."`
	Address       []string          `env:"-" help:"For email: addresses that get each notice."`
	MailApprovers *bool             `env:"-" negatable:"" help:"For email: also mail the people who may decide. The default is to."`
}

func (f ChannelFlags) input(term *Terminal, kept record) (object, error) {
	input := object{"topics": enums(f.Topic), "spaces": f.Space, "approverGroups": f.Group, "addresses": f.Address, "mailApprovers": f.MailApprovers}
	return term.withConnection(input, kept, f.Set, f.SecretsFile, "INTERLOCK_CHANNEL_SECRETS")
}

type channelCreate struct {
	Name string `arg:"" help:"Its name, which never changes."`
	Kind string `env:"-" required:"" help:"email, slack, teams, pagerduty or webhook."`
	ChannelFlags
}

func (a channelCreate) Run(ctx context.Context, c *Client) error {
	input, err := a.input(c.term, nil)
	if err != nil {
		return err
	}
	return c.change(ctx, channelView, "createChannel", arg{"name", "String!", a.Name}, arg{"kind", "String!", a.Kind}, arg{"input", "ChannelInput!", input})
}

type channelUpdate struct {
	OneChannel
	ChannelFlags
	AllSpaces   bool `env:"-" help:"Hear of every space."`
	AllGroups   bool `env:"-" help:"Hear of every held request."`
	NoAddresses bool `env:"-" help:"Mail only approvers."`
}

func (a channelUpdate) Run(ctx context.Context, c *Client) error {
	var now struct {
		Settings record `json:"settings"`
	}
	if err := c.call(ctx, "query", "channel", "settings", []arg{byID(a.Channel)}, &now); err != nil {
		return err
	}
	a.Space, a.Group, a.Address = orNone(a.Space, a.AllSpaces), orNone(a.Group, a.AllGroups), orNone(a.Address, a.NoAddresses)
	input, err := a.input(c.term, now.Settings)
	if err != nil {
		return err
	}
	return c.change(ctx, channelView, "updateChannel", byID(a.Channel), arg{"input", "ChannelInput!", input})
}

type channelRemove struct{ OneChannel }

func (a channelRemove) Run(ctx context.Context, c *Client) error {
	return c.change(ctx, channelView, "removeChannel", byID(a.Channel))
}

type channelTest struct{ OneChannel }

func (a channelTest) Run(ctx context.Context, c *Client) (err error) {
	var report struct {
		Problem string `json:"problem"`
	}
	if err := c.call(ctx, "mutation", "testChannel", "problem", []arg{byID(a.Channel)}, &report); err != nil {
		return err
	}
	if c.JSON {
		err = c.term.printJSON(report)
	} else if report.Problem == "" {
		c.term.Printf("The test message was taken.\n")
	}
	if report.Problem != "" {
		return errors.New("the test message was not delivered: " + report.Problem)
	}
	return err
}

type channelDeliveries struct {
	OneChannel
	Failing bool `env:"-" help:"Only those that failed, or are being tried again."`
	Limit   int  `env:"-" default:"50" help:"The most to list; 0 is all."`
}

func (a channelDeliveries) Run(ctx context.Context, c *Client) error {
	return c.list(ctx, deliveryView, "deliveries", a.Limit, a.arg(), arg{"onlyFailing", "Boolean!", a.Failing})
}

type channelRetry struct{ OneChannel }

func (a channelRetry) Run(ctx context.Context, c *Client) error {
	return c.change(ctx, channelView, "retryDeliveries", a.arg())
}

type channelDismiss struct{ OneChannel }

func (a channelDismiss) Run(ctx context.Context, c *Client) error {
	return c.change(ctx, channelView, "dismissDeliveries", a.arg())
}
