package policy

import (
	_ "embed" // for the built-in actions
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"interlock/server/fault"
	"interlock/server/wire"
)

// ResourceType is the kind of thing that an action acts on.
type ResourceType string

// The resource types.
const (
	Endpoint ResourceType = "endpoint"
	Identity ResourceType = "identity"
)

// Action is a kind of effect.
type Action struct {
	Name              string
	Label             string
	Target            ResourceType
	Parameters        []Parameter // sorted by name
	Inverse           string      // the action that undoes this one, if any
	ProviderOperation string      // its name in the provider protocol
}

// Parameter declares one argument of an action.
type Parameter struct {
	Name    string   `json:"name"`
	Type    string   `json:"type"` // string, integer or boolean
	Values  []string `json:"values,omitempty"`
	Minimum *int64   `json:"minimum,omitzero"`
	Maximum *int64   `json:"maximum,omitzero"`
}

// Check refuses arguments that are not exactly the declared set.
func (a *Action) Check(arguments Arguments) error {
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if !slices.ContainsFunc(a.Parameters, func(p Parameter) bool { return p.Name == name }) {
			return fault.Invalid("arguments."+name, "is not an argument of %s%s", a.Name, suggest(name, a.parameterNames()))
		}
	}
	for _, p := range a.Parameters {
		value, given := arguments[p.Name]
		if !given {
			return fault.Invalid("arguments."+p.Name, "is required by %s", a.Name)
		}
		if err := p.check(value); err != nil {
			return err
		}
	}
	return nil
}

func (a *Action) parameterNames() []string {
	names := make([]string, len(a.Parameters))
	for i, p := range a.Parameters {
		names[i] = p.Name
	}
	return names
}

func (p Parameter) check(value any) error {
	field := "arguments." + p.Name
	switch p.Type {
	case "string":
		text, ok := value.(string)
		if !ok {
			return fault.Invalid(field, "must be a string")
		}
		if p.Values != nil && !slices.Contains(p.Values, text) {
			return fault.Invalid(field, "must be one of %s", strings.Join(p.Values, ", "))
		}
	case "integer":
		switch n, ok := value.(int64); {
		case !ok:
			return fault.Invalid(field, "must be an integer")
		case p.Minimum != nil && n < *p.Minimum:
			return fault.Invalid(field, "must be at least %d", *p.Minimum)
		case p.Maximum != nil && n > *p.Maximum:
			return fault.Invalid(field, "must be at most %d", *p.Maximum)
		}
	default:
		if _, ok := value.(bool); !ok {
			return fault.Invalid(field, "must be true or false")
		}
	}
	return nil
}

//go:embed builtin.yaml
var builtinYAML string

var builtinActions = sync.OnceValue(func() map[string]*Action {
	var r report
	actions := map[string]*Action{}
	root, _ := parseYAML(&r, "builtin.yaml", builtinYAML)
	readActions(root, actions)
	if err := r.err(); err != nil {
		panic(err)
	}
	return actions
})

var (
	// dottedName is what a caller may send as an operation_ref.
	dottedName = spelling{
		regexp.MustCompile(`^[a-z][a-z0-9_.-]{0,79}$`),
		"up to 80 lower-case letters, digits, dots, hyphens and underscores, beginning with a letter",
	}
	// plainName is safe as a Cedar attribute and as part of a URL.
	plainName = spelling{
		regexp.MustCompile(`^[a-z][a-z0-9_-]{0,79}$`),
		"up to 80 lower-case letters, digits, hyphens and underscores, beginning with a letter",
	}
)

// readActions adds the actions that a bundle declares to those it already has.
func readActions(declared node, actions map[string]*Action) {
	inverses := map[*Action]node{}
	for _, entry := range declared.entries(maxActions) {
		name := entry.key.spelled(dottedName)
		if actions[name] != nil {
			entry.key.fail("is built in and cannot be declared again")
		} else if name != "" {
			f := entry.value.fields("label", "target", "arguments", "inverse", "provider_operation")
			actions[name] = readAction(name, f)
			inverses[actions[name]] = f.optional("inverse")
		}
	}
	for action, at := range inverses {
		action.Inverse = at.oneOf(slices.Sorted(maps.Keys(actions))...)
		if inverse := actions[action.Inverse]; inverse != nil && inverse.Target != action.Target {
			at.fail("%s acts on another type of target", inverse.Name)
		}
	}
}

func readAction(name string, f fields) *Action {
	a := &Action{
		Name:              name,
		Label:             name,
		Target:            ResourceType(f.required("target").oneOf(string(Endpoint), string(Identity))),
		ProviderOperation: name[strings.LastIndex(name, ".")+1:],
	}
	if label := f.optional("label"); label.given() {
		a.Label = label.text()
	}
	if operation := f.optional("provider_operation"); operation.given() {
		a.ProviderOperation = operation.spelled(plainName)
	} else if !plainName.MatchString(a.ProviderOperation) {
		f.fail("needs a provider_operation, since the end of its name cannot serve as one")
	}
	if a.ProviderOperation == "journal" || a.ProviderOperation == "cancel" {
		f.fail("needs another provider_operation, since the provider protocol keeps %q for itself", a.ProviderOperation)
	}
	for _, entry := range f.optional("arguments").entries(maxParameters) {
		if p := readParameter(entry); p.Name != "" && p.Type != "" {
			a.Parameters = append(a.Parameters, p)
		}
	}
	slices.SortFunc(a.Parameters, func(p, q Parameter) int { return strings.Compare(p.Name, q.Name) })
	return a
}

func readParameter(e entry) Parameter {
	f := e.value.fields("type", "values", "minimum", "maximum")
	p := Parameter{Name: e.key.spelled(plainName), Type: f.required("type").oneOf("string", "integer", "boolean")}
	only := func(key, typ string) node {
		n := f.optional(key)
		if n.given() && p.Type != "" && p.Type != typ {
			n.fail("is only for arguments of type %s", typ)
		}
		return n
	}
	bound := func(key string) *int64 {
		if n := only(key, "integer"); n.given() {
			return new(n.integer(-wire.MaxInteger, wire.MaxInteger))
		}
		return nil
	}
	p.Values = only("values", "string").set(node.text)
	p.Minimum, p.Maximum = bound("minimum"), bound("maximum")
	if p.Minimum != nil && p.Maximum != nil && *p.Minimum > *p.Maximum {
		f.optional("minimum").fail("is above the maximum")
	}
	return p
}
