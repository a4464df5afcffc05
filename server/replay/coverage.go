package replay

import (
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
)

// Gap is a reason why the evidence is partial.
type Gap string

// The gaps.
const (
	NotVerified  Gap = "NOT_VERIFIED"             // the file stops being proof, and replay stops with it
	PriorHistory Gap = "INCOMPLETE_PRIOR_HISTORY" // a step rests on something that the file lacks
	UnknownKind  Gap = "UNKNOWN_EVENT_KIND"       // and the event does not say that it is informational
	InvalidEvent Gap = "INVALID_EVENT"            // signed, but not something that a gateway writes
	Mismatch     Gap = "MISMATCH"                 // the kernel takes a step otherwise
)

// maxProblems is how many are described. All are counted.
const maxProblems = 100

// Problem is one gap, at its place in the file.
type Problem struct {
	Gap    Gap    `json:"gap"`
	Line   int64  `json:"line"`
	Seq    int64  `json:"seq,omitzero"`
	Detail string `json:"detail"`
}

func (p Problem) String() string {
	if p.Seq == 0 {
		return fmt.Sprintf("%s at line %d: %s", p.Gap, p.Line, p.Detail)
	}
	return fmt.Sprintf("%s at line %d, event %d: %s", p.Gap, p.Line, p.Seq, p.Detail)
}

// Coverage is what was read of an export, and what was wrong with it.
type Coverage struct {
	Tenant       uuid.UUID `json:"tenant"`
	First        int64     `json:"first"`
	Last         int64     `json:"last"`
	LogSize      int64     `json:"log_size"` // at the export's checkpoint
	Events       int64     `json:"events"`   // that were proved and read
	Through      time.Time `json:"through,omitzero"`
	Completeness string    `json:"completeness"` // complete or partial
	Gaps         []Gap     `json:"gaps"`
	Problems     []Problem `json:"problems"`
	MoreProblems int64     `json:"more_problems"`
}

// Complete reports whether every event was proved and understood, and nothing differed.
func (c *Coverage) Complete() bool { return len(c.Gaps) == 0 }

func (c *Coverage) problem(gap Gap, e *event, format string, args ...any) {
	c.add(Problem{Gap: gap, Line: e.line, Seq: e.place, Detail: fmt.Sprintf(format, args...)})
}

// add always describes the first problem of each kind.
func (c *Coverage) add(p Problem) {
	c.Completeness = "partial"
	switch {
	case !slices.Contains(c.Gaps, p.Gap):
		c.Gaps = append(c.Gaps, p.Gap)
	case len(c.Problems) >= maxProblems:
		c.MoreProblems++
		return
	}
	c.Problems = append(c.Problems, p)
}
