package console

import (
	"crypto/ed25519"
	"encoding/hex"
	"net/http"
	"testing"

	"github.com/mxschmitt/playwright-go"

	"interlock/harness/browser"
	"interlock/harness/faultproxy"
	"interlock/harness/rig"
)

// pressIn clicks a button in the row that has this text.
func pressIn(t *testing.T, tab *browser.Tab, row, name string) {
	t.Helper()
	must(t, tab.Button(name).And(tab.Locator("tr, li", playwright.PageLocatorOptions{HasText: row}).Locator("button")).Click())
}

func answers(t *testing.T, client rig.Client, status int) {
	t.Helper()
	if answer, err := client.Do(t.Context(), http.MethodGet, "/v1/me", nil); err != nil || answer.Status != status {
		t.Fatalf("wanted %d, and got %s (%v)", status, answer, err)
	}
}

func TestAnAgentIsMovedToANewSpaceLosesAKeyAndIsDisabled(t *testing.T) {
	t.Parallel()
	own := rig.StartFor(t, "--no-samples")
	tab := signedIn(t, own, own.Admin, browser.Desktop, "/settings?tab=spaces")
	must(t, tab.Press("New space"))
	must(t, tab.Enter("Name", "emea"))
	must(t, tab.Press("Add space"))
	must(t, tab.Sees("emea"))

	follow(t, tab, "Agents")
	follow(t, tab, "a")
	must(t, tab.Press("Edit"))
	must(t, tab.Choose("Space", "emea"))
	must(t, tab.Enter("Groups", "soc, night shift"))
	confirm(t, tab, "Save")
	must(t, tab.Sees("night shift"))
	agent := own.Agent(own.Agents.A)
	if view, err := agent.Execute(t.Context(), rig.Isolate("ws1", "MOVED")); err != nil || view.Code != "NO_ACTIVE_BUNDLE" {
		t.Errorf("in a space with no bundle, it got %s (%v)", view.Answer, err)
	}

	public, _, err := ed25519.GenerateKey(nil)
	must(t, err)
	must(t, tab.Press("Add key"))
	must(t, tab.Enter("Public key", hex.EncodeToString(public)))
	confirm(t, tab, "Add key")
	must(t, tab.Press("Retire"))
	confirm(t, tab, "Retire")
	must(t, tab.Sees("No signing keys"))

	for _, step := range []struct {
		verb, next string
		status     int
	}{{"Disable", "Enable", http.StatusUnauthorized}, {"Enable", "Disable", http.StatusOK}} {
		must(t, tab.Press(step.verb))
		confirm(t, tab, step.verb)
		must(t, tab.Button(step.next).WaitFor())
		answers(t, agent.Client, step.status)
	}
}

func TestDeadlinesAreSavedAndAPersonIsEditedAndRemoved(t *testing.T) {
	t.Parallel()
	own := rig.StartFor(t, "--no-samples")
	tab := signedIn(t, own, own.Admin, browser.Desktop, "/settings?tab=deadlines")
	must(t, tab.Enter("Seconds to report", "60"))
	must(t, tab.Press("Save"))
	must(t, tab.Locator("[name=reportSeconds][aria-invalid=true]").WaitFor())
	fill(t, tab, map[string]string{"Seconds to report": "3600", "Seconds to approve": "7200"})
	must(t, tab.Press("Save"))
	must(t, tab.Sees("Saved the deadlines"))
	held := ask(t, own.Agent(own.Agents.A), rig.Isolate("srv1", "HELD"), "PENDING_APPROVAL")
	reviewer := signedIn(t, own, own.Reviewer, browser.Phone, held.ApprovalURL)
	must(t, reviewer.Sees("1 h 5"))

	must(t, tab.Visit("/settings"))
	pressIn(t, tab, own.Admin.Email, "Remove")
	confirm(t, tab, "Remove")
	must(t, tab.Sees("last administrator"))
	must(t, tab.Press("Cancel"))

	pressIn(t, tab, own.Reviewer.Email, "Edit")
	must(t, tab.Enter("Approver groups", "on-call"))
	confirm(t, tab, "Save")
	must(t, tab.Sees("as on-call"))
	pressIn(t, tab, own.Reviewer.Email, "Remove")
	confirm(t, tab, "Remove")
	must(t, tab.Sees("Removed "+own.Reviewer.Email))
	must(t, reviewer.Sees("Your sign-in has ended"))
}

func TestAnAccountIsPointedElsewhereAndItsProviderIsAskedAgain(t *testing.T) {
	t.Parallel()
	own := rig.StartFor(t, "--no-samples")
	proxy := faultproxy.Start(own.ProviderURL)
	t.Cleanup(proxy.Close)
	tab := signedIn(t, own, own.Admin, browser.Desktop, "/connections?open=endpoints")
	must(t, tab.Press("Edit endpoints"))
	fill(t, tab, map[string]string{
		"Address": proxy.URL, "Dispatch token": own.ProviderToken, "Control token": own.ProviderControlToken, "Journal key": own.ProviderJournalKey,
	})
	confirm(t, tab, "Save")
	must(t, tab.Sees("Saved endpoints"))

	// Nobody uses this grant, so only the provider's promise not to run it can settle it.
	administer(t, own, `mutation { updateSettings(input: {actSeconds: 1, reportSeconds: 1}) { id } }`, nil)
	request := rig.Isolate("ws1", "UNUSED")
	request.Operation = "gate.endpoint.isolate"
	ask(t, own.Agent(own.Agents.Gate), request, "DISPATCH_COMMITTED")
	must(t, tab.Visit("/activity"))
	must(t, tab.Sees("needs a person"))
	startSettling(t, tab, "EB-1", "Ask the provider again")
	confirm(t, tab, "Settle")
	must(t, tab.Sees("no record of the command"))
	inspect(t, tab, "ask-again-desktop")
	must(t, tab.GetByLabel("Have it promise").Check())
	confirm(t, tab, "Settle")
	must(t, tab.Sees("Not executed", "Provider verified", "Refunded"))
	if len(proxy.Requests()) == 0 {
		t.Error("the provider was not asked at its new address")
	}
}
