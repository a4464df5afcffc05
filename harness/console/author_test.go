package console

import (
	"strings"
	"testing"

	"interlock/harness/browser"
	"interlock/harness/rig"
)

const noServers = `@id("no-servers")
forbid (principal, action == Action::"endpoint.isolate", resource)
when { resource.role == "server" };
`

// rewrite replaces the text of the open file. It deletes first: typing over a selection makes
// Chromium try to carry its colour over in a style attribute, and log that the policy refuses it.
func rewrite(t *testing.T, tab *browser.Tab, file, text string) {
	t.Helper()
	must(t, tab.Field(file).Press("ControlOrMeta+a"))
	must(t, tab.Keyboard().Press("Backspace"))
	must(t, tab.Keyboard().InsertText(text))
}

func TestAnAuthorLearnsWhatAChangeWouldAlterThenActivatesItAndRollsBack(t *testing.T) {
	t.Parallel()
	r := rig.StartFor(t, "--no-samples")
	agent := r.Agent(r.Agents.A)
	ask(t, agent, rig.Isolate("ws1", "unchanged"), "EXECUTED")
	ask(t, agent, rig.Isolate("srv1", "changed"), "PENDING_APPROVAL")
	tab := signedIn(t, r, r.Admin, browser.Desktop, "/policies")
	original, err := tab.Locator("#page code").InnerText()
	must(t, err)

	must(t, tab.Press("New file"))
	must(t, tab.Enter("Name", "servers.cedar"))
	must(t, tab.Press("Add file"))
	rewrite(t, tab, "servers.cedar", strings.Replace(noServers, `"server"`, `"sever"`, 1))
	must(t, tab.Sees("servers.cedar:3", `did you mean "server"?`))
	must(t, tab.Locator(".cm-lintRange-error").First().WaitFor())
	inspectBothWidths(t, tab, "problem")
	rewrite(t, tab, "servers.cedar", noServers)
	must(t, tab.Sees("failing test"))

	// Neither leaving the page nor reloading it loses the edit.
	follow(t, tab, "Agents")
	must(t, tab.Visit("/policies?tab=diff"))
	must(t, tab.Sees(`@id("no-servers")`))
	inspectBothWidths(t, tab, "diff")

	follow(t, tab, "Try a request")
	must(t, tab.Choose("Operation", "endpoint.isolate"))
	must(t, tab.Choose("Role", "Server"))
	must(t, tab.Press("Decide"))
	must(t, tab.Sees("forbidden by no-servers"))
	must(t, tab.Choose("Role", "Workstation"))
	must(t, tab.Enter("Targets just acted on", "20"))
	must(t, tab.Press("Decide"))
	must(t, tab.Sees("fleet-isolation"))

	follow(t, tab, "What-if")
	must(t, tab.Sees("1 of 2 decisions would change", "no-servers", "srv1.demo.example"))
	lacks(t, tab.GetByText("ws1.demo.example"), "a decision that does not change")
	inspectBothWidths(t, tab, "what-if")

	must(t, tab.Press("Activate"))
	inspect(t, tab, "activate-desktop")
	confirm(t, tab, "Activate")
	must(t, tab.Sees(" is active"))
	ask(t, agent, rig.Isolate("srv2", "after"), "DENIED")

	follow(t, tab, "Versions")
	follow(t, tab, original)
	must(t, tab.Sees("1 of 3 decisions would change"))
	inspectBothWidths(t, tab, "version")
	must(t, tab.Press("Roll back to this"))
	confirm(t, tab, "Roll back")
	must(t, tab.Sees(original+" is active"))
	ask(t, agent, rig.Isolate("srv3", "rolled back"), "PENDING_APPROVAL")
}

func TestANameThatTheTenantLacksStopsActivationAndIsMarkedOnItsLine(t *testing.T) {
	t.Parallel()
	tab := signedIn(t, demo, demo.Admin, browser.Desktop, "/policies?file=identities.cedar")
	rewrite(t, tab, "identities.cedar", "@id(\"ghost\")\npermit (principal == Agent::\"nobody\", action, resource);")
	follow(t, tab, "tests.yaml")
	must(t, tab.Press("Remove this file"))
	confirm(t, tab, "Remove")
	must(t, tab.Sees("Compiles"))
	must(t, tab.Press("Activate"))
	confirm(t, tab, "Activate")
	must(t, tab.Sees("1 problem"))
	must(t, tab.Press("Cancel"))
	follow(t, tab, "identities.cedar:2")
	must(t, tab.Locator(".cm-lintRange-error").First().WaitFor())

	must(t, tab.Press("Discard"))
	confirm(t, tab, "Discard")
	must(t, tab.Sees("passing tests"))
	lacks(t, tab.GetByText("nobody"), "an edit that was discarded")

	must(t, tab.Press("Start from a template"))
	confirm(t, tab, "Open in the editor")
	must(t, tab.Sees("Not active yet", "manage-endpoints"))
}

func TestTheRequestFormAsksForWhatTheOperationNeeds(t *testing.T) {
	t.Parallel()
	tab := signedIn(t, demo, demo.Admin, browser.Desktop, "/policies?tab=try")
	decides := func(explanation string) {
		t.Helper()
		must(t, tab.Press("Decide"))
		must(t, tab.Sees(explanation))
	}
	must(t, tab.Choose("Operation", "endpoint.lift_isolation"))
	must(t, tab.Choose("Argument reason", "remediated"))
	decides("permitted by release-endpoints")

	must(t, tab.Choose("Operation", "isolate.corroborated"))
	must(t, tab.Choose("Role", "Workstation"))
	must(t, tab.Choose("Open incident", "High"))
	decides("Refused")
	must(t, tab.Enter("Verdict of MDE lab", "Low"))
	decides("review-unless-compromised needs one approval")
	must(t, tab.Enter("Verdict of MDE lab", "High"))
	decides("permitted by isolate-endpoints")

	must(t, tab.Choose("Operation", "identity.reset_password"))
	must(t, tab.Choose("Privilege", "Tier0"))
	decides("forbidden by")
}
