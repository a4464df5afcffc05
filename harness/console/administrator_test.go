package console

import (
	"net/http"
	"os/exec"
	"strings"
	"testing"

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
	must(t, tab.Enter("Host", "ws7"))
	line, err := tab.GetByText("curl -s").InnerText()
	must(t, err)
	must(t, tab.Choose("MCP client", "VS Code (mcp.json)"))
	must(t, tab.Sees(`"url": "`+demo.URL+`/mcp"`, `"Authorization": "Bearer ilk_agent_`))
	inspectBothWidths(t, tab, "token")
	must(t, tab.Press("Done"))

	answer, err := exec.CommandContext(t.Context(), "sh", "-c", line).Output()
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

func TestATokenIsRotatedAndRevoked(t *testing.T) {
	t.Parallel()
	administer(t, demo, `mutation { createAgent(input: {name: "rotating"}) { id } issueToken(input: {kind: AGENT, holder: "rotating"}) { secret } }`, nil)
	tab := signedIn(t, demo, demo.Admin, browser.Phone, "/agents?open=rotating")
	must(t, tab.Press("Rotate"))
	must(t, tab.Choose("The old one works for", "No longer"))
	confirm(t, tab, "Rotate")
	secret, err := tab.GetByText("ilk_agent_").First().InnerText()
	must(t, err)
	inspect(t, tab, "token-phone")
	must(t, tab.Press("Done"))
	answers(t, demo.Agent(secret).Client, http.StatusOK)
	must(t, tab.Press("Revoke"))
	confirm(t, tab, "Revoke")
	must(t, tab.Sees("No live tokens"))
	answers(t, demo.Agent(secret).Client, http.StatusUnauthorized)
}

func TestAnInvitedPersonSignsInPicksAThemeAndChangesTheirPassword(t *testing.T) {
	t.Parallel()
	analyst := rig.Login{Email: "analyst@demo.example", Password: "a first password"}
	tab := signedIn(t, demo, demo.Admin, browser.Desktop, "/settings")
	must(t, tab.Press("Add person"))
	must(t, tab.Enter("Email", analyst.Email))
	must(t, tab.GetByLabel("Analyst").Check())
	confirm(t, tab, "Add person")
	invitation, err := tab.GetByText(demo.URL + "/welcome#").InnerText()
	must(t, err)
	must(t, tab.Press("Done"))
	must(t, tab.Sees(analyst.Email, "Nothing yet"))
	for _, item := range []string{"Dark", "Sign out"} {
		must(t, tab.Locator("aside").GetByText(demo.Admin.Email).Click())
		must(t, tab.GetByRole("menu").GetByText(item).Click())
	}
	must(t, tab.Sees("Sign in to Interlock"))

	must(t, tab.Visit(invitation))
	must(t, tab.Locator("html[data-theme=dark]").WaitFor())
	must(t, tab.Enter("Password", analyst.Password))
	must(t, tab.Enter("Password again", analyst.Password))
	must(t, tab.CheckAccessibility())
	must(t, tab.Press("Save and sign in"))
	must(t, tab.Locator("aside").GetByText(analyst.Email).First().WaitFor())
	must(t, tab.Visit("/settings?tab=account"))
	lacks(t, tab.Button("Stop all agents"), "a stop switch for an analyst")
	must(t, tab.Press("Change password"))
	must(t, tab.Enter("Current password", analyst.Password))
	analyst.Password = "a second password"
	must(t, tab.Enter("New password", analyst.Password))
	must(t, tab.Enter("New password again", analyst.Password))
	confirm(t, tab, "Change password")
	must(t, tab.Sees("Your sign-in has ended"))
	must(t, tab.SignIn(analyst))
}
