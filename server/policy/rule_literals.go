package policy

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
)

// operands returns the values that one side of a comparison can contribute:
// the elements of a set and the branches of an if, however deep.
func operands(n ast.IsNode) []ast.IsNode {
	switch n := n.(type) {
	case ast.NodeTypeSet:
		var all []ast.IsNode
		for _, element := range n.Elements {
			all = append(all, operands(element)...)
		}
		return all
	case ast.NodeTypeIfThenElse:
		return append(operands(n.Then), operands(n.Else)...)
	}
	return []ast.IsNode{n}
}

func (k *ruleCheck) comparison(n ast.BinaryNode) {
	left, right := operands(n.Left), operands(n.Right)
	k.literals(pathsOf(left), right)
	k.literals(pathsOf(right), left)
}

// pathsOf spells each node that is not a literal. One that is no path sorts first, as "".
func pathsOf(nodes []ast.IsNode) []string {
	var paths []string
	for _, n := range nodes {
		if _, literal := n.(ast.NodeValue); !literal {
			paths = append(paths, pathOf(n))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// literals reports each literal among the nodes that none of the paths can equal.
func (k *ruleCheck) literals(paths []string, nodes []ast.IsNode) {
	if len(paths) == 0 || paths[0] == "" {
		return
	}
	for _, n := range nodes {
		switch n := n.(type) {
		case ast.NodeValue:
			k.literal(paths, n.Value)
		case ast.NodeTypeRecord:
			for _, element := range n.Elements {
				inner := make([]string, len(paths))
				for i, path := range paths {
					inner[i] = path + "." + string(element.Key)
				}
				k.literals(inner, operands(element.Value))
			}
		}
	}
}

func (k *ruleCheck) literal(paths []string, value cedar.Value) {
	written := string(value.MarshalCedar())
	if name, ok := value.(cedar.String); ok && slices.Equal(paths, []string{"resource.account"}) {
		k.mention(k.rule.inBody(written), nounAccount, string(name))
	}
	hint := ""
	for _, path := range paths {
		var possible bool
		if possible, hint = k.canEqual(path, value); possible {
			return
		}
	}
	k.fail(written, "%s is never %s%s", strings.Join(paths, " or "), written, hint)
}

// canEqual reports whether path can have this value and, if not, what to write instead.
func (k *ruleCheck) canEqual(path string, value cedar.Value) (bool, string) {
	switch value := value.(type) {
	case cedar.String:
		text := string(value)
		if lower := strings.ToLower(text); (path == "resource.environment" || path == "resource.tags") && text != lower {
			return false, "; environments and tags are lower case, so write " + strconv.Quote(lower)
		}
		if values, fixed := k.valuesOf(path); fixed && !slices.Contains(values, text) {
			return false, suggest(text, values)
		}
	case cedar.Long:
		if path == "resource.criticality" && (value < 0 || value > MaxCriticality) {
			return false, fmt.Sprintf("; it is 0 to %d", MaxCriticality)
		}
	case cedar.EntityUID:
		if path == "principal" && value.Type != typeAgent {
			return false, "; it is an Agent, which is `in` a Group or Space"
		}
		if path == "resource" && !k.rule.canActOn(value) {
			return false, "; no action in this rule's scope acts on that type"
		}
	}
	return true, ""
}

func (r *parsedRule) canActOn(uid cedar.EntityUID) bool {
	return uid.Type == typeEndpoint && r.actsOn(Endpoint) || uid.Type == typeIdentity && r.actsOn(Identity)
}

// valuesOf lists the strings that path can be in this rule, if they can be listed.
func (k *ruleCheck) valuesOf(path string) (values []string, fixed bool) {
	switch path {
	case "resource.role":
		return withUnknown(Roles), true
	case "resource.privilege_class":
		return withUnknown(PrivilegeClasses), true
	case "context.incident.status":
		return withUnknown(IncidentStatuses), true
	case "context.incident.severity":
		return withUnknown(IncidentSeverities), true
	case "context.compromise", "context.compromise_highest":
		return withUnknown(compromiseNames()), true
	case "context.path":
		return []string{string(PathExecute), string(PathGate)}, true
	case "context.operation":
		return slices.DeleteFunc(slices.Sorted(maps.Keys(k.Operations)), func(name string) bool {
			action := k.Operations[name].Action
			return action != nil && !slices.Contains(k.rule.actions, action)
		}), true
	}
	if name, ok := strings.CutPrefix(path, "context.arguments."); ok {
		return k.rule.argumentValues(name)
	}
	return nil, false
}

func (r *parsedRule) argumentValues(name string) (values []string, fixed bool) {
	for _, action := range r.actions {
		for _, p := range action.Parameters {
			if p.Name != name {
				continue
			}
			if p.Values == nil {
				return nil, false
			}
			values = append(values, p.Values...)
		}
	}
	return values, values != nil
}

// order reports a test of low < high, or of low <= high, that no criticality passes.
func (k *ruleCheck) order(low, high ast.IsNode, orEqual bool) {
	bound := func(n ast.IsNode, extreme cedar.Long) (cedar.Long, bool) {
		if pathOf(n) == "resource.criticality" {
			return extreme, true
		}
		literal, _ := n.(ast.NodeValue)
		value, ok := literal.Value.(cedar.Long)
		return value, ok
	}
	least, lowKnown := bound(low, 0)
	most, highKnown := bound(high, MaxCriticality)
	if lowKnown && highKnown && pathOf(low) != pathOf(high) && (least > most || least == most && !orEqual) {
		k.fail("criticality", "this test of resource.criticality is never true; it is 0 to %d", MaxCriticality)
	}
}

// kind reports an `is` that the principal or the resource never is.
func (k *ruleCheck) kind(n ast.NodeTypeIs) {
	if !k.entityType(n.EntityType) {
		return
	}
	if possible, hint := k.canEqual(pathOf(n.Left), entity(n.EntityType, "")); !possible {
		k.fail(string(n.EntityType), "%s is never of type %s%s", pathOf(n.Left), n.EntityType, hint)
	}
}

func (k *ruleCheck) pattern(n ast.NodeTypeLike) {
	written := string(n.Value.MarshalCedar())
	for _, path := range pathsOf(operands(n.Arg)) {
		values, fixed := k.valuesOf(path)
		if fixed && !slices.ContainsFunc(values, func(v string) bool { return n.Value.Match(cedar.String(v)) }) {
			k.fail(written, "%s is never like %s%s", path, written, suggest(written, values))
		}
		if path == "resource.environment" && written != strings.ToLower(written) {
			k.fail(written, "%s is never like %s; environments are lower case", path, written)
		}
	}
}

// membership reports an `in` whose right side is of a type that its left side is never in.
func (k *ruleCheck) membership(member, containers ast.IsNode) {
	path := pathOf(member)
	for _, n := range operands(containers) {
		literal, _ := n.(ast.NodeValue)
		uid, ok := literal.Value.(cedar.EntityUID)
		if !ok || entityNouns[uid.Type] == "" {
			continue
		}
		holdsAgents := uid.Type == typeAgent || uid.Type == typeGroup || uid.Type == typeSpace
		if path == "principal" && !holdsAgents || path == "resource" && !k.rule.canActOn(uid) {
			k.fail(uid.String(), "%s is never in %s; groups and spaces hold agents, and resources have tags", path, uid)
		}
	}
}
