package policy

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
)

// parsedRule is a rule with what only compiling needs.
type parsedRule struct {
	*Rule
	tree    *ast.Policy
	code    string    // its text without comments
	actions []*Action // those in its scope
}

var (
	// lexeme finds semicolons, and the strings and comments in which one means nothing.
	lexeme     = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|//[^\n]*|/\*.*?\*/|;`)
	syntaxAt   = regexp.MustCompile(`(?:<input>:)?(\d+):\d+:? ?`)
	effectWord = regexp.MustCompile(`(?m)(?:^|[\s)])(?:permit|forbid)\s*\(`)
	// longHas is refused unparsed: Cedar expands `has a.b.c` to the square of its length.
	longHas = regexp.MustCompile(`\bhas\s+\w+(?:\s*\.\s*\w+){16}`)
)

// statements cuts a file after each rule, so that one syntax error hides no other.
func statements(text string) []string {
	var pieces []string
	start := 0
	for _, at := range lexeme.FindAllStringIndex(text, -1) {
		if text[at[0]] == ';' {
			pieces = append(pieces, text[start:at[1]])
			start = at[1]
		}
	}
	return append(pieces, text[start:])
}

func (c *compiler) readRules(files Files) []*parsedRule {
	var rules []*parsedRule
	count := 0
	for _, name := range slices.DeleteFunc(files.Names(), func(name string) bool { return !holdsRules(name) }) {
		texts := statements(files[name])
		if count += len(texts) - 1; count > maxRules {
			c.add(place{file: name}, "a bundle may have at most %d rules", maxRules)
			return nil
		}
		at := place{name, 1}
		for _, text := range texts {
			if rule := c.parseRule(at, text); rule != nil {
				c.readAnnotations(rule)
				c.checkRule(rule)
				rules = append(rules, rule)
			}
			at.line += strings.Count(text, "\n")
		}
	}
	return rules
}

// withoutComments keeps every line where it was.
func withoutComments(text string) string {
	return lexeme.ReplaceAllStringFunc(text, func(s string) string {
		if s[0] == '/' {
			return strings.Repeat("\n", strings.Count(s, "\n"))
		}
		return s
	})
}

// parseRule parses a statement that begins at a place. It returns nil if that holds no rule.
func (c *compiler) parseRule(at place, text string) *parsedRule {
	code := withoutComments(text)
	lineAt := func(offset int) place { return place{at.file, at.line + strings.Count(code[:offset], "\n")} }
	if len(text) > maxRuleBytes {
		c.add(lineAt(len(code)-len(strings.TrimLeft(code, " \t\n"))), "a rule, with the comments before it, may be at most %d KiB", maxRuleBytes>>10)
		return nil
	}
	if found := longHas.FindStringIndex(code); found != nil {
		c.add(lineAt(found[0]), "no attribute is nested as deeply as this `has` asks")
		return nil
	}
	policies, err := cedar.NewPolicyListFromBytes(at.file, []byte(text))
	if err != nil {
		message := strings.TrimPrefix(err.Error(), "parser error: ")
		if found := syntaxAt.FindStringSubmatch(message); found != nil {
			line, _ := strconv.Atoi(found[1])
			// A rule that never ends is at fault where its text stops, not where the file does.
			last := strings.Count(strings.TrimRight(code, " \t\n"), "\n")
			at.line += max(0, min(line-1, last))
			message = strings.Replace(message, found[0], "", 1)
		}
		c.add(at, "invalid Cedar: %s", message)
		return nil
	}
	if len(policies) == 0 {
		return nil
	}
	tree := (*ast.Policy)(policies[0].AST())
	rule := &parsedRule{tree: tree, code: withoutComments(text[tree.Position.Offset:]), Rule: &Rule{
		Forbid: tree.Effect == ast.EffectForbid,
		Text:   text[tree.Position.Offset:],
		File:   at.file,
		Line:   at.line + tree.Position.Line - 1,
	}}
	// Dropping a rule unseen could drop a forbid.
	if len(policies) > 1 {
		c.add(rule.start(), "cannot tell where this rule ends; check its quotes and comments")
	}
	if slices.ContainsFunc(tree.Conditions, func(when ast.ConditionType) bool { return deeperThan(maxRuleDepth, when.Body) }) {
		c.add(rule.start(), "this rule is nested more than %d deep; split it into several", maxRuleDepth)
		return nil
	}
	return rule
}

// deeperThan guards the validator, whose time grows much faster than an
// expression's depth. A long chain of && or || costs it little, and is not counted.
func deeperThan(limit int, root ast.IsNode) bool {
	switch root.(type) {
	case ast.NodeTypeAnd, ast.NodeTypeOr:
	default:
		limit--
	}
	deeper, atRoot := limit < 0, true
	ast.Inspect(ast.NewNode(root), func(n ast.IsNode) bool {
		if atRoot {
			atRoot = false
			return true
		}
		deeper = deeper || deeperThan(limit, n)
		return false
	})
	return deeper
}

func (r *parsedRule) start() place { return place{r.File, r.Line} }

// find returns the first line of the rule, from an offset, that has word outside
// a comment. Cedar keeps no positions within a rule.
func (r *parsedRule) find(word string, from int) place {
	before, _, found := strings.Cut(r.code[from:], word)
	if !found {
		before = ""
	}
	return place{r.File, r.Line + strings.Count(r.code[:from], "\n") + strings.Count(before, "\n")}
}

// inBody is find, past the annotations.
func (r *parsedRule) inBody(word string) place {
	if at := effectWord.FindStringIndex(r.code); at != nil {
		return r.find(word, at[1])
	}
	return r.start()
}

var annotations = []string{"id", "approval", "approvers", "message"}

func (c *compiler) readAnnotations(r *parsedRule) {
	given := map[string]bool{}
	for _, a := range r.tree.Annotations {
		key := string(a.Key)
		given[key] = true
		c.readAnnotation(r, r.find("@"+key, 0), key, string(a.Value))
	}
	if !given["id"] {
		c.add(r.start(), `every rule needs an id; put @id("a-short-name") before this one`)
	}
	if given["approvers"] && !given["approval"] {
		c.add(r.find("@approvers", 0), `@approvers needs @approval, such as @approval("1")`)
	}
}

func (c *compiler) readAnnotation(r *parsedRule, at place, key, value string) {
	switch key {
	case "id":
		if first := c.Rules[value]; first != nil {
			c.add(at, "%q is already the id of the rule at %s:%d", value, first.File, first.Line)
			return
		}
		if !identifier.MatchString(value) {
			c.add(at, "@id must be %s", identifier.words)
		}
		r.ID, c.Rules[value] = value, r.Rule
	case "approval":
		r.Approvals, _ = strconv.Atoi(value)
		if !r.Forbid {
			c.add(at, `@approval belongs on a forbid, where it means "not without approval"; a permit would ask no one`)
		} else if r.Approvals < 1 || r.Approvals > maxApprovals {
			c.add(at, `@approval must be a number of people from "1" to "%d"`, maxApprovals)
		}
	case "approvers":
		if r.Approvers = value; value == "" {
			c.add(at, "@approvers must name a group")
		}
		c.mention(at, nounApprovers, value)
	case "message":
		if r.Message = value; !r.Forbid {
			c.add(at, "@message belongs on a forbid; a permit's would never be shown")
		} else if !isLine(value, maxMessage) {
			c.add(at, "@message must be one line of at most %d characters", maxMessage)
		}
	default:
		c.add(at, "unknown annotation @%s%s", key, suggest(key, annotations))
	}
}
