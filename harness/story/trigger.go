package story

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// rule tests an incoming value against the rule's own.
type rule func(incoming, value any) (bool, error)

var rules = map[string]rule{
	"regex":        matches,
	"!regex":       not(matches),
	"field==value": sameText,
	"field!=value": not(sameText),
	"field<value":  ordered("<"),
	"field>value":  ordered(">"),
	"field>=value": ordered(">="),
	"formula":      func(incoming, _ any) (bool, error) { return truthy(incoming), nil },
}

func sameText(incoming, value any) (bool, error) { return text(incoming) == text(value), nil }

func matches(incoming, value any) (bool, error) {
	pattern := text(value)
	if !strings.HasPrefix(pattern, "^") || !strings.HasSuffix(pattern, "$") {
		return false, fmt.Errorf("%w: a pattern that is not anchored, %s", errUnconfirmed, pattern)
	}
	return regexp.MatchString(pattern, text(incoming))
}

func not(r rule) rule {
	return func(incoming, value any) (bool, error) {
		held, err := r(incoming, value)
		return !held, err
	}
}

func ordered(operator string) rule {
	return func(incoming, value any) (bool, error) {
		held, err := operate(operator, incoming, value)
		return held == true, err
	}
}

func checkRules(options Object) error {
	list, _ := options["rules"].([]any)
	if len(list) == 0 {
		return errors.New("rules must be a list of one or more")
	}
	for _, r := range list {
		fields, _ := r.(Object)
		if err := (kind{required: "type path", optional: "value"}).checkOptions(fields); err != nil {
			return fmt.Errorf("rules: %w", err)
		}
		if rules[text(fields["type"])] == nil {
			return fmt.Errorf("unknown rule type %s", toJSON(fields["type"]))
		}
	}
	if _, err := numberOr(options["must_match"], 0); err != nil {
		return fmt.Errorf("must_match: %w", err)
	}
	return nil
}

func test(_ context.Context, _ *runner, options Object) (emission, error) {
	list := options["rules"].([]any)
	needed, err := numberOr(options["must_match"], float64(len(list)))
	for _, r := range list {
		held, failure := rules[text(member(r, "type"))](member(r, "path"), member(r, "value"))
		if err = errors.Join(err, failure); held {
			needed--
		}
	}
	out := emit(Object{"rule_matched": needed <= 0})
	out.unmatched = needed > 0 && !on(options["emit_no_match"])
	return out, err
}
