// Package inventoryfile reads an inventory as people have it: our own CSV or
// JSON Lines, or an export from the Defender or Falcon portal. It stores nothing.
package inventoryfile

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"interlock/server/facts"
	"interlock/server/fault"
	"interlock/server/policy"
)

// MaxSize is the most bytes that a file may have.
const MaxSize = 128 << 20

const maxProblems = 20

// File is what a file says.
type File struct {
	Format  string
	As      facts.BuiltIn // the source that speaks through it
	Entries []facts.Entry
	Notes   []string // what was passed over, for the person to check
}

// Problem is a fault at one line.
type Problem struct {
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// Problems is the first faults of a file that is refused.
type Problems []Problem

func (p Problems) Error() string { return p.Unwrap().Error() }

// Unwrap gives the first problem as the caller's fault.
func (p Problems) Unwrap() error {
	return fault.New(fault.InvalidRequest, "nothing was imported; line %d: %s", p[0].Line, p[0].Message)
}

// row is one resource's cells, by column key.
type row func(column string) string

// reader gathers a file's rows.
type reader struct {
	File
	of       policy.ResourceType
	layout   *layout
	problems Problems
	seen     map[string]position // by provider id
	passed   map[string]int      // rows, by what was passed over in them
	ignored  map[string]bool     // columns
}

type position struct{ entry, line int }

// Parse reads a file for an account that holds this type of resource. If any
// row is bad or ambiguous, the error is Problems.
func Parse(data []byte, of policy.ResourceType) (*File, error) {
	text, _, err := transform.Bytes(textunicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fault.Invalid("file", "is not text; save it as CSV UTF-8")
	}
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n")) // Excel's "Macintosh" CSV
	}
	r := &reader{of: of, seen: map[string]position{}, passed: map[string]int{}, ignored: map[string]bool{}}
	switch start := bytes.TrimSpace(text); {
	case bytes.HasPrefix(start, []byte("{")):
		r.readLines(text)
	case bytes.HasPrefix(start, []byte("[")) && jsontext.Value(start).IsValid():
		return nil, fault.Invalid("file", "is one JSON array; write one object to a line, as jq -c '.[]' does")
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		return nil, fault.Invalid("file", "is a workbook or an archive; save the sheet as CSV UTF-8")
	default:
		err = r.readTable(text)
	}
	switch {
	case err != nil:
		return nil, err
	case len(r.problems) > 0:
		return nil, r.problems
	case len(r.Entries) == 0:
		return nil, fault.Invalid("file", "has no resources to import")
	}
	r.Format, r.As = r.layout.name, r.layout.as
	r.writeNotes()
	return &r.File, nil
}

// fail reports whether there is room for more problems.
func (r *reader) fail(line int, format string, args ...any) bool {
	r.problems = append(r.problems, Problem{line, fmt.Sprintf(format, args...)})
	return len(r.problems) < maxProblems
}

// exponent is what a spreadsheet makes of a long number, or of hex with an E in it.
var exponent = regexp.MustCompile(`^\d([.,]\d+)?[eE]\+\d+$`)

// add takes in one row, and reports whether to go on.
func (r *reader) add(line int, cells row) bool {
	e, passed, err := r.layout.entry(cells)
	if passed != "" {
		r.passed[passed]++
	}
	if err == nil && e != nil {
		err = e.Normalize(r.of)
	}
	switch {
	case err != nil:
		return r.fail(line, "%v", err)
	case e == nil:
		return true
	case strings.ContainsFunc(e.ProviderID, unicode.IsSpace), slices.Contains([]string{"", "total", "totals"}, key(e.ProviderID)):
		return r.fail(line, "provider_id: %.60q looks like a note or a total, and not an id; remove the line", e.ProviderID)
	case strings.Contains(e.ProviderID, "+") && exponent.MatchString(e.ProviderID):
		return r.fail(line, "provider_id: a spreadsheet has rounded it to %s; export the file again, and keep that column as text", e.ProviderID)
	case len(r.Entries) == facts.MaxEntries:
		r.fail(line, "a file may hold at most %d resources", facts.MaxEntries)
		return false
	}

	if first, repeated := r.seen[e.ProviderID]; repeated {
		if !reflect.DeepEqual(r.Entries[first.entry], *e) {
			return r.fail(line, "provider_id: %q is also on line %d, with other values", e.ProviderID, first.line)
		}
		r.passed["repeated an earlier row"]++
		return true
	}
	r.seen[e.ProviderID], r.Entries = position{len(r.Entries), line}, append(r.Entries, *e)
	return true
}

func (r *reader) writeNotes() {
	if len(r.ignored) > 0 {
		r.Notes = append(r.Notes, "Ignored columns: "+strings.Join(slices.Sorted(maps.Keys(r.ignored)), ", ")+".")
	}
	named := make(map[string]bool, len(r.Entries))
	for i := range r.Entries {
		if name := r.Entries[i].Hostname + r.Entries[i].Username; named[name] {
			r.passed["had the name of an earlier row, and a name that fits several resources finds none"]++
		} else if name != "" {
			named[name] = true
		}
	}
	for _, what := range slices.Sorted(maps.Keys(r.passed)) {
		rows := "rows"
		if r.passed[what] == 1 {
			rows = "row"
		}
		r.Notes = append(r.Notes, fmt.Sprintf("%d %s %s.", r.passed[what], rows, what))
	}
}

// key is a column's name without its case, spacing or punctuation.
func key(name string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, name)
}
