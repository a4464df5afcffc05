package console

import (
	"net/http"
	"testing"

	"github.com/mxschmitt/playwright-go"

	"interlock/harness/browser"
	"interlock/harness/rig"
)

func TestAFileIsPreviewedAndImportedAndItsHostsClassifiedAndRetired(t *testing.T) {
	t.Parallel()
	tab := signedIn(t, demo, demo.Admin, browser.Desktop, "/inventory?q=kiosk")
	choose := func(csv string) {
		t.Helper()
		must(t, tab.Field("File").SetInputFiles(playwright.InputFile{Name: "fleet.csv", MimeType: "text/csv", Buffer: []byte(csv)}))
	}
	must(t, tab.Press("Import a file"))
	must(t, tab.Choose("Account", "endpoints"))
	choose("provider_id,hostname,role\nk1,kiosk1.demo.example,\nk2,kiosk2.demo.example,toaster\n")
	must(t, tab.Sees("This file cannot be imported", "Line 3"))
	inspect(t, tab, "import-problems-desktop")
	choose("provider_id,hostname,role,owner\nk1,kiosk1.demo.example,,\nk2,kiosk2.demo.example,server,\n")
	must(t, tab.Sees("2 resources, in the", "owner"))
	inspectBothWidths(t, tab, "import")
	agent := demo.Agent(demo.Agents.A)
	ask(t, agent, rig.Isolate("kiosk1", "only previewed"), "")
	confirm(t, tab, "Import")
	must(t, tab.Sees("Imported 2 resources"))

	follow(t, tab, "kiosk1.demo.example")
	must(t, tab.Press("Classify"))
	must(t, tab.Choose("Role", "Domain controller"))
	confirm(t, tab, "Save")
	must(t, tab.Locator("dd").GetByText("Domain controller").WaitFor())
	ask(t, agent, rig.Isolate("kiosk1", "classified"), "DENIED")
	must(t, tab.Press("Retire"))
	confirm(t, tab, "Retire")
	must(t, tab.Button("Restore").WaitFor())
	ask(t, agent, rig.Isolate("kiosk1", "retired"), "")

	must(t, tab.Visit("/inventory?tab=rules"))
	must(t, tab.Press("Add one by hand"))
	fill(t, tab, map[string]string{"Hostname": "kiosk2.demo.example", "Id at the provider": "k2"})
	must(t, tab.Choose("Role", "Domain controller"))
	confirm(t, tab, "Add")
	must(t, tab.Sees("already has a resource with this id"))
	must(t, tab.GetByLabel("Replace all").Check())
	confirm(t, tab, "Add")
	must(t, tab.Sees("Saved kiosk2"))
	ask(t, agent, rig.Isolate("kiosk2", "corrected"), "DENIED")

	must(t, tab.Sees("Name is kiosk1.demo.example"))
	inspectBothWidths(t, tab, "rules")
	must(t, tab.Press("Remove the rule “Name is kiosk1.demo.example”"))
	confirm(t, tab, "Remove")
	must(t, tab.Field("Rules of endpoints").WaitFor(playwright.LocatorWaitForOptions{State: playwright.WaitForSelectorStateDetached}))

	follow(t, tab, "Incidents")
	must(t, tab.Press("Record an incident"))
	fill(t, tab, map[string]string{"Id": "INC-77", "Targets": "kiosk2, kiosk9\nuser1@demo.example"})
	confirm(t, tab, "Record")
	must(t, tab.Sees("INC-77 covers 2 resources", "not covered: kiosk9"))
}

func TestASourceIsRegisteredRotatedRevokedAndForgotten(t *testing.T) {
	t.Parallel()
	tab := signedIn(t, demo, demo.Admin, browser.Desktop, "/signals")
	token := func() string {
		t.Helper()
		secret, err := tab.Locator("pre").InnerText()
		must(t, err)
		must(t, tab.Press("Done"))
		return secret
	}
	writes := func(token string, status int) {
		t.Helper()
		body := map[string]any{"account": "endpoints", "resources": []any{map[string]string{"provider_id": "till1"}}}
		if answer, err := demo.Agent(token).Do(t.Context(), http.MethodPost, "/v1/inventory", body); err != nil || answer.Status != status {
			t.Fatalf("wanted %d, and got %s (%v)", status, answer, err)
		}
	}
	must(t, tab.Press("New source"))
	must(t, tab.Enter("Name", "cmdb"))
	must(t, tab.Choose("Writes", "Inventory"))
	must(t, tab.Press("Register"))
	first := token()
	writes(first, http.StatusOK)

	follow(t, tab, "cmdb")
	must(t, tab.Press("Rotate"))
	must(t, tab.Choose("The old one works for", "No longer"))
	confirm(t, tab, "Rotate")
	second := token()
	writes(first, http.StatusUnauthorized)
	writes(second, http.StatusOK)

	must(t, tab.Press("Revoke"))
	confirm(t, tab, "Revoke")
	must(t, tab.Sees("Revoked"))
	writes(second, http.StatusUnauthorized)
	must(t, tab.Press("Forget"))
	confirm(t, tab, "Forget")
	must(t, tab.Sees("Forgot what it said of 1 resource"))
}
