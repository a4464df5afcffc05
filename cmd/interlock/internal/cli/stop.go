package cli

import "context"

var stopView = view{
	selection: "scope subject reason createdBy createdAt",
	columns:   []column{{"Stopped", "scope"}, {"Name", "subject"}, {"By", "createdBy"}, {"Since", "createdAt"}, {"Reason", "reason"}},
	empty:     "Nothing is stopped.",
}

// ScopeFlags pick what a stop covers. With none, it is the whole tenant.
type ScopeFlags struct {
	Space  *string `env:"-" xor:"scope" help:"Only this space."`
	Agent  *string `env:"-" xor:"scope" help:"Only this agent."`
	Action *string `env:"-" xor:"scope" help:"Only this action, such as endpoint.isolate."`
}

func (f ScopeFlags) args() []arg {
	scope, subject := "TENANT", ""
	switch {
	case f.Space != nil:
		scope, subject = "SPACE", *f.Space
	case f.Agent != nil:
		scope, subject = "AGENT", *f.Agent
	case f.Action != nil:
		scope, subject = "ACTION", *f.Action
	}
	return []arg{{"scope", "StopScope!", scope}, {"subject", "String!", subject}}
}

type stopCommand struct {
	Client
	ScopeFlags
	Reason string `env:"-" help:"Why, for the log and for whoever finds it stopped."`
	List   bool   `env:"-" xor:"scope" help:"Stop nothing; list the stops in force."`
}

func (s *stopCommand) Run(ctx context.Context) error {
	if s.List {
		return s.list(ctx, stopView, "stops", 0)
	}
	return s.change(ctx, stopView, "stop", append(s.args(), arg{"reason", "String!", s.Reason})...)
}

type resumeCommand struct {
	Client
	ScopeFlags
}

func (r *resumeCommand) Run(ctx context.Context) error {
	lifted := view{selection: stopView.selection, columns: []column{{"Resumed", "scope"}, {"Name", "subject"}}}
	if err := r.change(ctx, lifted, "resume", r.args()...); err != nil {
		return err
	}
	others, _, err := r.fetchAll(ctx, "stops", "scope", 1, nil)
	if len(others) > 0 {
		r.term.notef("Other stops are still in force. See them with: interlock stop --list")
	}
	return err
}
