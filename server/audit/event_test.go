package audit_test

import (
	"bytes"
	"flag"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"interlock/server/audit"
	"interlock/server/kernel"
	"interlock/server/kernel/kerneltest"
	"interlock/server/policy"
	"interlock/server/wire"
)

func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}

// A step's event is never sorted after it is encoded, so a field out of place would make it non-canonical.
func TestEveryStructInAStepsEventDeclaresItsFieldsInOrder(t *testing.T) {
	t.Parallel()
	var check func(reflect.Type)
	check = func(of reflect.Type) {
		if of.Kind() == reflect.Pointer || of.Kind() == reflect.Slice {
			check(of.Elem())
		}
		if of.Kind() != reflect.Struct || of == reflect.TypeFor[time.Time]() {
			return
		}
		var names []string
		for field := range of.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "-" {
				names = append(names, name)
				check(field.Type)
			}
		}
		if !slices.IsSorted(names) || slices.Contains(names, "") {
			t.Errorf("%s declares %q", of, names)
		}
	}
	check(reflect.TypeFor[audit.Event[kernel.Record]]())
}

func TestAStepsEventIsCanonicalWhateverItsText(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text") + "<&>\u2028\x7f\"\\"
		for _, entry := range kerneltest.Run(t) {
			if entry.Step == nil {
				continue
			}
			record := entry.Step.Record()
			record.Command.Request = &kernel.Request{Reference: text, Arguments: policy.Arguments{"b": text, "a": int64(wire.MaxInteger), "a_b": true}}
			body, err := audit.Entry{Kind: audit.Kind(record.Command.Kind), Actor: audit.System, Data: record}.Encode(kerneltest.Tenant, 1, entry.At)
			if canonical, _ := wire.Canonicalize(body); err != nil || !bytes.Equal(body, canonical) {
				t.Fatalf("%v\n%s\n%s", err, body, canonical)
			}
		}
	})
}
