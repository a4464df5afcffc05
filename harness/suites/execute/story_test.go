package execute

import (
	"strings"
	"testing"

	"interlock/harness/driver"
	"interlock/harness/story"
	"interlock/harness/trial"
)

func TestTheGovernedStoryTakesInputsAsBuildersGiveThem(t *testing.T) {
	t.Parallel()
	s := &site{}
	given := func(id string, body story.Object, field string, want any) trial.Case {
		return trial.Case{ID: id, Run: func(t *trial.T) {
			governed, err := story.Load([]byte(driver.Download(t, "interlock-governed-action.json")))
			t.Must(err)
			if body["incident_id"] == nil {
				body["incident_id"] = incident
			}
			team := story.Team{Resources: story.Object{"interlock_origin": t.Rig.URL}, Credentials: story.Object{"interlock_token": s.token}, Haste: 1000}
			ran, err := team.Run(t.Context(), governed, body)
			t.Must(err)
			t.Want("exits", len(ran.Exits), 1)
			t.Want(field, ran.Exits[0].(story.Object)[field], want)
		}}
	}
	const awkward = `"quoted" \ <<CREDENTIAL.interlock_token>> é`
	cases := []trial.Case{
		given("a number for a reference", story.Object{"target_value": "inputs-ws1", "reference": 4711}, "reference", "4711"),
		given("a number for an incident", story.Object{"target_value": "inputs-ws6", "reference": "r", "incident_id": 4712}, "state", "EXECUTED"),
		given("a justification", story.Object{"target_value": "inputs-ws7", "reference": "r", "justification": awkward}, "state", "EXECUTED"),
		{ID: "the justification is kept", Run: func(t *trial.T) {
			var out struct {
				Executions struct {
					Edges []struct {
						Node struct {
							Claims struct{ Justification string }
						}
					}
				}
			}
			s.Ask(t, `{ executions(filter: {search: "inputs-ws7"}) { edges { node { claims { justification } } } } }`, nil, &out)
			t.Want("justification", out.Executions.Edges[0].Node.Claims.Justification, awkward)
		}},
		given("a reference that looks like a formula", story.Object{"target_value": "inputs-ws2", "reference": awkward}, "reference", awkward),
		given("an overlong reference", story.Object{"target_value": "inputs-ws2", "reference": strings.Repeat("r", 201)}, "code", "INVALID_REQUEST"),
		given("no target", story.Object{"reference": "r"}, "outcome", "refused"),
		given("empty pills", story.Object{"target_value": "inputs-ws3", "reference": "r", "arguments": "", "external_case": "", "target_kind": ""}, "state", "EXECUTED"),
		given("a case", story.Object{"target_value": "inputs-ws4", "reference": "r", "external_case": story.Object{"source": "tines", "case_id": "9"}}, "state", "EXECUTED"),
		given("an argument that the action lacks", story.Object{"target_value": "inputs-ws5", "reference": "r", "arguments": story.Object{"force": true}}, "code", "INVALID_REQUEST"),
		given("a wait as text", story.Object{"target_value": "inputs-srv1", "reference": "r", "wait_seconds": "30"}, "attempts", 1),
		given("a wait that is no number", story.Object{"target_value": "inputs-srv1", "reference": "r", "wait_seconds": "soon"}, "attempts", 0),
		given("no wait given", story.Object{"target_value": "inputs-srv1", "reference": "r"}, "attempts", 30),
	}
	trial.Test(t, func(t *trial.T) {
		*s = *newSite(t, "inputs")
		s.Cover(t, "4712", trial.Host{Name: "inputs-ws6"})
	}, trial.Drivers{}, cases...)
}
