package replay

import (
	"slices"
	"testing"

	"github.com/google/uuid"

	"interlock/server/kernel"
)

func TestDecisionsOvertakeOnesThatStayOpenAndEachIsReportedOnce(t *testing.T) {
	t.Parallel()
	var reported []int64
	r := newRows(func(d *Decision) error {
		reported = append(reported, d.Seq)
		return nil
	})
	step := func(s *kernel.Step) {
		e := &event{place: s.After.Plan.Number}
		if s.Before == nil {
			r.admit(newDecision(e, s.After, s))
		}
		if err := r.update(e, s, true); err != nil {
			t.Fatal(err)
		}
	}
	admit := func(number int64, state kernel.State) *kernel.Execution {
		e := &kernel.Execution{Plan: &kernel.Plan{ExecutionID: uuid.New(), Number: number}, Status: kernel.Status{State: state}}
		step(&kernel.Step{After: e})
		return e
	}
	admit(1, kernel.PendingApproval)
	second := admit(2, kernel.PendingApproval)
	var want []int64
	for number := int64(3); number < 2*maxWaiting; number++ {
		admit(number, kernel.Denied)
		if want = append(want, number); len(r.waiting) > maxWaiting {
			t.Fatalf("%d decisions are held", len(r.waiting))
		}
	}
	step(&kernel.Step{Before: second, After: &kernel.Execution{Plan: second.Plan, Status: kernel.Status{State: kernel.Denied}}})
	if err := r.flush(); err != nil || !slices.Equal(reported, append(want, 2, 1)) {
		t.Errorf("reported %d decisions, ending with %v: %v", len(reported), reported[len(reported)-3:], err)
	}
}
