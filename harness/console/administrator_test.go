package console

import (
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/mxschmitt/playwright-go"

	"interlock/harness/browser"
	"interlock/harness/rig"
)

func TestANewAgentsCurlLineWorksAndSearchFindsTheResult(t *testing.T) {
	t.Parallel()
	tab := signedIn(t, demo, demo.Admin, browser.Desktop, "/agents")
	must(t, tab.Press("New agent"))
	must(t, tab.Enter("Name", "not/a/name"))
	must(t, tab.Press("Add agent"))
	must(t, tab.Locator("[name=name][aria-invalid=true]").WaitFor())
	must(t, tab.Photograph("field-error-desktop"))
	must(t, tab.Enter("Name", "phishing story"))
	must(t, tab.Press("Add agent"))
	line, err := tab.GetByText("curl -s").InnerText()
	must(t, err)
	inspect(t, tab, "token-desktop")
	must(t, tab.Press("Done"))

	answer, err := exec.CommandContext(t.Context(), "sh", "-c", strings.Replace(line, "HOSTNAME", "ws7", 1)).Output()
	if err != nil || !strings.Contains(string(answer), `"EXECUTED"`) {
		t.Fatalf("the line answered %s (%v)", answer, err)
	}
	must(t, tab.Keyboard().Press("/"))
	must(t, tab.GetByPlaceholder("Find a host").Fill("ws7"))
	must(t, tab.Sees("Isolate endpoint ws7.demo.example"))
	inspect(t, tab, "search-desktop")
	must(t, tab.Keyboard().Press("Enter"))
	must(t, tab.Sees("asked by the agent phishing story", "Provider verified", "Enforced by the provider"))
}

func TestAnAccountIsAddedByForm(t *testing.T) {
	t.Parallel()
	tab := signedIn(t, demo, demo.Admin, browser.Desktop, "/connections")
	must(t, tab.Press("New account"))
	for label, text := range map[string]string{"Name": "laptops", "Provider": "in_house", "Journal key id": "k1", "Journal key": "short"} {
		must(t, tab.Enter(label, text))
	}
	must(t, tab.Press("Add account"))
	must(t, tab.Locator("[name='secrets.journal_key'][aria-invalid=true]").WaitFor())
	must(t, tab.Enter("Journal key", "long enough to be a key"))
	must(t, tab.Press("Add account"))
	must(t, tab.Sees("Added laptops", "in_house"))
}

func TestAnAdministratorStopsEveryAgentAndWritesOffAGrant(t *testing.T) {
	t.Parallel()
	own := rig.StartFor(t, "--no-samples")
	admin := rig.Client{URL: own.URL, Token: own.AdminToken}
	must(t, admin.GraphQL(t.Context(), `mutation { updateSettings(input: {actSeconds: 1, reportSeconds: 1}) { id } }`, nil, nil))
	request := rig.Isolate("ws1", "NEVER-REPORTED")
	request.Operation = "gate.endpoint.isolate"
	ask(t, own.Agent(own.Agents.Gate), request, "DISPATCH_COMMITTED")

	tab := signedIn(t, own, own.Admin, browser.Desktop, "/activity")
	must(t, tab.Press("Stop all agents"))
	must(t, tab.Enter("Reason", "A story is looping"))
	must(t, tab.Press("Stop"))
	must(t, tab.Sees("Every agent is stopped", "A story is looping", "1 execution needs a person"))
	inspect(t, tab, "stopped-desktop")
	if view, err := own.Agent(own.Agents.A).Execute(t.Context(), rig.Isolate("ws2", "STOPPED")); err != nil || view.Status != http.StatusLocked {
		t.Errorf("a stopped agent got %s (%v)", view.Answer, err)
	}

	must(t, tab.Visit("/activity?open=EB-1"))
	must(t, tab.Press("Settle"))
	_, err := tab.Field("How").SelectOption(playwright.SelectOptionValues{Labels: &[]string{"Write it off"}})
	must(t, err)
	must(t, tab.Enter("Reason", "The story was deleted"))
	inspect(t, tab, "settle-desktop")
	must(t, tab.Press("Write off"))
	must(t, tab.Sees("An administrator wrote it off"))
	must(t, tab.Visit("/agents"))

	must(t, tab.Press("Resume"))
	must(t, tab.GetByRole("dialog").GetByText("Resume", playwright.LocatorGetByTextOptions{Exact: new(true)}).Click())
	must(t, tab.Sees("Stop all agents"))
	ask(t, own.Agent(own.Agents.A), rig.Isolate("ws2", "RESUMED"), "EXECUTED")
}
