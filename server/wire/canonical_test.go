package wire_test

import (
	"testing"

	"interlock/server/wire"
)

func TestCanonicalJSONIsSortedAndNeverRoundsAnInteger(t *testing.T) {
	t.Parallel()
	for raw, want := range map[string]string{
		`{ "b": 1.50, "a": [-9007199254740991] }`: `{"a":[-9007199254740991],"b":1.5}`,
		`"12345678901234567890"`:                  `"12345678901234567890"`,
		`{"a":9007199254740993}`:                  ``,
		`[-12345678901234567890]`:                 ``,
		`{"a":1,"a":2}`:                           ``,
		`{} {}`:                                   ``,
	} {
		if got, err := wire.Canonicalize([]byte(raw)); string(got) != want || (err == nil) != (want != "") {
			t.Errorf("%s gave %s, %v", raw, got, err)
		}
	}
}
