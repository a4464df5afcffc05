package suites_test

import (
	"strings"
	"testing"

	"interlock/harness/driver"
	"interlock/harness/suites/execute"
	"interlock/harness/suites/gate"
	"interlock/harness/trial"
)

// defect is one that a live trial found in a story.
type defect struct {
	edit    func(export string) string
	failure string
}

// planted is a caller whose stories have the defect that belongs to the case in progress.
type planted map[string]defect

func (p planted) stories(t *trial.T) driver.Stories { return driver.Stories{Edit: p[t.ID].edit} }

func (p planted) Execute(t *trial.T, job trial.Job) trial.Outcome {
	return p.stories(t).Execute(t, job)
}
func (p planted) Gate(t *trial.T, job trial.Job) trial.Outcome { return p.stories(t).Gate(t, job) }

func (p planted) Triage(t *trial.T, job trial.Job, summary string) trial.Outcome {
	return p.stories(t).Triage(t, job, summary)
}

func TestEachDefectOfTheLiveTrialsFailsItsCase(t *testing.T) {
	t.Parallel()
	replacing := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	defects := planted{
		"E06": {
			replacing(`GET(DATE_DIFF(prepare.started_at, NOW()), \"seconds\")`, `DATE_DIFF(prepare.started_at, NOW(), \"seconds\")`),
			"wrong number of arguments (given 3, expected 2)",
		},
		"E10": {replacing("body.approval_state", "body.approval.state", "body.approval_url", "body.approval.url"), "approval_state: got , want PENDING"},
		// EXECUTED is final only if this very run reported it.
		"G07": {replacing(`\"EXECUTED\", \"final\"`, `\"EXECUTED\", IF(IS_PRESENT(receipt), \"final\", \"refused\")`), "outcome: got refused, want final"},
		"G11": {driver.WithoutFailureEvents, "outcome: got , want final"},
	}
	for _, suite := range []trial.Suite{execute.Suite, gate.Suite} {
		for _, r := range run(t, suite, defects, "E06", "E10", "G07", "G11") {
			d, broken := defects[r.ID]
			if broken != (r.Failure != "") || !strings.Contains(r.Failure, d.failure) || broken != (len(r.Traces) > 0) {
				t.Errorf("%s has the failure %q and %d traces, want the failure %q", r.ID, r.Failure, len(r.Traces), d.failure)
			}
			delete(defects, r.ID)
		}
	}
	if len(defects) > 0 {
		t.Errorf("%d defects were never tried", len(defects))
	}
}
