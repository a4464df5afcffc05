package policy

import (
	"fmt"
	"strings"

	"github.com/cedar-policy/cedar-go/x/exp/ast"
)

// memoSize is how many verdicts one action's rules remember.
const memoSize = 1024

// likeness is all of a Query that rules which never read the time can tell apart. A fleet
// has few kinds of host, so most requests are like an earlier one, however many rules there are.
type likeness struct {
	agent, groups, space          string
	operation                     *Operation
	arguments, resource, account  string
	role, privilege, environment  string
	criticality                   int
	tags                          string
	incident                      Incident
	hasIncident                   bool
	compromise, compromiseHighest Compromise
}

func (b *Bundle) likeness(q *Query) likeness {
	l := likeness{
		agent: q.Agent, groups: list(q.Groups), space: q.Space, operation: q.Operation, account: q.Account,
		role: q.Facts.Role, privilege: q.Facts.PrivilegeClass, environment: q.Facts.Environment, criticality: MaxCriticality, tags: list(q.Facts.Tags),
		compromise: q.Compromise, compromiseHighest: q.CompromiseHighest,
	}
	// A rule can only compare a resource with one that it names.
	if b.named[q.Resource] {
		l.resource = q.Resource
	}
	if len(q.Arguments) > 0 {
		l.arguments = fmt.Sprintf("%#v", q.Arguments)
	}
	if q.Facts.Criticality != nil {
		l.criticality = *q.Facts.Criticality
	}
	if q.Incident != nil {
		l.incident, l.hasIncident = *q.Incident, true
	}
	return l
}

// list relies on no name being empty, or holding a NUL.
func list(names []string) string { return strings.Join(names, "\x00") }

// readsOfContext reports whether a rule looks at the context, and whether it could see the time there.
func (r *parsedRule) readsOfContext() (context, time bool) {
	variable, uses, timeless := ast.NodeTypeVariable{Name: "context"}, 0, 0
	r.inspect(func(n ast.IsNode) {
		var of ast.StrOpNode
		switch n := n.(type) {
		case ast.NodeTypeAccess:
			of = n.StrOpNode
		case ast.NodeTypeHas:
			of = n.StrOpNode
		}
		if n == variable {
			uses++
		} else if of.Arg == variable && of.Value != "time" {
			timeless++
		}
	})
	return uses > 0, uses > timeless
}
