package cli

import "context"

type sourceCommand struct {
	Client
	List     sourceList     `cmd:"" help:"List sources, and when each last wrote."`
	Show     sourceShow     `cmd:"" help:"Show one source."`
	Register sourceRegister `cmd:"" help:"Add a source, and print its token once."`
	Update   sourceUpdate   `cmd:"" help:"Change a source's scope, rank or freshness."`
	Rotate   sourceRotate   `cmd:"" help:"Print a new token for a source, whose others then work only for a while."`
	Revoke   sourceRevoke   `cmd:"" help:"End a source for good. Decisions that need its facts are refused."`
	Forget   sourceForget   `cmd:"" help:"Drop the inventory that a source has sent. Resources with no other source are retired."`
	Signals  sourceSignals  `cmd:"" help:"List signals, the last received first."`
}

var sourceView = view{
	selection: "id name kind accounts agents attestsLiveness rank freshSeconds lastWroteAt stale tokenExpiresAt createdAt revokedAt",
	columns: []column{
		{"Name", "name"}, {"Kind", "kind"}, {"Only accounts", "accounts"}, {"Only agents", "agents"}, {"Liveness", "attestsLiveness"}, {"Rank", "rank"},
		{"Fresh (s)", "freshSeconds"}, {"Last wrote", "lastWroteAt"}, {"Stale", "stale"}, {"Token expires", "tokenExpiresAt"}, {"Revoked", "revokedAt"},
	},
	empty: "No sources yet. Add one with: interlock source register NAME --kind KIND",
}

var signalView = view{
	selection: "sourceId sourceName eventId resourceId resourceName account verdict confidence producer producerVersion observedAt receivedAt expiresAt",
	columns: []column{
		{"Resource", "resourceName"}, {"Verdict", "verdict"}, {"Confidence", "confidence"}, {"Source", "sourceName"},
		{"Observed", "observedAt"}, {"Received", "receivedAt"},
	},
	empty: "No such signals.",
}

type sourceList struct{}

func (sourceList) Run(ctx context.Context, c *Client) error {
	return c.list(ctx, sourceView, "sources", 0)
}

type sourceShow struct {
	Source string `arg:"" help:"Its name or id."`
}

func (s sourceShow) Run(ctx context.Context, c *Client) error {
	return c.show(ctx, sourceView, "source", byID(s.Source))
}

// SourceFlags are what can be set of a source.
type SourceFlags struct {
	Account         []string `env:"-" xor:"accounts" help:"An account that it may describe. Repeat for more. A new source may describe all."`
	Agent           []string `env:"-" xor:"agents" help:"An agent for whom its signals count. Repeat for more. A new source's count for all."`
	AttestsLiveness *bool    `env:"-" negatable:"" help:"Its signals show that the sensor is alive, so they may mean clean."`
	Rank            *int     `env:"-" placeholder:"N" help:"From 1 to 99: where inventory sources disagree, the higher wins. A new source's is 50."`
	Freshness       *span    `env:"-" placeholder:"TIME" help:"How long its inventory or incidents stay fresh, up to 30d. A new source's is 24h."`
}

func (f SourceFlags) input() arg {
	return arg{"input", "SourceInput!", object{
		"accounts": f.Account, "agents": f.Agent, "attestsLiveness": f.AttestsLiveness, "rank": f.Rank, "freshSeconds": f.Freshness,
	}}
}

type sourceRegister struct {
	Name string `arg:"" help:"Its name, which contracts use and which never changes."`
	Kind string `env:"-" required:"" enum:"inventory,incident,signal" help:"What it may write: inventory, incident or signal."`
	SourceFlags
	Lifetime span `env:"-" default:"90d" help:"How long its token works, up to 730d."`
}

func (s sourceRegister) Run(ctx context.Context, c *Client) error {
	return c.issue(ctx, "registerSource", arg{"name", "String!", s.Name}, arg{"kind", "SourceKind!", enum(s.Kind)}, s.input(), arg{"lifetimeSeconds", "Int!", s.Lifetime})
}

type sourceUpdate struct {
	Source string `arg:"" help:"Its name or id."`
	SourceFlags
	AllAccounts bool `env:"-" xor:"accounts" help:"Let it describe every account."`
	AllAgents   bool `env:"-" xor:"agents" help:"Let its signals count for every agent."`
}

func (s sourceUpdate) Run(ctx context.Context, c *Client) error {
	s.Account, s.Agent = orNone(s.Account, s.AllAccounts), orNone(s.Agent, s.AllAgents)
	return c.change(ctx, sourceView, "updateSource", byID(s.Source), s.input())
}

type sourceRotate struct {
	Source   string `arg:"" help:"Its name or id."`
	Overlap  span   `env:"-" default:"1h" help:"How long its other tokens still work, up to 30d."`
	Lifetime span   `env:"-" default:"90d" help:"How long the new token works, up to 730d."`
}

func (s sourceRotate) Run(ctx context.Context, c *Client) error {
	return c.issue(ctx, "rotateSource", byID(s.Source), arg{"overlapSeconds", "Int!", s.Overlap}, arg{"lifetimeSeconds", "Int!", s.Lifetime})
}

type sourceRevoke sourceShow

func (s sourceRevoke) Run(ctx context.Context, c *Client) error {
	return c.change(ctx, sourceView, "revokeSource", byID(s.Source))
}

type sourceForget sourceShow

func (s sourceForget) Run(ctx context.Context, c *Client) error {
	return c.change(ctx, view{selection: "resources", columns: []column{{"Resources forgotten", "resources"}}}, "forgetSource", byID(s.Source))
}

type sourceSignals struct {
	Source string `arg:"" optional:"" help:"Only this source's."`
	Host   string `env:"-" help:"Only those about this hostname, username or provider id."`
	Limit  int    `env:"-" default:"50" help:"The most to list, or 0 for all."`
}

func (s sourceSignals) Run(ctx context.Context, c *Client) error {
	return c.list(ctx, signalView, "signals", s.Limit, arg{"filter", "SignalFilter!", object{"source": s.Source, "host": s.Host}})
}
