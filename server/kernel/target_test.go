package kernel_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"interlock/server/fault"
	"interlock/server/kernel"
)

func FuzzATargetHasOneNormalForm(f *testing.F) {
	f.Add("hostname", " WS1.Example. ")
	f.Add("username", "Élan@Example.com")
	f.Add("provider_id", "A b")
	f.Add("canonical", "6BA7B810-9DAD-11D1-80B4-00C04FD430C8")
	f.Fuzz(func(t *testing.T, kind, value string) {
		if !utf8.ValidString(value) {
			return // JSON cannot carry it.
		}
		normal, err := kernel.Target{Kind: kernel.TargetKind(kind), Value: value}.Normalize("target")
		if err != nil {
			if !strings.HasPrefix(fault.As(err).Field, "target.") {
				t.Fatalf("the error names no field: %v", err)
			}
			return
		}
		if again, err := normal.Normalize("target"); err != nil || again != normal || normal.Value == "" || strings.Contains(normal.Value, "\x00") {
			t.Fatalf("%q became %q, then %q: %v", value, normal.Value, again.Value, err)
		}
	})
}
