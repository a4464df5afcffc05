package policy

import (
	"maps"
	"slices"

	"github.com/cedar-policy/cedar-go/x/exp/schema/validate"
)

// The size limits of what a bundle declares.
const (
	maxActions    = 50
	maxParameters = 16
	maxOperations = 200
	maxContracts  = 200
	maxLimits     = 100
	maxListed     = 100 // any other list or mapping
	maxText       = 200
	maxRules      = 1000
	maxRuleBytes  = 16 << 10
	maxRuleDepth  = 32
	maxMessage    = 500
	maxApprovals  = 10
)

// compiler is a bundle in the making, and what is wrong with it so far.
type compiler struct {
	*Bundle
	report
	actionNames []string            // sorted
	validator   *validate.Validator // nil if bundle.yaml is too broken to judge rules by
}

// Compile validates a bundle in all that needs no server, and readies it for
// evaluation. Its error is Problems.
func Compile(files Files) (*Bundle, error) {
	if err := files.Check(); err != nil {
		return nil, err
	}
	files = files.Normal()
	c := &compiler{Bundle: &Bundle{
		Hash:       files.Hash(),
		Actions:    maps.Clone(builtinActions()),
		Operations: map[string]*Operation{},
		Rules:      map[string]*Rule{},
	}}
	if manifest, ok := parseYAML(&c.report, ManifestFile, files[ManifestFile]); ok {
		c.readManifest(manifest)
		c.generateSchema()
	}
	rules := c.readRules(files)
	if err := c.err(); err != nil {
		return nil, err
	}
	c.byAction = groupByAction(rules)
	return c.Bundle, nil
}

func (c *compiler) readManifest(manifest node) {
	f := manifest.fields("operations", "contracts", "limits", "actions")
	readActions(f.optional("actions"), c.Actions)
	c.actionNames = slices.Sorted(maps.Keys(c.Actions))
	c.readOperations(f.required("operations"), f.optional("contracts"))
	c.readLimits(f.optional("limits"))
}

func (c *compiler) readOperations(operations, declaredContracts node) {
	contracts := map[string]*Contract{"": {}}
	unused := map[string]node{}
	for _, e := range declaredContracts.entries(maxContracts) {
		if name := e.key.spelled(identifier); name != "" {
			contracts[name], unused[name] = c.readContract(name, e.value), e.key
		}
	}
	contractNames := slices.Sorted(maps.Keys(unused))
	for _, e := range operations.entries(maxOperations) {
		op := c.readOperation(e, func(n node) *Contract { return contracts[n.oneOf(contractNames...)] })
		c.Operations[op.Name] = op
		delete(unused, op.Contract.Name)
	}
	for name, at := range unused {
		at.fail("no operation uses this contract, so it protects nothing; add `contract: %s` to one, or remove it", name)
	}
}

func (c *compiler) readOperation(e entry, contract func(node) *Contract) *Operation {
	f := e.value.fields("action", "account", "path", "contract")
	op := &Operation{
		Name:     e.key.spelled(dottedName),
		Action:   c.Actions[f.required("action").oneOf(c.actionNames...)],
		Path:     PathExecute,
		Contract: contract(f.optional("contract")),
	}
	if f.optional("path").oneOf(string(PathExecute), string(PathGate)) == string(PathGate) {
		op.Path = PathGate
	}
	op.Accounts = f.required("account").set(func(n node) string {
		name := n.text()
		c.mentions = append(c.mentions, mention{place: n.place, noun: nounAccount, name: name, action: op.Action, sent: op.Path == PathExecute})
		return name
	})
	return op
}
