package story

import (
	"errors"
	"fmt"
	"time"
)

// errUnconfirmed marks what Tines may or may not do. No story may rely on it, so IF_ERROR does not catch it.
var errUnconfirmed = errors.New("what Tines does here is unconfirmed")

// scope is what a formula can read.
type scope struct {
	data   Object            // the latest output of each action upstream, by slug
	spaces map[string]Object // RESOURCE, CREDENTIAL and STORY
	now    time.Time
}

func (e *expression) evaluate(s scope) (any, error) {
	left, err := e.Left.evaluate(s)
	if err != nil || e.Right == nil {
		return left, err
	}
	right, err := e.Right.evaluate(s)
	if err != nil {
		return nil, err
	}
	return operate(e.Operator, left, right)
}

func operate(operator string, left, right any) (any, error) {
	switch operator {
	case "&":
		return text(left) + text(right), nil
	case "=", "!=":
		same, err := equal(left, right)
		return same == (operator == "="), err
	}
	a, errA := numeric(left)
	b, errB := numeric(right)
	if err := errors.Join(errA, errB); err != nil {
		return nil, err
	}
	if operator == "/" && b == 0 {
		return nil, errors.New("divided by 0")
	}
	return map[string]any{"<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b, "+": a + b, "-": a - b, "*": a * b, "/": a / b}[operator], nil
}

func (t *term) evaluate(s scope) (any, error) {
	switch {
	case t.Number != nil && t.Number.Negative:
		return -t.Number.Value, nil
	case t.Number != nil:
		return t.Number.Value, nil
	case t.Text != nil:
		return (*t.Text)[1 : len(*t.Text)-1], nil
	case t.Group != nil:
		return t.Group.evaluate(s)
	case t.List != nil:
		return evaluateAll(t.List.Items, s)
	case t.Call != nil:
		return t.Call.evaluate(s)
	case t.Path != nil:
		return t.Path.evaluate(s)
	}
	return map[string]any{"TRUE": true, "FALSE": false}[t.Constant], nil
}

func evaluateAll(expressions []*expression, s scope) (values []any, err error) {
	values = make([]any, len(expressions))
	for i, e := range expressions {
		if values[i], err = e.evaluate(s); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (p *path) evaluate(s scope) (value any, err error) {
	value = s.data[p.Root]
	space, named := s.spaces[p.Root]
	if named {
		value = space
	}
	for i, step := range p.Steps {
		var key any = step.Key
		if step.Index != nil {
			if key, err = step.Index.evaluate(s); err != nil {
				return nil, err
			}
		}
		if value = member(value, key); named && i == 0 && value == nil {
			return nil, fmt.Errorf("%w: there is no %s.%v", errUnconfirmed, p.Root, key)
		}
	}
	return value, nil
}

func (c *call) evaluate(s scope) (value any, err error) {
	in := invocation{scope: s}
	var positional []*expression
	for _, a := range c.Arguments {
		if a.Keyword == "" {
			positional = append(positional, a.Value)
		} else if in.keyword, err = a.Value.evaluate(s); err != nil {
			return nil, err
		}
	}
	f := functions[c.Name]
	if f.lazy != nil {
		return f.lazy(s, positional)
	}
	if in.args, err = evaluateAll(positional, s); err != nil {
		return nil, err
	}
	if value, err = f.eager(in); err != nil {
		return nil, fmt.Errorf("%s: %w", c.Name, err)
	}
	return value, nil
}
