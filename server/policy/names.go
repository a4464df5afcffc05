package policy

import (
	"maps"
	"slices"
	"strings"
)

// UndoAgent is the name of the built-in agent that undoes executions at a person's request.
const UndoAgent = "undo"

// Names is what exists in a tenant for a bundle to refer to.
type Names struct {
	Agents         []string
	Groups         []string // those that some agent is in
	Spaces         []string
	Accounts       map[string]ResourceType // to the type of resource that each holds
	Sendable       map[string][]string     // by account, where its connector has only some actions
	SignalSources  []string
	ApproverGroups []string // those that some approver is in
	// Endpoints and Identities need hold only what Bundle.Resources asks for,
	// each under the name that a rule sees.
	Endpoints, Identities []string
}

// noun is a kind of thing that only the server can look up, as a message names it.
type noun string

const (
	nounAgent     noun = "agent named"
	nounGroup     noun = "agent in the group"
	nounSpace     noun = "space named"
	nounAccount   noun = "account named"
	nounSource    noun = "live signal source named"
	nounApprovers noun = "approver in the group"
	nounEndpoint  noun = "endpoint whose full, lower-case name is"
	nounIdentity  noun = "identity whose full, lower-case name is"
)

// mention is one use of such a thing's name.
type mention struct {
	place
	noun   noun
	name   string
	action *Action // for an operation's account: what it must be able to do
	sent   bool    // and whether its connector must
}

func (c *compiler) mention(at place, noun noun, name string) {
	c.mentions = append(c.mentions, mention{place: at, noun: noun, name: name})
	if c.named == nil {
		c.named = map[string]bool{}
	}
	c.named[name] = true
}

// Resources returns, sorted, the names of the resources of one type that rules mention.
func (b *Bundle) Resources(t ResourceType) []string {
	var names []string
	for _, m := range b.mentions {
		if m.noun == entityNouns[t.entityType()] {
			names = append(names, m.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// CheckNames refuses, with Problems, a bundle that names something which does
// not exist. An empty group counts as missing: nothing tells it from a typo.
func (b *Bundle) CheckNames(n Names) error {
	existing := map[noun][]string{
		nounAgent: slices.Concat(n.Agents, []string{UndoAgent}), nounGroup: n.Groups, nounSpace: n.Spaces, nounAccount: slices.Sorted(maps.Keys(n.Accounts)),
		nounSource: n.SignalSources, nounApprovers: n.ApproverGroups, nounEndpoint: n.Endpoints, nounIdentity: n.Identities,
	}
	var r report
	for _, m := range b.mentions {
		switch {
		case !slices.Contains(existing[m.noun], m.name):
			r.add(m.place, "there is no %s %q%s", m.noun, m.name, suggest(m.name, existing[m.noun]))
		case m.action != nil && n.Accounts[m.name] != m.action.Target:
			r.add(m.place, "account %q holds %s resources, but %s acts on an %s", m.name, n.Accounts[m.name], m.action.Name, m.action.Target)
		case m.sent && len(n.Sendable[m.name]) > 0 && !slices.Contains(n.Sendable[m.name], m.action.Name):
			r.add(m.place, "the connector of account %q cannot send %s, only %s", m.name, m.action.Name, strings.Join(n.Sendable[m.name], ", "))
		}
	}
	return r.err()
}
