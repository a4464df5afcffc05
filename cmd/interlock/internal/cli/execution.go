package cli

import (
	"context"
	"errors"
	"time"
)

type executionCommand struct {
	Client
	List executionList `cmd:"" help:"List executions, newest first."`
	Show executionShow `cmd:"" help:"Show what was asked, what was known, and what happened."`
}

const executionSummary = "id ref state createdAt operation action path target reference agent { id name space } explanation attention"

var executionView = view{
	selection: executionSummary,
	columns: []column{
		{"Ref", "ref"}, {"When", "createdAt"}, {"State", "state"}, {"Action", "action"},
		{"Target", "target"}, {"Agent", "agent.name"}, {"Reference", "reference"},
	},
	empty: "No such executions.",
}

// FilterFlags pick executions.
type FilterFlags struct {
	Search string   `arg:"" optional:"" help:"A target's name, a reference, or EB-n."`
	State  []string `env:"-" help:"Only in this state, such as denied. Repeat for more."`
	Space  string   `env:"-" help:"Only in this space."`
	Agent  string   `env:"-" help:"Only this agent's."`
	Action string   `env:"-" help:"Only this action."`
	Since  *moment  `env:"-" placeholder:"TIME" help:"Only those asked for since a time, or since so long ago, such as 90m."`
	Until  *moment  `env:"-" placeholder:"TIME" help:"Only those asked for before a time, or before so long ago."`
}

func (f FilterFlags) filter() object {
	return object{
		"search": f.Search, "states": enums(f.State), "space": f.Space, "agent": f.Agent, "action": f.Action, "since": f.Since, "until": f.Until,
	}
}

// moment is a time, given as such or as how long ago it was.
type moment struct{ time.Time }

func (m *moment) UnmarshalText(text []byte) error {
	if ago, err := time.ParseDuration(string(text)); err == nil && ago >= 0 {
		m.Time = time.Now().Add(-ago)
		return nil
	}
	if m.Time.UnmarshalText(text) != nil {
		return errors.New("must be a time with its zone, such as 2027-01-02T03:04:05Z, or how long ago, such as 90m or 36h")
	}
	return nil
}

type executionList struct {
	FilterFlags
	Attention bool   `env:"-" help:"Only those that need a person."`
	Limit     uint16 `env:"-" default:"50" help:"How many to list; 0 is all."`
}

func (e executionList) Run(ctx context.Context, c *Client) error {
	filter := e.filter()
	filter["needsAttention"] = e.Attention
	return c.list(ctx, executionView, "executions", int(e.Limit), arg{"filter", "ExecutionFilter!", filter})
}

const executionDetail = executionSummary + ` planHash bundleHash arguments staleness charge
	decision { effect reason rules blocking surged }
	origin { kind remedyId original { id ref } by reason } resubmittedAs { id ref } reversedBy { id ref }
	facts {
		resource { id name providerId account { id name provider } precondition observedAt sources { name }
			inventory { role privilegeClass environment criticality tags } }
		incident { id status severity observedAt source { name } }
		signals { verdict confidence observedAt source { name } }
	}
	claims { incidentId severity environment role criticality justification }
	externalCase { source id url }
	approval { id state expiresAt url needs { count group rule limit } votes { name approve comment at } }
	dispatch { at outcome tier }
	timeline { seq at kind actor transitions note }`

var (
	executionColumns = []column{
		{"Ref", "ref"}, {"ID", "id"}, {"State", "state"}, {"Why", "explanation"}, {"Reason", "decision.reason"}, {"Rules", "decision.rules"},
		{"Action", "action"}, {"Arguments", "arguments"}, {"Target", "target"}, {"Path", "path"},
		{"Agent", "agent.name"}, {"Space", "agent.space"}, {"Reference", "reference"}, {"Plan", "planHash"},
		{"Approval", "approval.state"}, {"Deadline", "approval.expiresAt"}, {"Decide at", "approval.url"},
		{"Evidence", "dispatch.tier"}, {"Charge", "charge"}, {"Surged", "decision.surged"},
		{"Made by", "origin.by"}, {"From", "origin.original.ref"}, {"Because", "origin.reason"},
		{"Resubmitted as", "resubmittedAs.ref"}, {"Undone by", "reversedBy.ref"},
	}
	factColumns = []column{
		{"Account", "resource.account.name"}, {"Role", "resource.inventory.role"}, {"Privilege", "resource.inventory.privilegeClass"},
		{"Environment", "resource.inventory.environment"}, {"Criticality", "resource.inventory.criticality"},
		{"Tags", "resource.inventory.tags"}, {"Sources", "resource.sources.name"}, {"Observed", "resource.observedAt"},
		{"Incident", "incident.id"}, {"Severity", "incident.severity"}, {"Signals", "signals.verdict"},
	}
	claimColumns = []column{
		{"Incident", "incidentId"}, {"Severity", "severity"}, {"Environment", "environment"},
		{"Role", "role"}, {"Criticality", "criticality"}, {"Justification", "justification"},
	}
	timelineColumns = []column{{"When", "at"}, {"Event", "kind"}, {"By", "actor"}, {"Entered", "transitions"}, {"Note", "note"}}
)

type executionShow struct {
	Execution string `arg:"" help:"Its id, or EB-n."`
}

func (e executionShow) Run(ctx context.Context, c *Client) error {
	var r record
	if err := c.call(ctx, "query", "execution", executionDetail, []arg{byID(e.Execution)}, &r); err != nil {
		return err
	}
	if c.JSON {
		return c.term.printJSON(r)
	}
	c.term.printFields(executionColumns, r)
	c.term.Printf("\nTrusted facts\n")
	c.term.printFields(factColumns, r["facts"])
	if claims, ok := r["claims"].(record); ok {
		c.term.Printf("\nThe caller's claims, unverified\n")
		c.term.printFields(claimColumns, claims)
	}
	timeline, _ := r["timeline"].([]any)
	c.term.Printf("\n")
	c.term.printTable(timelineColumns, timeline)
	return nil
}
