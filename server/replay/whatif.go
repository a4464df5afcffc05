package replay

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"

	"interlock/server/audit"
	"interlock/server/kernel"
	"interlock/server/policy"
)

// Candidate is a bundle to try in place of every bundle that a space had.
type Candidate struct {
	Space  string // by name or id
	Bundle *policy.Bundle
}

func (c Candidate) isFor(id uuid.UUID, name string) bool {
	return strings.EqualFold(c.Space, name) || c.Space == id.String()
}

// Impact is a what-if's totals.
type Impact struct {
	Coverage
	Space       string  `json:"space"`
	Bundle      string  `json:"bundle"`
	Decisions   int64   `json:"decisions"`
	Changed     int64   `json:"changed"`
	NotRecorded int64   `json:"not_recorded"` // decisions that lack facts which the candidate needs
	Refusals    int64   `json:"refusals"`     // which have no facts, and are not decided again
	Totals      []Total `json:"totals"`

	spaces map[uuid.UUID]string
}

// Total is how many decisions moved in one way, for one cause.
type Total struct {
	From  kernel.Effect `json:"from"`
	To    Verdict       `json:"to"`
	Cause string        `json:"cause"`
	Count int64         `json:"count"`
}

// CheckSpace returns an error if the candidate was never tried, since its space had no bundle to replace.
func (i *Impact) CheckSpace() error {
	for id, name := range i.spaces {
		if (Candidate{Space: i.Space}).isFor(id, name) {
			return nil
		}
	}
	return fmt.Errorf("no space %.100q had a bundle in this history; those that did are %q", i.Space, slices.Sorted(maps.Values(i.spaces)))
}

type whatIf struct {
	*history
	Impact
	report func(*Change) error
	// undone is the open executions whose recorded course the candidate would not have allowed.
	undone map[uuid.UUID]bool
	totals map[Total]int // places in Totals, by key with no count
}

// WhatIf decides an export's admissions under a candidate, and reports those
// that change. If ctx ends, it returns the totals so far with the error.
//
// The ledger is the one that the candidate would have had. A request whose
// effect stays the same follows its recorded course, approvals and refunds
// included, which is why an unchanged bundle changes nothing. One that is now
// held or denied is never charged. One that now goes ahead is charged at once.
func WhatIf(ctx context.Context, export io.Reader, trust audit.Trust, c Candidate, report func(*Change) error) (*Impact, error) {
	w := &whatIf{report: report, undone: map[uuid.UUID]bool{}, totals: map[Total]int{}}
	w.history = newHistory(&w.Coverage)
	w.Impact = Impact{Space: c.Space, Bundle: c.Bundle.Hash, spaces: w.history.spaces}
	w.instead = func(a *audit.Activation) *policy.Bundle {
		if c.isFor(a.SpaceID, a.Space) {
			return c.Bundle
		}
		return nil
	}
	err := w.walk(ctx, export, trust, w)
	slices.SortStableFunc(w.Totals, func(a, b Total) int { return int(b.Count - a.Count) })
	return &w.Impact, err
}

func (w *whatIf) refused(*event) error {
	w.Refusals++
	return nil
}

func (w *whatIf) step(e *event, before *kernel.Execution) error {
	id := e.record.Execution
	recorded, err := e.record.AsRecorded(e.At, before)
	if err != nil {
		return err
	}
	if before == nil {
		if err := w.admit(e, recorded.After); err != nil {
			return err
		}
	}
	if !w.undone[id] {
		w.kernel.Commit(recorded)
	}
	// A refund is remembered, since late evidence can take it back.
	if w.keep(e, recorded.After); recorded.After.Closed() && recorded.After.Charge != kernel.Nonexecution {
		delete(w.undone, id)
	}
	return nil
}

func (w *whatIf) admit(e *event, recorded *kernel.Execution) error {
	w.Decisions++
	step, err := w.apply(e, nil)
	var change *Change
	if err != nil {
		change = undecided(recorded, w.kernel.Bundle(recorded.Plan.Agent.SpaceID), err)
	} else if change = difference(&recorded.Decision, &step.After.Decision); change == nil {
		return nil
	}
	change.Admission, change.From = admissionOf(e, recorded.Plan), recorded.Decision.Effect
	w.count(change)

	if change.To != NotRecorded && change.To != Verdict(change.From) {
		w.undone[e.record.Execution] = true
		if change.To == Verdict(kernel.Eligible) {
			// Nothing says how it would have ended. It counts for a window, and claims nothing.
			charge := step.Charge()
			if charge.State == kernel.Unresolved {
				charge.State, charge.ConfirmedAt = kernel.Confirmed, e.At
			}
			w.kernel.Ledger.Put(*charge)
		}
	}
	return w.report(change)
}

func (w *whatIf) count(c *Change) {
	if c.To == NotRecorded {
		w.NotRecorded++
	} else {
		w.Changed++
	}
	key := Total{From: c.From, To: c.To, Cause: c.Cause}
	if _, seen := w.totals[key]; !seen {
		w.totals[key], w.Totals = len(w.Totals), append(w.Totals, key)
	}
	w.Totals[w.totals[key]].Count++
}
