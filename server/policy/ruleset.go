package policy

import (
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go"
	cedarast "github.com/cedar-policy/cedar-go/ast"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	lru "github.com/hashicorp/golang-lru/v2"
)

// actionRules is the rules whose scope has one action.
type actionRules struct {
	timeless, timed ruleSet                       // the second can read context.time
	verdicts        *lru.Cache[likeness, Verdict] // of the timeless rules
}

// ruleSet is some rules, sorted by id.
type ruleSet struct {
	rules        []*compiledRule
	readsContext bool
}

type compiledRule struct {
	id cedar.PolicyID
	// policy is the rule as a permit, whatever its effect. Cedar hides the
	// permits that matched once a forbid has; this way one pass finds both.
	policy *cedar.Policy
	// guards are the rule's first tests, in Go. Cedar stops at the first test that
	// fails, so a rule with a false guard can neither match nor raise an error.
	guards []guard
}

type guard func(*Query) bool

func (r *compiledRule) mayMatch(q *Query) bool {
	for _, holds := range r.guards {
		if !holds(q) {
			return false
		}
	}
	return true
}

func groupByAction(rules []*parsedRule) map[string]*actionRules {
	slices.SortFunc(rules, func(a, b *parsedRule) int { return strings.Compare(a.ID, b.ID) })
	sets := map[string]*actionRules{}
	for _, r := range rules {
		permit := *r.tree
		permit.Effect, permit.Action = ast.EffectPermit, ast.ScopeTypeAll{}
		compiled := &compiledRule{cedar.PolicyID(r.ID), cedar.NewPolicyFromAST((*cedarast.Policy)(&permit)), guardsOf(r.tree)}
		readsContext, readsTime := r.readsOfContext()
		for _, action := range r.actions {
			if sets[action.Name] == nil {
				verdicts, _ := lru.New[likeness, Verdict](memoSize) // Only a size below one fails.
				sets[action.Name] = &actionRules{verdicts: verdicts}
			}
			set := &sets[action.Name].timeless
			if readsTime {
				set = &sets[action.Name].timed
			}
			set.rules, set.readsContext = append(set.rules, compiled), set.readsContext || readsContext
		}
	}
	return sets
}

func guardsOf(tree *ast.Policy) []guard {
	var guards []guard
	for _, uid := range slices.Concat(scopeEntities(tree.Principal), scopeEntities(tree.Resource)) {
		guards = append(guards, scopeGuard(uid))
	}
	for _, condition := range tree.Conditions {
		if condition.Condition != ast.ConditionWhen {
			break
		}
		for _, test := range conjuncts(condition.Body) {
			g := testGuard(test)
			if g == nil {
				return guards
			}
			guards = append(guards, g)
		}
	}
	return guards
}

func scopeGuard(uid cedar.EntityUID) guard {
	name := string(uid.ID)
	switch uid.Type {
	case typeAgent:
		return func(q *Query) bool { return q.Agent == name }
	case typeGroup:
		return func(q *Query) bool { return slices.Contains(q.Groups, name) }
	case typeSpace:
		return func(q *Query) bool { return q.Space == name }
	default:
		return func(q *Query) bool { return q.Resource == name }
	}
}

func conjuncts(n ast.IsNode) []ast.IsNode {
	if and, ok := n.(ast.NodeTypeAnd); ok {
		return append(conjuncts(and.Left), conjuncts(and.Right)...)
	}
	return []ast.IsNode{n}
}

// plainFacts are the strings that a validated rule can read without error.
var plainFacts = map[string]func(*Query) string{
	"resource.role":            func(q *Query) string { return orUnknown(q.Facts.Role) },
	"resource.privilege_class": func(q *Query) string { return orUnknown(q.Facts.PrivilegeClass) },
	"resource.environment":     func(q *Query) string { return orUnknown(q.Facts.Environment) },
	"resource.account":         func(q *Query) string { return q.Account },
	"context.operation":        func(q *Query) string { return q.Operation.Name },
}

// testGuard translates the commonest tests, and returns nil for the rest.
func testGuard(test ast.IsNode) guard {
	switch test := test.(type) {
	case ast.NodeTypeEquals:
		read := plainFacts[pathOf(test.Left)]
		if want, ok := stringLiteral(test.Right); ok && read != nil {
			return func(q *Query) bool { return read(q) == want }
		}
	case ast.NodeTypeContains:
		if tag, ok := stringLiteral(test.Right); ok && pathOf(test.Left) == "resource.tags" {
			return func(q *Query) bool { return slices.Contains(q.Facts.Tags, tag) }
		}
	}
	return nil
}

func stringLiteral(n ast.IsNode) (string, bool) {
	literal, _ := n.(ast.NodeValue)
	text, ok := literal.Value.(cedar.String)
	return string(text), ok
}
