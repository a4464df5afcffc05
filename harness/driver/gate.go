package driver

import (
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"interlock/harness/rig"
	"interlock/harness/trial"
)

// actMargin is how much of its act window a grant must have left.
const actMargin = 30 * time.Second

// Grant is the part of a grant that an executor needs.
type Grant struct {
	ProviderOperation string         `json:"provider_operation"`
	Command           jsontext.Value `json:"provider_command"`
	ActExpiresAt      time.Time      `json:"act_expires_at"`
	ReportExpiresAt   time.Time      `json:"report_expires_at"`
	Secret            string         `json:"report_secret"`
	Binding           trial.Object   `json:"binding"`
}

// GrantIn returns the grant in an answer.
func GrantIn(t *trial.T, view rig.View) (g Grant) {
	if view.Checkpoint.Grant == nil {
		t.Fatalf("there is no grant in the answer: %d %s %s", view.Status, view.State, view.Code)
	}
	t.Must(json.Unmarshal(view.Checkpoint.Grant, &g))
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

func (caller) Gate(t *trial.T, job trial.Job) trial.Outcome {
	view, outcome := ask(t, job)
	if view.Checkpoint.Grant == nil {
		if outcome.State == "EXECUTED" {
			outcome.Message = "This reference was already recorded, and the vendor was not called."
		}
		return outcome
	}
	grant := GrantIn(t, view)
	if grant.Secret == "" {
		outcome.Outcome, outcome.Code = "needs_administrator", "REGRANTED_WITHOUT_SECRET"
		return outcome
	}
	report, vendorStatus := act(t, job.Vendor, grant)
	if report == nil {
		return trial.Outcome{}
	}

	settled := outcomeOf(job.Agent().Report(t.Context(), view.ExecutionID, report))
	switch settled.State {
	case "":
		settled = outcome
		settled.Outcome, settled.Code = "needs_administrator", "REPORT_NOT_ACCEPTED"
	case "INDETERMINATE":
		settled.Outcome, settled.Code = "needs_administrator", "VENDOR_OUTCOME_UNKNOWN"
	}
	settled.Reference, settled.Attempts, settled.VendorStatus = outcome.Reference, outcome.Attempts, vendorStatus
	return settled
}

// act calls the vendor at most once, and returns what can truly be reported.
func act(t *trial.T, vendor trial.Vendor, g Grant) (report trial.Object, vendorStatus *int) {
	notExecuted := func() trial.Object {
		return trial.Object{
			"report_secret": g.Secret, "outcome": "FAILED_NOT_EXECUTED", "reason": "CANCELLED_NOT_EXECUTED",
			"attestation": Attest(t, vendor, NotExecuted(g.Binding)),
		}
	}
	if time.Until(g.ActExpiresAt) <= actMargin {
		return notExecuted(), nil
	}
	answer, err := g.Act(t, vendor)
	switch status := answer.Status; {
	case err != nil && vendor.Unguarded:
		return nil, nil
	case err == nil && status == http.StatusOK:
		return JournalReport(t, g.Secret, answer.Body), &status
	case status == http.StatusBadRequest, status == http.StatusUnauthorized, status == http.StatusForbidden:
		return notExecuted(), &status
	}
	found, err := rig.Provider{Client: rig.Client{URL: vendor.URL, Token: vendor.Token}}.Journal(t.Context(), g.Command)
	if err == nil && found.Status == http.StatusOK {
		return JournalReport(t, g.Secret, found.Body), &answer.Status
	}
	return trial.Object{"report_secret": g.Secret, "outcome": "UNKNOWN", "reported_at": time.Now()}, &answer.Status
}
