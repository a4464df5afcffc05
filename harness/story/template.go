package story

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// template is an option's value, ready to be filled in for an event.
type template func(scope) (any, error)

func compile(value any) (template, error) {
	switch value := value.(type) {
	case string:
		return compileText(value)
	case []any:
		return compileList(value)
	case Object:
		return compileObject(value)
	}
	return constant(value), nil
}

func constant(value any) template { return func(scope) (any, error) { return value, nil } }

func compileList(values []any) (_ template, err error) {
	items := make([]template, len(values))
	for i, value := range values {
		if items[i], err = compile(value); err != nil {
			return nil, err
		}
	}
	return func(s scope) (_ any, err error) {
		filled := make([]any, len(items))
		for i, item := range items {
			if filled[i], err = item(s); err != nil {
				return nil, err
			}
		}
		return filled, nil
	}, nil
}

func compileObject(values Object) (_ template, err error) {
	fields := map[string]template{}
	for key, value := range values {
		if fields[key], err = compile(value); err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
	}
	return func(s scope) (_ any, err error) {
		filled := Object{}
		for key, field := range fields {
			if filled[key], err = field(s); err != nil {
				return nil, fmt.Errorf("%s: %w", key, err)
			}
		}
		return filled, nil
	}, nil
}

var (
	pill        = regexp.MustCompile(`(?s)<<(.*?)>>`)
	unsupported = regexp.MustCompile(`<<|<%|\{\{`)
)

// compileText keeps the type of "=formula". Anything else is text, even a pill on its own.
func compileText(source string) (template, error) {
	if formula, whole := strings.CutPrefix(source, "="); whole {
		e, err := parseFormula(formula)
		return e.evaluate, err
	}
	between := pill.Split(source, -1)
	if unsupported.MatchString(strings.Join(between, " ")) {
		return nil, errors.New("an unclosed pill, a tag or Liquid, in " + source)
	}
	var pills []*expression
	for _, found := range pill.FindAllStringSubmatch(source, -1) {
		e, err := parseFormula(found[1])
		if err != nil {
			return nil, err
		}
		pills = append(pills, e)
	}
	return func(s scope) (any, error) {
		values, err := evaluateAll(pills, s)
		var filled strings.Builder
		for i, literal := range between {
			filled.WriteString(literal + text(member(values, float64(i))))
		}
		return filled.String(), err
	}, nil
}
