package wire

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"interlock/server/fault"
)

// EmptyObject is what Object makes of nothing.
const EmptyObject = "{}"

const maxObject = 16 << 10

// Object returns a caller's JSON object in canonical form. Its errors quote none of it.
func Object(field string, raw jsontext.Value) ([]byte, error) {
	if len(raw) == 0 {
		return []byte(EmptyObject), nil
	}
	if len(raw) > maxObject {
		return nil, fault.Invalid(field, "must be at most %d KiB", maxObject>>10)
	}
	canonical, err := Canonicalize(raw)
	if err != nil || raw.Kind() != '{' {
		return nil, fault.Invalid(field, "must be a JSON object, with no repeated key and no integer past 2^53")
	}
	if bytes.Contains(canonical, []byte(`\u0000`)) {
		return nil, fault.Invalid(field, "must not contain a NUL character")
	}
	return canonical, nil
}
