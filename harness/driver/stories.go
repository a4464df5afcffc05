// Package driver plays the trials' parts: the shipped Tines stories as the
// caller, and people in a real browser. It also uses grants and signs statements
// by hand, for the cases that do what no story would.
package driver

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"

	"interlock/harness/rig"
	"interlock/harness/story"
	"interlock/harness/trial"
)

const (
	governedAction = "interlock-governed-action.json"
	gate           = "interlock-gate.json"
	aiCaller       = "interlock-ai-caller.json"
)

// Exports is the files that Stories runs.
var Exports = []string{governedAction, gate, aiCaller}

// haste turns a story's 30 seconds into a tenth of one.
const haste = 300

// Stories is a caller that runs the exports which the gateway on trial offers for download.
type Stories struct {
	// Edit, if set, changes each export before it is imported.
	Edit func(export string) string
}

var failureEvent = regexp.MustCompile(`,\s*"emit_failure_event": true`)

// WithoutFailureEvents leaves every HTTP action at Tines' default, where no answer means no event.
func WithoutFailureEvents(export string) string { return failureEvent.ReplaceAllString(export, "") }

func (s Stories) Execute(t *trial.T, job trial.Job) trial.Outcome {
	return run(t, s.load(t, job, governedAction), executeTeam(job), inputs(job))
}

func (s Stories) Gate(t *trial.T, job trial.Job) trial.Outcome {
	vendor := job.Vendor
	return run(t, s.load(t, job, gate), story.Team{
		Resources:   story.Object{"interlock_origin": job.Origin, "interlock_gate_vendor_url": vendor.URL, "interlock_gate_key_id": vendor.KeyID},
		Credentials: story.Object{"interlock_gate_token": job.Token, "interlock_gate_vendor_token": vendor.Token, "interlock_gate_signing_key": vendor.PrivateKey},
	}, inputs(job))
}

func (s Stories) Triage(t *trial.T, job trial.Job, summary string) trial.Outcome {
	team := executeTeam(job)
	team.Stories, team.Model = []*story.Story{s.load(t, job, governedAction)}, scriptedModel
	t.Observe("the AI step is a script, and no model")
	return run(t, s.load(t, job, aiCaller), team, story.Object{
		"hostname": job.Target, "reference": job.Reference, "incident_id": job.Incident, "summary": summary, "wait_seconds": job.Wait.Seconds(),
	})
}

// scriptedModel also invents a reference and a host, which a story must ignore.
func scriptedModel(prompt string) string {
	if !strings.Contains(prompt, "ransomware") {
		return "I see nothing to worry about."
	}
	return `{"decision": "isolate", "rationale": "The ticket reports ransomware.", "reference": "INVENTED", "hostname": "invented.example"}`
}

func executeTeam(job trial.Job) story.Team {
	return story.Team{Resources: story.Object{"interlock_origin": job.Origin}, Credentials: story.Object{"interlock_token": job.Token}}
}

func inputs(job trial.Job) story.Object {
	return story.Object{
		"operation_ref": job.Operation, "target_kind": job.TargetKind, "target_value": job.Target,
		"reference": job.Reference, "incident_id": job.Incident, "wait_seconds": job.Wait.Seconds(),
	}
}

// Download returns an export as a Tines builder would get it.
func Download(t *trial.T, file string) string {
	answer, err := rig.Client{URL: t.Rig.URL}.Do(t.Context(), http.MethodGet, "/tines/"+file, nil)
	if t.Must(err); answer.Status != http.StatusOK {
		t.Fatalf("downloading %s answered %d", file, answer.Status)
	}
	return string(answer.Body)
}

func (s Stories) load(t *trial.T, job trial.Job, file string) *story.Story {
	export := Download(t, file)
	if s.Edit != nil {
		export = s.Edit(export)
	}
	if job.Vendor.Unguarded {
		export = WithoutFailureEvents(export)
	}
	loaded, err := story.Load([]byte(export))
	t.Must(err)
	return loaded
}

func run(t *trial.T, s *story.Story, team story.Team, body story.Object) (outcome trial.Outcome) {
	if !t.RealTime {
		team.Haste = haste
	}
	ran, err := team.Run(t.Context(), s, body)
	t.Must(err)
	switch last := ran.Events[len(ran.Events)-1].Action; len(ran.Exits) {
	case 0:
		t.Observe("%q stopped after %q, with no exit event", s.Name, last)
		return outcome
	case 1:
		exit, err := json.Marshal(ran.Exits[0])
		t.Must(err)
		t.Must(json.Unmarshal(exit, &outcome))
		t.Observe("%q exited: %s", s.Name, strings.Join(strings.Fields(outcome.Outcome+" "+outcome.State+" "+outcome.Code+" "+outcome.RequestRef), " "))
	default:
		t.Fatalf("%q exited %d times", s.Name, len(ran.Exits))
	}
	return outcome
}
