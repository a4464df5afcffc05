package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"interlock/server/fault"
)

const maxProblems = 100

// Problem is one fault in a bundle.
type Problem struct {
	File    string `json:"file"` // empty for the bundle as a whole
	Line    int    `json:"line"` // from 1; zero for the file as a whole
	Message string `json:"message"`
}

// String returns the problem in the form that editors and CI tools link: file:line: message.
func (p Problem) String() string {
	switch {
	case p.File == "":
		return p.Message
	case p.Line == 0:
		return p.File + ": " + p.Message
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
}

// Problems is everything wrong with a bundle, by file and line.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// Unwrap returns the same problems as an INVALID_COMPONENT.
func (ps Problems) Unwrap() error { return fault.New(fault.InvalidComponent, "%s", ps.Error()) }

type place struct {
	file string
	line int
}

// report collects problems, so that an author sees them all at once.
type report struct{ problems Problems }

func (r *report) add(at place, format string, args ...any) {
	// A parser's message may quote the file, and ends up in a terminal.
	var message strings.Builder
	for _, c := range fmt.Sprintf("%.500s", fmt.Sprintf(format, args...)) {
		if unicode.IsPrint(c) {
			message.WriteRune(c)
		} else {
			message.WriteString(strings.Trim(strconv.QuoteRune(c), "'"))
		}
	}
	r.problems = append(r.problems, Problem{at.file, at.line, message.String()})
}

func (r *report) err() error {
	if len(r.problems) == 0 {
		return nil
	}
	slices.SortFunc(r.problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	r.problems = slices.Compact(r.problems)
	if more := len(r.problems) - maxProblems; more > 0 {
		return append(r.problems[:maxProblems:maxProblems], Problem{Message: fmt.Sprintf("and %d more", more)})
	}
	return r.problems
}

// suggest ends a message about a word that is not among the choices: with the
// nearest choice if one is near, else with all of them if they are few.
func suggest(word string, choices []string) string {
	const longest, few = 100, 10
	nearest, least := "", max(2, len(word)/4)+1
	for _, choice := range choices {
		if len(word) > longest || len(choice) > longest {
			continue
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(choice)); d < least {
			nearest, least = choice, d
		}
	}
	switch {
	case nearest != "":
		return fmt.Sprintf("; did you mean %q?", nearest)
	case len(choices) > 0 && len(choices) <= few:
		return "; the choices are " + strings.Join(choices, ", ")
	}
	return ""
}
