package wire_test

import (
	"bytes"
	"encoding/json" //nolint:depguard // A second reader, to agree with.
	"reflect"
	"testing"

	"interlock/server/wire"
)

func FuzzCanonicalJSONKeepsItsMeaningAndIsAFixedPoint(f *testing.F) {
	f.Add([]byte(`{"b": [1, -0, "\u00e9\ud83d\ude00"], "a": {"": null}}`))
	f.Add([]byte(`[9007199254740993, 1.50, 1e3]`))
	f.Add([]byte(`[9.01e19]`))
	f.Fuzz(func(t *testing.T, raw []byte) {
		canonical, err := wire.Canonicalize(raw)
		if err != nil {
			return
		}
		var before, after any
		if json.Unmarshal(raw, &before) == nil && (json.Unmarshal(canonical, &after) != nil || !reflect.DeepEqual(before, after)) {
			t.Fatalf("%s became %s", raw, canonical)
		}
		if again, err := wire.Canonicalize(canonical); err != nil || !bytes.Equal(again, canonical) {
			t.Fatalf("%s became %s: %v", canonical, again, err)
		}
	})
}
