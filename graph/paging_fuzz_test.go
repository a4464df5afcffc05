package graph

import (
	"strings"
	"testing"

	"interlock/server/fault"
)

func FuzzACursorIsRefusedOrResumesAtItsOwnKey(f *testing.F) {
	f.Add("IndzMSI")
	f.Add("Ilx1MDAwMCI")
	f.Fuzz(func(t *testing.T, cursor string) {
		echo := func(cursor string) (key, next string, _ error) {
			c, err := page(1, &cursor, func(node string) string { return node }, func(after string, _ int32) ([]string, error) { return []string{after}, nil })
			if err != nil {
				return "", "", err
			}
			return c.Edges[0].Node, c.Edges[0].Cursor, nil
		}
		key, next, err := echo(cursor)
		if err != nil {
			if fault.As(err).Field != "after" {
				t.Fatalf("the error names no field: %v", err)
			}
			return
		}
		if again, _, err := echo(next); err != nil || again != key || strings.Contains(key, "\x00") {
			t.Fatalf("%q became %q: %v", key, again, err)
		}
	})
}
