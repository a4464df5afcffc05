package console

import (
	"os"
	"strings"
	"testing"

	"interlock/harness/browser"
	"interlock/harness/rig"
)

func TestAnAnalystTakesASliceOfActivityAndProofThatVerifiesOffline(t *testing.T) {
	t.Parallel()
	analyst := rig.Login{Email: "auditor@demo.example", Password: "an auditor's password"}
	administer(t, demo, `mutation { createPerson(input: {email: "`+analyst.Email+`", password: "`+analyst.Password+`", roles: [ANALYST]}) { id } }`, nil)
	agent := demo.Agent(demo.Agents.A)
	ask(t, agent, rig.Isolate("ws150", "=1+1"), "EXECUTED")
	ask(t, agent, rig.Isolate("nowhere", "<b>refused</b>"), "")

	tab := signedIn(t, demo, analyst, browser.Desktop, "/activity?tab=refused")
	must(t, tab.Sees("endpoint.isolate nowhere.demo.example", "<b>refused</b>"))
	inspectBothWidths(t, tab, "refused")
	follow(t, tab, "Decided")
	must(t, tab.Choose("State", "Executed"))
	must(t, tab.Enter("Search activity", "ws150"))
	must(t, tab.Locator("a[download][href*=ws150]").WaitFor())
	csv, err := os.ReadFile(download(t, tab, link(tab, "Download CSV")))
	if err != nil || strings.Count(string(csv), "\n") != 2 || !strings.Contains(string(csv), "'=1+1") {
		t.Errorf("the file is %s (%v)", csv, err)
	}

	follow(t, tab, "Isolate endpoint ws150.demo.example")
	receipt := download(t, tab, tab.Button("Download receipt"))
	follow(t, tab, "Events and key")
	must(t, tab.Sees("Execution admitted", "Execution settled"))
	follow(t, tab, "Export and verify")
	key := download(t, tab, tab.Button("Download the key"))
	checkpoint := download(t, tab, tab.Button("Download the checkpoint"))
	export := download(t, tab, link(tab, "Export the whole log"))
	for _, args := range [][]string{{"audit", "verify", receipt}, {"audit", "verify", export, "--since", checkpoint}, {"replay", export}} {
		_, err := demo.CLIAs(t.Context(), "", append(args, "--key", key)...)
		must(t, err)
	}
}
