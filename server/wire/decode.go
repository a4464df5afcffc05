package wire

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"interlock/server/fault"
)

// Decode parses a caller's JSON into v. A repeated, unknown or wrongly cased
// key or a wrong type is an INVALID_REQUEST that names the field.
func Decode(raw []byte, v any, options ...json.Options) error {
	err := json.Unmarshal(raw, v, append(options, json.RejectUnknownMembers(true))...)
	if err == nil {
		return nil
	}
	if known := fault.As(err); known != nil {
		return known
	}
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return fault.Invalid(fieldAt(e.JSONPointer), "appears more than once")
		}
		return fault.Invalid(fieldAt(e.JSONPointer), "is not valid JSON at byte %d: %v", e.ByteOffset, e.Err)
	}
	if e, ok := errors.AsType[*json.SemanticError](err); ok {
		if errors.Is(err, json.ErrUnknownName) {
			return fault.Invalid(fieldAt(e.JSONPointer), "is not a known field (names are case-sensitive)")
		}
		return fault.Invalid(fieldAt(e.JSONPointer), "must be %s", describe(e.GoType))
	}
	return fault.Invalid("body", "is not valid JSON")
}

func fieldAt(p jsontext.Pointer) string {
	if p == "" {
		return "body"
	}
	return strings.Join(slices.Collect(p.Tokens()), ".")
}

func describe(t reflect.Type) string {
	switch {
	case t == nil:
		return "of another type"
	case t == reflect.TypeFor[time.Time]():
		return "an RFC 3339 time such as 2027-01-02T03:04:05Z"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Array:
		return "a UUID"
	case reflect.Slice:
		return "an array"
	case reflect.Struct, reflect.Map:
		return "an object"
	default:
		return "a whole number within range"
	}
}

// Line checks one line of a caller's text: at most limit characters, and none
// of them a control character.
func Line(field, s string, limit int) error {
	if strings.ContainsFunc(s, unicode.IsControl) {
		return fault.Invalid(field, "must not contain control characters or line breaks")
	}
	return Text(field, s, limit)
}

// Text checks a caller's free text: at most limit characters, all of which
// PostgreSQL can store.
func Text(field, s string, limit int) error {
	switch {
	case !utf8.ValidString(s):
		return fault.Invalid(field, "must be UTF-8 text")
	case strings.ContainsRune(s, 0):
		return fault.Invalid(field, "must not contain a NUL character")
	case utf8.RuneCountInString(s) > limit:
		return fault.Invalid(field, "must be at most %d characters", limit)
	}
	return nil
}
