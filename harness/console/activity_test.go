package console

import (
	"crypto/ed25519"
	"encoding/hex"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/mxschmitt/playwright-go"

	"interlock/harness/browser"
	"interlock/harness/driver"
	"interlock/harness/rig"
)

func TestActivityPagesAndKeepsItsFiltersInTheURL(t *testing.T) {
	t.Parallel()
	own := rig.StartFor(t, "--no-samples")
	administer(t, own, `mutation { createSpace(name: "elsewhere") { id } }`, nil)
	ask(t, own.Agent(own.Agents.A), rig.Isolate("ws1", "OLDEST"), "EXECUTED")
	for i := range 50 {
		ask(t, own.Agent(own.Agents.B), rig.Isolate("dc1", fmt.Sprint("LOOP-", i)), "DENIED")
	}
	tab := signedIn(t, own, own.Admin, browser.Desktop, "/activity")
	must(t, tab.Press("Load more"))
	must(t, tab.Sees("OLDEST", "LOOP-49"))

	must(t, tab.Choose("Time", "Last hour"))
	must(t, tab.Choose("Agent", "a"))
	must(t, tab.Enter("Search activity", "ws1"))
	must(t, tab.WaitForURL("**/activity?period=1h&agent=a&q=ws1"))
	must(t, tab.Visit(tab.URL()))
	must(t, tab.Sees("OLDEST"))
	lacks(t, tab.GetByText("LOOP-"), "another agent's request")
	must(t, tab.Choose("Space", "elsewhere"))
	must(t, tab.Sees("Nothing matches"))
}

func TestAnAdministratorStopsEveryAgentAndSettlesTwoGrants(t *testing.T) {
	t.Parallel()
	own := rig.StartFor(t, "--no-samples")
	administer(t, own, `mutation { updateSettings(input: {actSeconds: 1, reportSeconds: 1}) { id } }`, nil)
	for _, host := range []string{"ws1", "ws2"} {
		request := rig.Isolate(host, "UNREPORTED-"+host)
		request.Operation = "gate.endpoint.isolate"
		ask(t, own.Agent(own.Agents.Gate), request, "DISPATCH_COMMITTED")
	}

	tab := signedIn(t, own, own.Admin, browser.Desktop, "/activity")
	must(t, tab.Press("Stop all agents"))
	must(t, tab.Enter("Reason", "A story is looping"))
	must(t, tab.Press("Stop"))
	must(t, tab.Sees("Every agent is stopped", "A story is looping", "2 executions need a person"))
	inspect(t, tab, "stopped-desktop")
	if view, err := own.Agent(own.Agents.A).Execute(t.Context(), rig.Isolate("ws3", "STOPPED")); err != nil || view.Status != http.StatusLocked {
		t.Errorf("a stopped agent got %s (%v)", view.Answer, err)
	}

	startSettling(t, tab, "EB-1", "Write it off")
	must(t, tab.Press("Write off"))
	must(t, tab.Sees("An administrator wrote it off"))
	settleByStatement(t, tab, "EB-2")

	must(t, tab.Press("Close"))
	must(t, tab.Press("Resume"))
	confirm(t, tab, "Resume")
	must(t, tab.Sees("Stop all agents"))
	ask(t, own.Agent(own.Agents.A), rig.Isolate("ws3", "RESUMED"), "EXECUTED")
}

func startSettling(t *testing.T, tab *browser.Tab, ref, how string) {
	t.Helper()
	must(t, tab.Visit("/activity?open="+ref))
	must(t, tab.Press("Settle"))
	must(t, tab.Choose("How", how))
	must(t, tab.Enter("Reason", "The story was deleted"))
}

// settleByStatement registers a key, and signs the values that the form shows.
func settleByStatement(t *testing.T, tab *browser.Tab, ref string) {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	must(t, tab.Visit("/settings?tab=account"))
	must(t, tab.Press("Add key"))
	must(t, tab.Enter("Public key", hex.EncodeToString(public)))
	must(t, tab.Enter("Key id", "laptop"))
	confirm(t, tab, "Add key")
	must(t, tab.Sees("May refund"))

	startSettling(t, tab, ref, "Paste a journal or a signed statement")
	must(t, tab.GetByText("The values that a statement must contain").Click())
	shown, err := tab.Locator("pre", playwright.PageLocatorOptions{HasText: "intent_hash"}).InnerText()
	must(t, err)
	var binding map[string]any
	must(t, json.UnmarshalRead(strings.NewReader(shown), &binding))
	record := map[string]any{"domain": "execbound.executor.outcome", "version": 1, "key_id": "laptop", "record": driver.NotExecuted(binding)}
	signed, err := json.Marshal(record, json.Deterministic(true))
	must(t, err)
	delete(record, "domain")
	record["signature"] = hex.EncodeToString(ed25519.Sign(private, signed))
	text, err := json.Marshal(record)
	must(t, err)

	must(t, tab.Enter("Journal or statement", string(text)))
	inspect(t, tab, "settle-desktop")
	confirm(t, tab, "Settle")
	must(t, tab.Sees("Not executed", "Attested", "Refunded"))
}
