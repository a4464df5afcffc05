package policy

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
)

// ruleCheck looks in one rule for what Cedar's validator accepts but can never
// be true. Such a typo would silently turn a forbid off.
type ruleCheck struct {
	*compiler
	rule *parsedRule
	// misnamed says that the validator would only repeat, less helpfully, what has been reported.
	misnamed bool
}

func (c *compiler) checkRule(r *parsedRule) {
	if c.validator == nil {
		return
	}
	check := &ruleCheck{compiler: c, rule: r}
	r.actions = c.actionsIn(r.tree.Action)
	for _, scope := range []ast.IsScopeNode{r.tree.Principal, r.tree.Action, r.tree.Resource} {
		for _, uid := range scopeEntities(scope) {
			check.entity(uid)
		}
	}
	if len(r.actions) > 0 {
		r.inspect(check.expression)
	}
	if !check.misnamed {
		check.types()
	}
}

func (r *parsedRule) inspect(visit func(ast.IsNode)) {
	for _, condition := range r.tree.Conditions {
		ast.Inspect(ast.NewNode(condition.Body), func(n ast.IsNode) bool {
			visit(n)
			return true
		})
	}
}

func scopeEntities(scope ast.IsScopeNode) []cedar.EntityUID {
	switch s := scope.(type) {
	case ast.ScopeTypeEq:
		return []cedar.EntityUID{s.Entity}
	case ast.ScopeTypeIn:
		return []cedar.EntityUID{s.Entity}
	case ast.ScopeTypeIsIn:
		return []cedar.EntityUID{s.Entity}
	case ast.ScopeTypeInSet:
		return s.Entities
	}
	return nil
}

func (c *compiler) actionsIn(scope ast.IsScopeNode) []*Action {
	_, all := scope.(ast.ScopeTypeAll)
	var actions []*Action
	for _, name := range c.actionNames {
		if all || slices.Contains(scopeEntities(scope), entity(typeAction, name)) {
			actions = append(actions, c.Actions[name])
		}
	}
	return actions
}

// fail reports a problem on the line of the rule that has word.
func (k *ruleCheck) fail(word, format string, args ...any) {
	k.add(k.rule.inBody(word), format, args...)
}

var entityNouns = map[cedar.EntityType]noun{
	typeAgent: nounAgent, typeGroup: nounGroup, typeSpace: nounSpace, typeEndpoint: nounEndpoint, typeIdentity: nounIdentity,
}

func (k *ruleCheck) entity(uid cedar.EntityUID) {
	name := string(uid.ID)
	if !k.entityType(uid.Type) {
		return
	}
	if uid.Type != typeAction {
		k.mention(k.rule.inBody(strconv.Quote(name)), entityNouns[uid.Type], name)
	} else if k.Actions[name] == nil {
		k.misnamed = true
		hint := suggest(name, k.actionNames)
		if op := k.Operations[name]; op != nil && op.Action != nil {
			hint = "; that is an operation, so test context.operation, with the action " + strconv.Quote(op.Action.Name)
		}
		k.fail(strconv.Quote(name), "there is no action %q%s", name, hint)
	}
}

func (k *ruleCheck) entityType(t cedar.EntityType) bool {
	known := []string{string(typeAction), string(typeAgent), string(typeEndpoint), string(typeGroup), string(typeIdentity), string(typeSpace)}
	if slices.Contains(known, string(t)) {
		return true
	}
	k.misnamed = true
	k.fail(string(t), "there is no entity type %s%s", t, suggest(string(t), known))
	return false
}

func (k *ruleCheck) expression(n ast.IsNode) {
	switch n := n.(type) {
	case ast.NodeValue:
		if uid, ok := n.Value.(cedar.EntityUID); ok {
			k.entity(uid)
		}
	case ast.NodeTypeIs:
		k.kind(n)
	case ast.NodeTypeIsIn:
		k.kind(n.NodeTypeIs)
		k.membership(n.Left, n.Entity)
	case ast.NodeTypeIn:
		k.membership(n.Left, n.Right)
	case ast.NodeTypeAccess:
		k.attribute(n.StrOpNode)
	case ast.NodeTypeHas:
		k.attribute(n.StrOpNode)
	case ast.NodeTypeHasTag:
		k.misnamed = true
		k.fail("hasTag", `hasTag is never true here; write resource.tags.contains("name")`)
	case ast.NodeTypeLike:
		k.pattern(n)
	case ast.NodeTypeLessThan:
		k.order(n.Left, n.Right, false)
	case ast.NodeTypeLessThanOrEqual:
		k.order(n.Left, n.Right, true)
	case ast.NodeTypeGreaterThan:
		k.order(n.Right, n.Left, false)
	case ast.NodeTypeGreaterThanOrEqual:
		k.order(n.Right, n.Left, true)
	case ast.NodeTypeEquals:
		k.comparison(n.BinaryNode)
	case ast.NodeTypeNotEquals:
		k.comparison(n.BinaryNode)
	case ast.NodeTypeContains:
		k.comparison(n.BinaryNode)
	case ast.NodeTypeContainsAny:
		k.comparison(n.BinaryNode)
	case ast.NodeTypeContainsAll:
		k.comparison(n.BinaryNode)
	}
}

// pathOf spells an expression such as context.incident.status, and is empty for any other kind.
func pathOf(n ast.IsNode) string {
	switch n := n.(type) {
	case ast.NodeTypeVariable:
		return string(n.Name)
	case ast.NodeTypeAccess:
		if owner := pathOf(n.Arg); owner != "" {
			return owner + "." + string(n.Value)
		}
	}
	return ""
}

func (k *ruleCheck) attribute(n ast.StrOpNode) {
	owner, name := pathOf(n.Arg), string(n.Value)
	known, fixed := attributes[owner]
	if owner == "context.arguments" {
		fixed = true
		for _, action := range k.rule.actions {
			known = append(known, action.parameterNames()...)
		}
	}
	if owner == "resource" {
		known = slices.DeleteFunc(slices.Clone(known), func(fact string) bool {
			return fact == "role" && !k.rule.actsOn(Endpoint) || fact == "privilege_class" && !k.rule.actsOn(Identity)
		})
	}
	if fixed && !slices.Contains(known, name) {
		k.misnamed = true
		k.fail(name, "%s has no attribute %q in this rule%s", owner, name, suggest(name, known))
	}
}

func (r *parsedRule) actsOn(target ResourceType) bool {
	return slices.ContainsFunc(r.actions, func(a *Action) bool { return a.Target == target })
}

var (
	quotedAttribute = regexp.MustCompile("attribute `(?:[^`]*\\.)?([^`.]+)`")
	perAction       = regexp.MustCompile(` in context for Action::"[^"]*"`)
)

// types runs Cedar's strict validator, and adds the usual cure to its commonest complaints.
func (k *ruleCheck) types() {
	err := k.validator.Policy("", k.rule.tree)
	if err == nil {
		return
	}
	for message := range strings.SplitSeq(perAction.ReplaceAllString(err.Error(), ""), "\n") {
		at, found := k.rule.start(), quotedAttribute.FindStringSubmatch(message)
		if found != nil {
			at = k.rule.inBody(found[1])
		}
		switch {
		case strings.Contains(message, "optional attribute"):
			message += "; test `context has incident` first"
		case found != nil:
			message += "; not every action in this rule's scope has it, so narrow the scope or test with `has` first"
		case strings.Contains(message, "applicable action"):
			message += "; the principal is an Agent, which is `in` a Group or Space, and the resource must be of the action's type"
		}
		k.add(at, "%s", message)
	}
}
