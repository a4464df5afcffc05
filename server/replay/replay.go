// Package replay decides a log's requests again, from an export alone: under
// the bundles that were active, to compare with what was recorded, or under a
// candidate, to see what would change. It uses no database and no network.
package replay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"interlock/server/audit"
	"interlock/server/kernel"
	"interlock/server/wire"
)

// Report takes a replay's findings as they come.
type Report interface {
	Decision(*Decision) error
	Refusal(*Refusal) error
}

// Refusal is a request that was turned away before it could be decided.
type Refusal struct {
	Request
	Reason kernel.RefusalReason `json:"reason"`
	Detail string               `json:"detail"`
}

// Summary is a replay's totals.
type Summary struct {
	Coverage
	Decisions  int64                   `json:"decisions"`
	Effects    map[kernel.Effect]int64 `json:"effects"` // as recorded
	Outcomes   map[Outcome]int64       `json:"outcomes"`
	Refusals   int64                   `json:"refusals"`
	Steps      int64                   `json:"steps"`      // admissions, and every later step
	Mismatches int64                   `json:"mismatches"` // steps that the kernel took otherwise
}

type replayer struct {
	*history
	Summary
	report Report
	rows   rows
}

// Run replays an export. Whatever is wrong with its events is in the summary:
// an error means that the file could not be opened as evidence, or that the report failed.
func Run(ctx context.Context, export io.Reader, trust audit.Trust, report Report) (*Summary, error) {
	r := &replayer{report: report, Summary: Summary{Effects: map[kernel.Effect]int64{}, Outcomes: map[Outcome]int64{}}}
	r.history, r.rows = newHistory(&r.Coverage), newRows(r.emit)
	if err := r.walk(ctx, export, trust, r); err != nil {
		return nil, err
	}
	return &r.Summary, r.rows.flush()
}

func (r *replayer) emit(d *Decision) error {
	if r.Outcomes[d.Outcome]++; d.Was != "" {
		r.Outcomes[d.Was]--
	}
	return r.report.Decision(d)
}

func (r *replayer) refused(e *event) error {
	r.Refusals++
	return r.report.Refusal(&Refusal{Request: requestOf(e, e.refusal.Agent, e.refusal.Request), Reason: e.refusal.Reason, Detail: e.refusal.Detail})
}

// step decides again, and compares. After a mismatch it goes on from what was
// recorded, so that one difference is reported once and hides no other.
func (r *replayer) step(e *event, before *kernel.Execution) error {
	r.Steps++
	again, err := r.apply(e, before)
	step, difference := again, compare(e, again, err)
	if difference != "" {
		r.Mismatches++
		if e.record.Kernel != kernel.Version {
			difference += fmt.Sprintf(" (recorded by kernel %d; this is kernel %d)", e.record.Kernel, kernel.Version)
		}
		r.problem(Mismatch, e, "%s: %s", kernel.Ref(e.record.Number), difference)
		if step, err = e.record.AsRecorded(e.At, before); err != nil {
			return err
		}
	}
	r.kernel.Commit(step)
	r.keep(e, step.After)

	if before == nil {
		r.Decisions++
		r.Effects[e.record.Status.Decision.Effect]++
		r.rows.admit(newDecision(e, step.After, again))
	}
	return r.rows.update(e, step, difference == "")
}

// compare says how the kernel's step differs from the recorded one, if it does.
func compare(e *event, step *kernel.Step, err error) string {
	if err != nil {
		return "the kernel refuses this step: " + err.Error()
	}
	if step == nil {
		return "the kernel finds nothing to do"
	}
	was, now := e.record, step.Record()
	status, err := wire.Ordered(&now.Status)
	switch {
	case err != nil:
		return err.Error()
	case !bytes.Equal(e.status, status):
		return fmt.Sprintf("recorded %s, reproduced %s", e.status, status)
	case !bytes.Equal(was.Plan, now.Plan) || was.PlanHash != now.PlanHash || was.Execution != now.Execution || was.Number != now.Number:
		return "the recorded plan is not the one that its request, its facts and the active bundle make"
	case was.Bundle != now.Bundle:
		return fmt.Sprintf("it was checked again under bundle %.12s, and the active one was %.12s", was.Bundle, now.Bundle)
	case !slices.Equal(was.Transitions, now.Transitions):
		return fmt.Sprintf("recorded the transitions %v, reproduced %v", was.Transitions, now.Transitions)
	}
	return ""
}

// errUnusable is the answer to a record that passed its checks and still broke the kernel.
var errUnusable = errors.New("the record contradicts itself")

func (h *history) apply(e *event, before *kernel.Execution) (step *kernel.Step, err error) {
	defer func() {
		if recover() != nil {
			step, err = nil, errUnusable
		}
	}()
	return h.kernel.Apply(e.At, before, e.command)
}
