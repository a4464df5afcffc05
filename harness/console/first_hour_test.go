package console

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"interlock/harness/browser"
	"interlock/harness/rig"
)

var setupLink = regexp.MustCompile(`/setup#[\w-]+`)

// firstVisit starts `interlock serve` on an empty database, and follows the link that it prints.
func firstVisit(t *testing.T) (*rig.Rig, *browser.Tab) {
	t.Helper()
	r, err := rig.StartEmpty(t.Context(), "")
	must(t, err)
	t.Cleanup(func() {
		if err := r.Close(); err != nil {
			t.Error(err)
		}
	})
	tab := open(t, r, browser.Desktop, "/")
	must(t, tab.Visit(setupLink.FindString(r.Gateway.Log())))
	const password = "the first administrator's password"
	fill(t, tab, map[string]string{"Organisation": "acme", "Email": "admin@acme.example", "Password": password, "Password again": password})
	must(t, tab.Press("Set up"))
	must(t, tab.Sees("Get to your first governed action"))
	return r, tab
}

func TestAnEmptyInstallReachesAGovernedActionByClicksAndOneCurlLine(t *testing.T) {
	t.Parallel()
	r, tab := firstVisit(t)
	must(t, tab.Press("New account"))
	fill(t, tab, map[string]string{
		"Name": "laptops", "Provider": "mock_crowdstrike", "Address": r.ProviderURL, "Dispatch token": r.ProviderToken,
		"Control token": r.ProviderControlToken, "Journal key id": r.ProviderKeyID, "Journal key": r.ProviderJournalKey,
	})
	must(t, tab.Press("Add account"))

	must(t, tab.Press("Add one by hand"))
	fill(t, tab, map[string]string{"Hostname": "laptop1.acme.example", "Id at the provider": "a1"})
	must(t, tab.Choose("Role", "Workstation"))
	inspect(t, tab, "first-host-desktop")
	confirm(t, tab, "Add")

	must(t, tab.Press("Use the starter policy"))
	inspect(t, tab, "first-policy-desktop")
	confirm(t, tab, "Activate")

	must(t, tab.Press("New agent"))
	must(t, tab.Enter("Name", "triage"))
	must(t, tab.Press("Add agent"))

	must(t, tab.Choose("Target", "laptop1.acme.example (workstation)"))
	must(t, tab.Sees("Waiting for the request"))
	inspectBothWidths(t, tab, "first-request")
	must(t, tab.Context().GrantPermissions([]string{"clipboard-read", "clipboard-write"}))
	must(t, tab.Press("Copy the command"))
	must(t, tab.Sees("Copied the command"))
	line, err := tab.Evaluate("navigator.clipboard.readText()")
	must(t, err)
	answer, err := exec.CommandContext(t.Context(), "sh", "-c", line.(string)).Output()
	if err != nil || !strings.Contains(string(answer), `"EXECUTED"`) {
		t.Fatalf("the line answered %s (%v)", answer, err)
	}

	must(t, tab.Sees("Your first action was executed", "1 executed"))
	inspect(t, tab, "first-done-desktop")
	if stats, err := r.Provider().Stats(t.Context()); err != nil || stats.Mutations["a1"] != 1 {
		t.Errorf("the provider saw %v (%v)", stats, err)
	}
	follow(t, tab, "See why")
	must(t, tab.Sees("Isolate endpoint laptop1.acme.example", "manage-endpoints"))
}

func TestEveryPageOfANewTenantSaysWhatToDoNext(t *testing.T) {
	t.Parallel()
	_, tab := firstVisit(t)
	for _, page := range [][2]string{
		{"Overview", "Connect an account"}, {"Approvals", "Waiting"}, {"Activity", "No agent has asked"}, {"Impact", "No limit is in force"},
		{"Policies", "Connect an account first"}, {"Signals", "Register your EDR"}, {"Inventory", "Connect a provider account"},
		{"Agents", "No agents yet"}, {"Connections", "No provider accounts yet"}, {"Audit", "Tenant created"},
	} {
		must(t, tab.Field("Pages").GetByText(page[0]).Click())
		must(t, tab.Sees(page[1]))
		must(t, tab.AwaitData())
		for _, screen := range []browser.Screen{browser.Phone, browser.Desktop} {
			must(t, tab.SetViewportSize(screen.Width, screen.Height))
			must(t, tab.CheckOverflow())
			must(t, tab.Photograph("empty-"+strings.ToLower(page[0])+"-"+screen.Name))
		}
	}
}
