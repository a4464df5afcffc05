package console

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"interlock/harness/browser"
	"interlock/harness/rig"
)

func TestARunawayAgentIsSeenStoppedAndTracedFromTheFirstPage(t *testing.T) {
	t.Parallel()
	r := rig.StartFor(t, "--no-samples", "--limit", "6")
	calm, wild := r.Agent(r.Agents.A), r.Agent(r.Agents.B)
	ask(t, calm, rig.Isolate("ws100", "routine"), "EXECUTED")
	ask(t, calm, rig.Isolate("srv1", "held"), "PENDING_APPROVAL")
	tab := signedIn(t, r, r.Admin, browser.Desktop, "/")
	must(t, tab.Sees("1 of 6"))

	for i := 1; i <= 25; i++ {
		_, err := wild.Execute(t.Context(), rig.Isolate(fmt.Sprint("ws", i), fmt.Sprint("loop-", i)))
		must(t, err)
	}
	must(t, tab.Sees("6 of 6", "Capacity frees"))
	busiest := tab.Field("Busiest agents").Locator("tbody tr").First()
	must(t, busiest.GetByText("5 executed, 20 denied").WaitFor())
	must(t, busiest.GetByRole("button").Click())
	must(t, tab.Sees("Stop the agent b?"))
	confirm(t, tab, "Stop")
	must(t, tab.Sees("The agent b is stopped"))
	if view, err := wild.Execute(t.Context(), rig.Isolate("ws26", "loop-26")); err != nil || view.Status != http.StatusLocked {
		t.Fatalf("a stopped agent got %s (%v)", view.Answer, err)
	}
	ask(t, calm, rig.Isolate("dc1", "still decided"), "DENIED")
	inspectBothWidths(t, tab, "runaway")

	follow(t, tab, "b")
	must(t, tab.Sees("What the agent b touched", "ws1.demo.example", "ws5.demo.example"))
	lacks(t, tab.GetByText("ws6.demo.example").Or(tab.GetByText("ws100.demo.example")), "a host that the agent did not touch")
	csv, err := os.ReadFile(download(t, tab, link(tab, "Download CSV")))
	if err != nil || strings.Count(string(csv), ".demo.example") != 5 {
		t.Errorf("the file is %s (%v)", csv, err)
	}
}
