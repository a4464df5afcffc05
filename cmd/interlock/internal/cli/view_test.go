package cli

import (
	"flag"
	"os"
	"strings"
	"testing"
	"unicode"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // a default; the command line is parsed later
	os.Exit(m.Run())
}

func TestAnyTextStaysInItsCellAndSurvivesAsJSON(t *testing.T) {
	t.Parallel()
	obeyed := func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		var table, encoded strings.Builder
		(&Terminal{Out: &table}).printTable([]column{{"A", "a"}, {"B", "b"}}, []any{record{"a": text, "b": record{text: text}}})
		if strings.Count(table.String(), "\n") != 2 || strings.ContainsFunc(table.String(), obeyed) {
			t.Fatalf("table: %q", table.String())
		}
		var decoded string
		if err := (&Terminal{Out: &encoded}).printJSON(text); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal([]byte(encoded.String()), &decoded); err != nil || decoded != text || strings.ContainsFunc(encoded.String(), obeyed) {
			t.Fatalf("JSON: %q, %v", encoded.String(), err)
		}
	})
}
