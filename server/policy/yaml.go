package policy

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// node is a place in a YAML file, which may be absent. Decoding into structs
// would stop at the first fault and forget the lines, so a bundle is read node
// by node: each reader reports what is wrong and returns a zero value.
type node struct {
	place
	report *report
	path   string // the keys that lead here
	yaml   ast.Node
}

var pastedSpace = regexp.MustCompile(`(?m)^[ -]*\x{A0}|^[^#"'\n]*:\x{A0}`)

// parseYAML returns a file's one document, or false if it cannot be read at all.
func parseYAML(r *report, file, text string) (node, bool) {
	root := node{place: place{file, 1}, report: r}
	// Text pasted from a web page brings these, and the parser's complaint would point elsewhere.
	if at := pastedSpace.FindStringIndex(text); at != nil {
		r.add(place{file, 1 + strings.Count(text[:at[1]], "\n")}, "has a no-break space where YAML needs an ordinary one")
		return root, false
	}
	tokens := lexer.Tokenize(text)
	if at, why := unsupported(tokens); at != nil {
		r.add(place{file, at.Position.Line}, "%s", why)
		return root, false
	}
	parsed, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		r.add(place{file, syntax.GetToken().Position.Line}, "invalid YAML: %s", syntax.GetMessage())
		return root, false
	} else if err != nil {
		root.fail("invalid YAML: %v", err)
		return root, false
	}
	for _, doc := range parsed.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		if root.given() {
			root.child("", doc.Body).fail("a second YAML document begins here; the file must hold one")
			return root, false
		}
		root = root.child("", doc.Body)
	}
	if !root.given() {
		root.fail("is empty")
	}
	return root, root.given()
}

// unsupported finds YAML that hides from a reviewer what a value is, or whose
// depth would cost the parser memory out of all proportion to its size.
func unsupported(tokens token.Tokens) (*token.Token, string) {
	const maxBrackets, maxIndent, maxKey = 8, 48, 128
	brackets := 0
	for _, t := range tokens {
		isKey := t.NextType() == token.MappingValueType
		opensBlock := isKey || t.Type == token.SequenceEntryType || t.Type == token.MappingKeyType
		switch {
		case t.Indicator == token.NodePropertyIndicator || t.Type == token.AliasType || t.Type == token.MergeKeyType:
			return t, "anchors, aliases and tags are not supported; write the value out, in quotes if it begins with &, * or !"
		case t.Type == token.SequenceStartType || t.Type == token.MappingStartType:
			brackets++
		case t.Type == token.SequenceEndType || t.Type == token.MappingEndType:
			brackets = max(0, brackets-1)
		case isKey && len(t.Value) > maxKey:
			return t, "this key is too long"
		}
		if brackets > maxBrackets || brackets == 0 && opensBlock && t.Position.Column > maxIndent {
			return t, "this is nested too deeply, or an earlier bracket is not closed"
		}
	}
	return nil, ""
}

func (n node) given() bool { return n.yaml != nil }

func (n node) blank() bool { return !n.given() || n.yaml.Type() == ast.NullType }

func (n node) fail(format string, args ...any) {
	if n.path != "" {
		format, args = "%s: "+format, append([]any{n.path}, args...)
	}
	n.report.add(n.place, format, args...)
}

func (n node) child(key string, value ast.Node) node {
	if n.path != "" && key != "" {
		n.path += "."
	}
	n.path += key
	if n.yaml = value; value != nil {
		n.line = value.GetToken().Position.Line
	}
	return n
}

type entry struct{ key, value node }

// entries reads a mapping whose keys the author chooses.
func (n node) entries(limit int) []entry {
	mapping, ok := n.yaml.(*ast.MappingNode)
	switch {
	case n.blank():
		return nil
	case !ok:
		n.fail("must be a mapping of keys to values")
		return nil
	case len(mapping.Values) > limit:
		n.fail("may have at most %d entries", limit)
		return nil
	}
	entries := make([]entry, len(mapping.Values))
	for i, pair := range mapping.Values {
		name := pair.Key.GetToken().Value
		key, value := n.child(name, pair.Key), n.child(name, pair.Value)
		value.line = key.line
		entries[i] = entry{key, value}
	}
	return entries
}

// fields is a mapping whose keys are fixed.
type fields struct {
	node
	values map[string]node
}

func (n node) fields(keys ...string) fields {
	f := fields{n, map[string]node{}}
	for _, e := range n.entries(maxListed) {
		key := e.key.yaml.GetToken().Value
		if !slices.Contains(keys, key) {
			n.child("", e.key.yaml).fail("unknown key %q%s", key, suggest(key, keys))
		}
		f.values[key] = e.value
	}
	return f
}

func (f fields) optional(key string) node {
	if value, ok := f.values[key]; ok {
		return value
	}
	return f.child(key, nil)
}

func (f fields) required(key string) node {
	value := f.optional(key)
	// What is not a mapping has been reported as that.
	if _, isMapping := f.yaml.(*ast.MappingNode); !value.given() && (isMapping || f.blank()) {
		value.fail("is required")
	}
	return value
}

func (n node) items(limit int) []node {
	list, ok := n.yaml.(*ast.SequenceNode)
	switch {
	case n.blank():
		return nil
	case !ok:
		n.fail("must be a list")
		return nil
	case len(list.Values) > limit:
		n.fail("may have at most %d items", limit)
		return nil
	}
	items := make([]node, len(list.Values))
	for i, value := range list.Values {
		items[i] = n.child("", value)
	}
	return items
}

// oneOrMore reads a list, or one value in place of a list.
func (n node) oneOrMore() []node {
	list, isList := n.yaml.(*ast.SequenceNode)
	switch {
	case !n.given():
		return nil
	case !isList:
		return []node{n}
	case len(list.Values) == 0:
		n.fail("must not be empty")
	}
	return n.items(maxListed)
}

// set reads one or more distinct words, in the order written.
func (n node) set(read func(node) string) []string {
	var words []string
	for _, item := range n.oneOrMore() {
		if word := read(item); slices.Contains(words, word) {
			item.fail("%q is listed twice", word)
		} else if word != "" {
			words = append(words, word)
		}
	}
	return words
}
