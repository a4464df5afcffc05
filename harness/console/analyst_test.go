package console

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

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

func TestActivityAndItsFileAreCutToWholeDays(t *testing.T) {
	t.Parallel()
	var out struct{ Execution struct{ CreatedAt time.Time } }
	administer(t, demo, `{ execution(id: "EB-1") { createdAt } }`, &out)
	day := func(later int) string {
		return out.Execution.CreatedAt.Local().AddDate(0, 0, later).Format(time.DateOnly)
	}

	tab := signedIn(t, demo, demo.Admin, browser.Desktop, "/activity?q=EB-1")
	must(t, tab.Choose("Time", "Between dates"))
	must(t, tab.Enter("To", day(-1)))
	must(t, tab.Sees("Nothing matches"))
	if csv, err := os.ReadFile(download(t, tab, link(tab, "Download CSV"))); err != nil || strings.Count(string(csv), "\n") != 1 {
		t.Errorf("the file is %s (%v)", csv, err)
	}
	must(t, tab.Enter("To", day(0)))
	must(t, tab.Enter("From", day(0)))
	must(t, tab.WaitForURL(regexp.MustCompile("from="+day(0))))
	must(t, tab.Visit(tab.URL()))
	must(t, tab.Sees("SAMPLE-1"))
	inspectBothWidths(t, tab, "between-dates")
	must(t, tab.Enter("From", day(1)))
	must(t, tab.Sees("Nothing matches"))
}
