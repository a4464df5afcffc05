package console

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"interlock/harness/browser"
	"interlock/harness/rig"
)

func TestAReviewerSeesTheSignalAndIsToldWhenItsSourceIsRevoked(t *testing.T) {
	t.Parallel()
	own := rig.StartFor(t, "--no-samples")
	answer, err := rig.Client{URL: own.URL, Token: own.SignalToken}.Do(t.Context(), http.MethodPost, "/v1/signals", map[string]any{
		"schema_version": "execbound.security-signal.v1", "capability": "resource_compromise.v1", "source_event_id": "console-1",
		"producer": map[string]any{"name": "sensor-feed", "version": "2.1"}, "verdict": "None", "confidence": 1000,
		"subject":     map[string]any{"kind": "resource", "account_id": own.AccountID, "provider": "mock_crowdstrike", "resource_type": "endpoint", "provider_id": "ws9"},
		"observed_at": time.Now().UTC().Format(time.RFC3339), "attributes": map[string]any{"mde_machine_id": "never-shown"},
	})
	if err != nil || answer.Status != http.StatusAccepted {
		t.Fatal(answer, err)
	}
	request := rig.Isolate("ws9", "UNCORROBORATED")
	request.Operation, request.ClaimedContext = "isolate.corroborated", map[string]any{"incident_id": "INC-1001"}
	held := ask(t, own.Agent(own.Agents.A), request, "PENDING_APPROVAL")

	tab := signedIn(t, own, own.Reviewer, browser.Phone, held.ApprovalURL)
	must(t, tab.Sees("no_detection", "MDE lab", "resource_compromise.v1", "1000 of 1000", "sensor-feed 2.1", "Received"))
	lacks(t, tab.GetByText("never-shown"), "a signal's attribute")
	inspect(t, tab, "signal-phone")

	administer(t, own, `mutation { revokeSource(id: "MDE lab") { id } }`, nil)
	must(t, tab.Press("Add a comment"))
	must(t, tab.Enter("Comment", "The owner confirmed it"))
	must(t, tab.Press("Approve"))
	must(t, tab.Sees("Went stale", "was withdrawn while it was held"))
	lacks(t, tab.Button("Approve"), "an Approve button")
	inspect(t, tab, "stale-phone")
}

func TestAReviewerIsWarnedOfEachUnknownFactAndDenies(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "hosts.csv")
	must(t, os.WriteFile(file, []byte("provider_id,hostname\nmystery,mystery.demo.example\n"), 0o600))
	_, err := demo.CLI(t.Context(), "inventory", "import", file, "--account", "endpoints")
	must(t, err)
	agent, request := demo.Agent(demo.Agents.A), rig.Isolate("mystery", "UNKNOWN")
	held := ask(t, agent, request, "PENDING_APPROVAL")

	tab := signedIn(t, demo, demo.Reviewer, browser.Phone, held.ApprovalURL)
	must(t, tab.Sees("Role is unknown", "Environment is unknown", "Criticality is unknown"))
	inspect(t, tab, "unknown-phone")
	must(t, tab.Press("Add a comment"))
	must(t, tab.Enter("Comment", "Classify it first"))
	must(t, tab.Press("Deny"))
	must(t, tab.Sees("refused it", "Classify it first"))
	ask(t, agent, request, "DENIED")
}
