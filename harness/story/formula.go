package story

import (
	"fmt"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

const maxFormula = 8 << 10

// expression has one operator at most. Tines' precedence is unconfirmed, so a second needs parentheses.
type expression struct {
	Left     *term  `parser:"@@"`
	Operator string `parser:"( @Operator"`
	Right    *term  `parser:"  @@ )?"`
}

type term struct {
	Number   *number     `parser:"  @@"`
	Text     *string     `parser:"| @Text"`
	Constant string      `parser:"| @('TRUE':Name | 'FALSE':Name | 'NULL':Name)"`
	Group    *expression `parser:"| '(' @@ ')'"`
	List     *list       `parser:"| @@"`
	Call     *call       `parser:"| @@"`
	Path     *path       `parser:"| @@"`
}

type number struct {
	Negative bool    `parser:"@'-'?"`
	Value    float64 `parser:"@Number"`
}

type list struct {
	Items []*expression `parser:"'[' ( @@ ( ',' @@ )* )? ']'"`
}

type call struct {
	Name      string      `parser:"@Name '('"`
	Arguments []*argument `parser:"( @@ ( ',' @@ )* )? ')'"`
}

type argument struct {
	Keyword string      `parser:"( (?= Name ':') @Name ':' )?"`
	Value   *expression `parser:"@@"`
}

type path struct {
	Root  string  `parser:"@Name"`
	Steps []*step `parser:"@@*"`
}

type step struct {
	Key   string      `parser:"  '.' @Name"`
	Index *expression `parser:"| '[' @@ ']'"`
}

// A text token keeps its quotes, so that "(" is never taken for punctuation.
var parser = participle.MustBuild[expression](
	participle.Lexer(lexer.MustSimple([]lexer.SimpleRule{
		{Name: "Text", Pattern: `"[^"\\]*"|'[^'\\]*'`},
		{Name: "Number", Pattern: `\d+(\.\d+)?`},
		{Name: "Name", Pattern: `[A-Za-z_]\w*`},
		{Name: "Operator", Pattern: `!=|<=|>=|[=<>+\-*/&]`},
		{Name: "Punctuation", Pattern: `[()\[\],.:]`},
		{Name: "space", Pattern: `\s+`},
	})),
)

// parseFormula refuses at once what Tines would refuse only when an event arrives.
func parseFormula(source string) (*expression, error) {
	if len(source) > maxFormula {
		return nil, fmt.Errorf("a formula may have at most %d bytes", maxFormula)
	}
	e, err := parser.ParseString("", source)
	if err == nil {
		err = e.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%w, in %s", err, strings.TrimSpace(source))
	}
	return e, nil
}

func (e *expression) check() error {
	for _, t := range []*term{e.Left, e.Right} {
		if t == nil {
			continue
		}
		if t.Call != nil {
			if err := t.Call.check(); err != nil {
				return err
			}
		}
		for _, inner := range t.inner() {
			if err := inner.check(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *term) inner() (inner []*expression) {
	switch {
	case t.Group != nil:
		return []*expression{t.Group}
	case t.List != nil:
		return t.List.Items
	case t.Call != nil:
		for _, a := range t.Call.Arguments {
			inner = append(inner, a.Value)
		}
	case t.Path != nil:
		for _, s := range t.Path.Steps {
			if s.Index != nil {
				inner = append(inner, s.Index)
			}
		}
	}
	return inner
}

func (c *call) check() error {
	f, known := functions[c.Name]
	if !known {
		return fmt.Errorf("unknown function %s", c.Name)
	}
	given := 0
	for _, a := range c.Arguments {
		if a.Keyword == "" {
			given++
		} else if a.Keyword != f.keyword {
			return fmt.Errorf("%s: unknown keyword %s", c.Name, a.Keyword)
		}
	}
	if !f.takes.allows(given) {
		return fmt.Errorf("%s: wrong number of arguments (given %d, expected %s)", c.Name, given, f.takes)
	}
	return nil
}
