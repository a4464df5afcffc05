package driver

import (
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"interlock/harness/rig"
	"interlock/harness/trial"
)

// Grant is the part of a grant that a case needs, to use or misuse it by hand.
type Grant struct {
	ProviderOperation string         `json:"provider_operation"`
	Command           jsontext.Value `json:"provider_command"`
	ActExpiresAt      time.Time      `json:"act_expires_at"`
	Secret            string         `json:"report_secret"`
	Binding           trial.Object   `json:"binding"`
}

// GrantIn returns the grant in an answer.
func GrantIn(t *trial.T, view rig.View) (g Grant) {
	if view.Checkpoint.Grant == nil {
		t.Fatalf("there is no grant in the answer: %d %s %s", view.Status, view.State, view.Code)
	}
	t.Must(json.Unmarshal(view.Checkpoint.Grant, &g))
	t.Secret(g.Secret)
	return g
}

// Act sends a grant's command to the vendor.
func (g Grant) Act(t *trial.T, vendor trial.Vendor) (rig.Answer, error) {
	return rig.Client{URL: vendor.URL, Token: vendor.Token}.Do(t.Context(), http.MethodPost, "/v1/"+g.ProviderOperation, g.Command)
}

// JournalReport returns the report that a journal supports.
func JournalReport(t *trial.T, secret string, journal jsontext.Value) trial.Object {
	var j struct {
		Record struct {
			Outcome string `json:"outcome"`
		} `json:"record"`
	}
	t.Must(json.Unmarshal(journal, &j))
	report := trial.Object{"report_secret": secret, "outcome": "FAILED_NOT_EXECUTED", "reason": j.Record.Outcome, "journal": journal}
	if j.Record.Outcome == "EXECUTED" {
		report["outcome"] = "EXECUTED"
	}
	return report
}
