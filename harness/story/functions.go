package story

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// function has one of two bodies. A lazy one evaluates only the arguments that it needs.
type function struct {
	takes   arity
	keyword string
	eager   func(invocation) (any, error)
	lazy    func(scope, []*expression) (any, error)
}

type invocation struct {
	scope
	args    []any
	keyword any
}

// arity is from least to most, in steps.
type arity struct{ least, most, step int }

const unbounded = maxFormula

func exactly(n int) arity { return arity{n, n, 1} }

func (a arity) allows(n int) bool { return n >= a.least && n <= a.most && (n-a.least)%a.step == 0 }

func (a arity) String() string {
	switch a.most {
	case a.least:
		return fmt.Sprint(a.least)
	case unbounded:
		return fmt.Sprintf("%d, %d and so on", a.least, a.least+a.step)
	}
	return fmt.Sprintf("%d to %d", a.least, a.most)
}

var functions map[string]function

// The table is filled here because its functions evaluate formulas, which read it.
func init() {
	functions = map[string]function{
		"IF":       {takes: arity{2, 3, 1}, lazy: choose},
		"IF_ERROR": {takes: exactly(2), lazy: ifError},
		"AND":      {takes: arity{1, unbounded, 1}, lazy: until(false)},
		"OR":       {takes: arity{1, unbounded, 1}, lazy: until(true)},
		"SWITCH":   {takes: arity{4, unbounded, 2}, eager: match},
		"DEFAULT":  {takes: arity{2, unbounded, 1}, eager: firstPresent},

		"NOT":        unary(func(v any) any { return !truthy(v) }),
		"IS_BLANK":   unary(func(v any) any { return blank(v) }),
		"IS_PRESENT": unary(func(v any) any { return !blank(v) }),
		"TEXT":       unary(func(v any) any { return text(v) }),
		"STRIP":      unary(func(v any) any { return strings.TrimSpace(text(v)) }),
		"TO_JSON":    unary(func(v any) any { return toJSON(v) }),

		"NUMBER": {takes: exactly(1), eager: func(in invocation) (any, error) { return numeric(in.args[0]) }},
		"PLUS":   {takes: exactly(2), eager: func(in invocation) (any, error) { return operate("+", in.args[0], in.args[1]) }},
		"MINUS":  {takes: exactly(2), eager: func(in invocation) (any, error) { return operate("-", in.args[0], in.args[1]) }},
		"OBJECT": {takes: arity{2, unbounded, 2}, eager: object},
		"GET":    {takes: exactly(2), eager: get},
		"JOIN":   {takes: exactly(2), eager: join},

		"NOW":            {takes: exactly(0), eager: now},
		"UNIX_TIMESTAMP": {takes: exactly(0), eager: func(in invocation) (any, error) { return float64(in.now.Unix()), nil }},
		"DATE":           {takes: arity{1, 3, 1}, eager: date},
		"DATE_DIFF":      {takes: exactly(2), keyword: "absolute", eager: dateDiff},
		"JWT_SIGN":       {takes: arity{2, 4, 1}, eager: signJWT},
	}
}

func unary(f func(any) any) function {
	return function{takes: exactly(1), eager: func(in invocation) (any, error) { return f(in.args[0]), nil }}
}

func choose(s scope, args []*expression) (any, error) {
	condition, err := args[0].evaluate(s)
	switch {
	case err != nil:
		return nil, err
	case truthy(condition):
		return args[1].evaluate(s)
	case len(args) == 3:
		return args[2].evaluate(s)
	}
	return nil, nil
}

func ifError(s scope, args []*expression) (any, error) {
	value, err := args[0].evaluate(s)
	if err == nil || errors.Is(err, errUnconfirmed) {
		return value, err
	}
	return args[1].evaluate(s)
}

// until returns AND or OR, each of which stops at the first argument that decides it.
func until(deciding bool) func(scope, []*expression) (any, error) {
	return func(s scope, args []*expression) (any, error) {
		for _, arg := range args {
			if value, err := arg.evaluate(s); err != nil || truthy(value) == deciding {
				return deciding, err
			}
		}
		return !deciding, nil
	}
}

func match(in invocation) (any, error) {
	last := len(in.args) - 1
	for pair := range slices.Chunk(in.args[1:last], 2) {
		if same, err := equal(in.args[0], pair[0]); same || err != nil {
			return pair[1], err
		}
	}
	return in.args[last], nil
}

func firstPresent(in invocation) (any, error) {
	for _, value := range in.args {
		if !blank(value) {
			return value, nil
		}
	}
	return in.args[1], nil
}

func object(in invocation) (any, error) {
	made := Object{}
	for pair := range slices.Chunk(in.args, 2) {
		made[text(pair[0])] = pair[1]
	}
	return made, nil
}

func get(in invocation) (any, error) {
	value := in.args[0]
	for key := range strings.SplitSeq(text(in.args[1]), ".") {
		value = member(value, key)
	}
	return value, nil
}

func join(in invocation) (any, error) {
	items, ok := in.args[0].([]any)
	if !ok {
		return nil, errors.New("the first argument must be an array")
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, text(in.args[1])), nil
}
