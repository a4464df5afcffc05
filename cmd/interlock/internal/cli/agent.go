package cli

import "context"

type agentCommand struct {
	Client
	List     agentList     `cmd:"" help:"List agents."`
	Show     agentShow     `cmd:"" help:"Show one agent."`
	Create   agentCreate   `cmd:"" help:"Add an agent. Give it a token with: interlock token create --agent NAME."`
	Update   agentUpdate   `cmd:"" help:"Change an agent's space, groups or paths."`
	Disable  agentDisable  `cmd:"" help:"Refuse all of an agent's tokens."`
	Enable   agentEnable   `cmd:"" help:"Accept a disabled agent's tokens again."`
	Observe  agentObserve  `cmd:"" help:"Decide an agent's requests, and carry out none of them."`
	Observed agentObserved `cmd:"" help:"Sum up what an observing agent's requests would have met."`
	Enforce  agentEnforce  `cmd:"" help:"End observe mode: carry out what is allowed."`
}

var agentView = view{
	selection: "id name space { id name } groups paths createdAt disabledAt observingSince",
	columns: []column{
		{"Name", "name"}, {"Space", "space.name"}, {"Groups", "groups"}, {"Paths", "paths"},
		{"Observing", "observingSince"}, {"Disabled", "disabledAt"}, {"ID", "id"},
	},
	empty: "No agents yet. Add one with: interlock agent create NAME",
}

type agentList struct{}

func (agentList) Run(ctx context.Context, c *Client) error {
	return c.list(ctx, agentView, "agents", 0)
}

type agentShow struct {
	Agent string `arg:"" help:"Its name or id."`
}

func (a agentShow) Run(ctx context.Context, c *Client) error {
	return c.show(ctx, agentView, "agent", byID(a.Agent))
}

// AgentFlags are what can be set of an agent.
type AgentFlags struct {
	Space *string  `env:"-" help:"The space whose bundle governs it. A new agent's is default."`
	Group []string `env:"-" xor:"groups" help:"A group that it is in. Repeat for more."`
	Path  []string `env:"-" enum:"execute,gate" help:"A path that it may use: execute or gate. A new agent's is execute."`
}

type agentCreate struct {
	Name string `arg:"" help:"Its name, which rules use and which never changes."`
	AgentFlags
	Observe bool `env:"-" help:"Start it in observe mode."`
}

func (a agentCreate) Run(ctx context.Context, c *Client) error {
	input := object{"name": a.Name, "space": a.Space, "groups": a.Group, "paths": enums(a.Path), "observing": a.Observe}
	return c.change(ctx, agentView, "createAgent", arg{"input", "NewAgentInput!", input})
}

type agentUpdate struct {
	Agent string `arg:"" help:"Its name or id."`
	AgentFlags
	NoGroups bool `env:"-" xor:"groups" help:"Take it out of every group."`
}

func (a agentUpdate) Run(ctx context.Context, c *Client) error {
	return c.updateAgent(ctx, a.Agent, object{"space": a.Space, "groups": orNone(a.Group, a.NoGroups), "paths": enums(a.Path)})
}

type agentDisable agentShow

func (a agentDisable) Run(ctx context.Context, c *Client) error {
	return c.updateAgent(ctx, a.Agent, object{"disabled": true})
}

type agentEnable agentShow

func (a agentEnable) Run(ctx context.Context, c *Client) error {
	return c.updateAgent(ctx, a.Agent, object{"disabled": false})
}

type agentObserve agentShow

func (a agentObserve) Run(ctx context.Context, c *Client) error {
	return c.updateAgent(ctx, a.Agent, object{"observing": true})
}

type agentEnforce agentShow

func (a agentEnforce) Run(ctx context.Context, c *Client) error {
	return c.updateAgent(ctx, a.Agent, object{"observing": false})
}

type agentObserved agentShow

func (a agentObserved) Run(ctx context.Context, c *Client) error {
	var r record
	err := c.call(ctx, "query", "observation", "since wouldExecute wouldHold wouldDeny causes { would rule count }", []arg{{"agent", "ID!", a.Agent}}, &r)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return c.term.printJSON(r)
	}
	c.term.printFields([]column{{"Since", "since"}, {"Would execute", "wouldExecute"}, {"Would hold", "wouldHold"}, {"Would deny", "wouldDeny"}}, r)
	if causes, _ := r["causes"].([]any); len(causes) > 0 {
		c.term.Printf("\n")
		c.term.printTable([]column{{"Requests", "count"}, {"Effect", "would"}, {"Rule or limit", "rule"}}, causes)
	}
	return nil
}

func (c *Client) updateAgent(ctx context.Context, ref string, input object) error {
	return c.change(ctx, agentView, "updateAgent", byID(ref), arg{"input", "AgentInput!", input})
}
