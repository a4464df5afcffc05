package story

import (
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
)

// Object is a JSON object. Values are what JSON decodes to: numbers are float64.
type Object = map[string]any

// truthy holds for all but FALSE and NULL: 0, "" and [] are true.
func truthy(v any) bool { return v != nil && v != false }

func blank(v any) bool {
	switch v := v.(type) {
	case []any:
		return len(v) == 0
	case Object:
		return len(v) == 0
	}
	return !truthy(v) || v == ""
}

// text is a value as a pill shows it.
func text(v any) string {
	if s, ok := v.(string); ok || v == nil {
		return s
	}
	return toJSON(v)
}

func toJSON(v any) string {
	encoded, _ := json.Marshal(v, json.Deterministic(true)) // every value came from JSON
	return string(encoded)
}

var decimal = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

func numeric(v any) (float64, error) {
	if n, ok := v.(float64); ok {
		return n, nil
	}
	if v == nil {
		return 0, fmt.Errorf("%w: NULL as a number", errUnconfirmed)
	}
	if !decimal.MatchString(text(v)) {
		return 0, fmt.Errorf("%s is not a number", toJSON(v))
	}
	return strconv.ParseFloat(text(v), 64)
}

func equal(a, b any) (bool, error) {
	same := reflect.DeepEqual(a, b)
	if !same && a != nil && b != nil && text(a) == text(b) {
		return false, fmt.Errorf("%w: comparing %s with %s", errUnconfirmed, toJSON(a), toJSON(b))
	}
	return same, nil
}

// member is null for a key that is missing, which is how a misspelt path hides in Tines.
func member(of, key any) any {
	switch of := of.(type) {
	case Object:
		return of[text(key)]
	case []any:
		if i, err := strconv.Atoi(text(key)); err == nil && i >= 0 && i < len(of) {
			return of[i]
		}
	}
	return nil
}

var separators = regexp.MustCompile(`[^a-z0-9]+`)

// slug is the name by which formulas know an action or a story.
func slug(name string) string {
	s := strings.Trim(separators.ReplaceAllString(strings.ToLower(name), "_"), "_")
	if s != "" && s[0] <= '9' {
		return "_" + s
	}
	return s
}
