package console

import (
	"errors"
	"testing"

	"github.com/mxschmitt/playwright-go"

	"interlock/harness/browser"
)

// pages is every page, and a drawer or dialog of each kind. The demo's samples are EB-1 to EB-7.
var pages = []struct {
	name, path string
	shows      string // once its data is there
	press      string // a button to press then, if any
}{
	{"overview", "/", "fleet-isolation", ""},
	{"touched", "/overview?agent=a", "What the agent a touched", ""},
	{"impact", "/impact", "Ceiling", ""},
	{"limit", "/impact?open=default/fleet-isolation", "ws200.demo.example", ""},
	{"policies", "/policies", "never-domain-controllers", ""},
	{"try", "/policies?tab=try", "Describe a request", "Decide"},
	{"tests", "/policies?tab=tests", "Passes", ""},
	{"versions", "/policies?tab=versions", "Versions", ""},
	{"sources", "/signals", "Fresh", ""},
	{"source", "/signals?open=manual", "Registered", ""},
	{"signals", "/signals?tab=records&q=ws2", "ws2.demo.example", ""},
	{"inventory", "/inventory?q=srv2", "srv20.demo.example", ""},
	{"resource", "/inventory?q=srv2&open=srv1.demo.example", "What each source says", ""},
	{"classification", "/inventory?tab=rules", "endpoints", "New rule for endpoints"},
	{"incidents", "/inventory?tab=incidents", "INC-1001", ""},
	{"audit", "/audit?q=EB-1", "Execution admitted", ""},
	{"event", "/audit?q=EB-1&open=1", "What it records", ""},
	{"proof", "/audit?tab=proof", "Latest checkpoint", ""},
	{"approvals", "/approvals", "srv20.demo.example", ""},
	{"approval", "/approvals/EB-4", "No other request has named it", ""},
	{"activity", "/activity", "dc1.demo.example", ""},
	{"execution", "/activity?open=EB-3", `resource.role == "domain_controller"`, ""},
	{"resubmit", "/remedies/new?kind=resubmit&q=EB-3", "1 ready", "Resubmit"},
	{"undo", "/remedies/new?kind=undo&q=EB-6", "Lift isolation: reason", ""},
	{"remedies", "/activity?tab=remedies", "Nothing has been resubmitted", ""},
	{"agents", "/agents", "Active", ""},
	{"agent", "/agents?open=gate", "No signing keys", ""},
	{"new-account", "/connections", "mock_entra", "New account"},
	{"connections", "/connections", "mock_entra", ""},
	{"people", "/settings", "Demo reviewer", ""},
	{"spaces", "/settings?tab=spaces", "default", ""},
	{"deadlines", "/settings?tab=deadlines", "Seconds to approve", ""},
	{"single-sign-on", "/settings?tab=sso", "/auth/sso/callback", "Connect a provider"},
	{"setup", "/setup", "first administrator", ""},
	{"account", "/settings?tab=account", "No signing keys", ""},
	{"api", "/api", "hasNextPage", "Run"},
	{"missing", "/nowhere", "There is no such page", ""},
}

func TestEveryPageIsAccessibleAndFitsInBothThemes(t *testing.T) {
	t.Parallel()
	for _, screen := range []browser.Screen{browser.Desktop, browser.Phone} {
		t.Run(screen.Name, func(t *testing.T) {
			t.Parallel()
			tab := open(t, demo, screen, "/")
			must(t, tab.Sees("Sign in to Interlock"))
			inspect(t, tab, "sign-in-"+screen.Name)
			must(t, tab.SignIn(demo.Admin))
			for _, page := range pages {
				t.Run(page.name, func(t *testing.T) {
					must(t, tab.Visit(page.path))
					must(t, tab.Sees(page.shows))
					if page.press != "" {
						must(t, tab.Press(page.press))
					}
					inspect(t, tab, page.name+"-"+screen.Name)
				})
			}
		})
	}
}

// inspect checks what is on screen, in both themes.
func inspect(t *testing.T, tab *browser.Tab, name string) {
	t.Helper()
	must(t, tab.AwaitData())
	for _, theme := range []*playwright.ColorScheme{playwright.ColorSchemeDark, playwright.ColorSchemeLight} {
		must(t, tab.EmulateMedia(playwright.PageEmulateMediaOptions{ColorScheme: theme}))
		if err := errors.Join(tab.CheckAccessibility(), tab.CheckOverflow(), tab.Photograph(name+"-"+string(*theme))); err != nil {
			t.Errorf("%s, %s: %v", name, *theme, err)
		}
	}
}

func TestTheHomePageLoadsUnder250Kilobytes(t *testing.T) {
	t.Parallel()
	tab := signedIn(t, demo, demo.Admin, browser.Desktop, "/")
	must(t, tab.Sees("fleet-isolation"))
	sent, err := tab.Evaluate(`document.fonts.ready.then(() => performance.getEntries()
		.filter((e) => e.initiatorType !== "fetch").reduce((sum, e) => sum + (e.encodedBodySize ?? 0), 0))`)
	if bytes, _ := sent.(int); err != nil || bytes == 0 || bytes > 250_000 {
		t.Errorf("it took %v bytes (%v)", sent, err)
	}
	t.Log(sent, "bytes")
}
