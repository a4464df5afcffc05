package model

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/go-json-experiment/json/jsontext"

	"interlock/server/policy"
)

// MarshalID writes an id.
func MarshalID(id string) graphql.Marshaler { return graphql.MarshalID(id) }

// UnmarshalID reads a name or an id. Null is none, where gqlgen would make it the word "null".
func UnmarshalID(v any) (string, error) {
	if v == nil {
		return "", nil
	}
	return graphql.UnmarshalID(v)
}

// MarshalTime writes a time in UTC.
func MarshalTime(t time.Time) graphql.Marshaler { return graphql.MarshalTime(t.UTC()) }

// UnmarshalTime reads an RFC 3339 time.
func UnmarshalTime(v any) (time.Time, error) {
	text, _ := v.(string)
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return t, errors.New("must be an RFC 3339 time such as 2027-01-02T03:04:05Z")
	}
	return t, nil
}

// MarshalJSON writes stored JSON as it is.
func MarshalJSON(v jsontext.Value) graphql.Marshaler {
	return graphql.WriterFunc(func(w io.Writer) { _, _ = w.Write(v) })
}

// UnmarshalJSON turns a caller's value back into JSON.
func UnmarshalJSON(v any) (jsontext.Value, error) {
	var b bytes.Buffer
	graphql.MarshalAny(v).MarshalGQL(&b)
	return b.Bytes(), nil
}

// MarshalLowerCase writes an enum that the gateway keeps in lower case.
func MarshalLowerCase(s string) graphql.Marshaler { return graphql.MarshalString(strings.ToUpper(s)) }

// UnmarshalLowerCase reads an enum that the gateway keeps in lower case.
func UnmarshalLowerCase(v any) (string, error) { return lower[string](v) }

// MarshalPath writes a path.
func MarshalPath(p policy.Path) graphql.Marshaler { return MarshalLowerCase(string(p)) }

// UnmarshalPath reads a path.
func UnmarshalPath(v any) (policy.Path, error) { return lower[policy.Path](v) }

// MarshalResourceType writes a resource type.
func MarshalResourceType(t policy.ResourceType) graphql.Marshaler { return MarshalLowerCase(string(t)) }

// UnmarshalResourceType reads a resource type.
func UnmarshalResourceType(v any) (policy.ResourceType, error) { return lower[policy.ResourceType](v) }

func lower[T ~string](v any) (T, error) {
	s, err := graphql.UnmarshalString(v)
	return T(strings.ToLower(s)), err
}
