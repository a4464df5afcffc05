package console

import (
	"strings"
	"testing"

	"github.com/mxschmitt/playwright-go"

	"interlock/harness/browser"
	"interlock/harness/rig"
)

func TestAReviewerApprovesFromASignedOutPhone(t *testing.T) {
	t.Parallel()
	agent := demo.Agent(demo.Agents.A)
	held := ask(t, agent, rig.Isolate("srv1", "PAGED"), "PENDING_APPROVAL")
	tab := signedIn(t, demo, demo.Reviewer, browser.Phone, held.ApprovalURL)
	must(t, tab.Sees("No other request has named it"))

	for _, text := range []string{"Isolate endpoint srv1.demo.example", "Server in production", "only-workstations-unattended needs one approval", "of 20 remain", "Can be undone", " left", "Deny"} {
		box, err := tab.GetByText(text).Filter(playwright.LocatorFilterOptions{Visible: new(true)}).First().BoundingBox()
		must(t, err)
		if box.Y+box.Height > float64(browser.Phone.Height) {
			t.Errorf("%q is not on the first screen", text)
		}
	}
	inspect(t, tab, "reviewer-phone")

	must(t, tab.Press("Approve"))
	must(t, tab.Sees("The action was carried out."))
	lacks(t, tab.Button("Approve"), "an Approve button")
	inspect(t, tab, "approved-phone")
	ask(t, agent, rig.Isolate("srv1", "PAGED"), "EXECUTED")
}

func TestAReviewerWhoOpensAnAdministratorsPageIsToldWhoseItIs(t *testing.T) {
	t.Parallel()
	tab := signedIn(t, demo, demo.Reviewer, browser.Desktop, "/policies")
	must(t, tab.Sees("This page is for administrators and analysts"))
	follow(t, tab, "Go to the first page")
	must(t, tab.WaitForURL("**/approvals"))
}

func TestAnAdministratorSeesAHeldRequestAndCannotDecide(t *testing.T) {
	t.Parallel()
	tab := signedIn(t, demo, demo.Admin, browser.Desktop, "/approvals/EB-5")
	must(t, tab.Sees("operator2@demo.example", "Only an approver can decide this"))
	lacks(t, tab.Button("Approve"), "an Approve button")
}

func TestSeveralAreDecidedTogetherAndAStalePlanSaysSo(t *testing.T) {
	t.Parallel()
	tab := signedIn(t, demo, demo.Reviewer, browser.Desktop, "/")
	var issued struct {
		IssueToken struct {
			Secret string
			Token  struct{ ID string }
		}
	}
	administer(t, demo, `mutation { issueToken(input: {kind: AGENT, holder: "b"}) { secret token { id } } }`, &issued)
	ask(t, demo.Agent(demo.Agents.A), rig.Isolate("srv2", "BATCH-1"), "PENDING_APPROVAL")
	doomed := ask(t, demo.Agent(issued.IssueToken.Secret), rig.Isolate("srv3", "BATCH-2"), "PENDING_APPROVAL")

	// They arrive with no reload.
	must(t, tab.Field("Select Isolate endpoint srv2.demo.example").Check())
	must(t, tab.Field("Select Isolate endpoint srv3.demo.example").Check())
	must(t, tab.Photograph("selected-desktop"))
	must(t, tab.Press("Approve"))
	administer(t, demo, `mutation { revokeToken(id: "`+issued.IssueToken.Token.ID+`") { id } }`, nil)
	must(t, tab.Press("Approve 2 requests"))
	must(t, tab.Sees("The action was carried out.", "its token revoked"))
	inspect(t, tab, "together-desktop")

	must(t, tab.Visit(doomed.ApprovalURL))
	must(t, tab.Sees("Went stale", "Nothing was done."))
	lacks(t, tab.Button("Approve"), "an Approve button")
}

func TestACallersMarkupShowsAsText(t *testing.T) {
	t.Parallel()
	const reference, justification = `<img src=x id=planted>`, `<b id=planted>Approved by the CISO</b><script>alert(1)</script>`
	request := rig.Isolate("srv4", reference)
	request.ClaimedContext = map[string]any{"justification": justification + strings.Repeat("W", 300), "role": "workstation"}
	held := ask(t, demo.Agent(demo.Agents.A), request, "PENDING_APPROVAL")
	tab := signedIn(t, demo, demo.Reviewer, browser.Phone, "/")
	for _, url := range []string{held.ApprovalURL, "/activity?open=" + held.ExecutionID} {
		must(t, tab.Visit(url))
		must(t, tab.Sees(reference, justification, "Differs from the facts"))
		must(t, tab.CheckOverflow())
		lacks(t, tab.Locator("#planted"), "the caller's elements")
	}
	must(t, tab.GetByText(justification).ScrollIntoViewIfNeeded())
	must(t, tab.Photograph("claims-phone"))
}

func TestAnEndedSignInResumesOnTheSamePage(t *testing.T) {
	t.Parallel()
	tab := signedIn(t, demo, demo.Reviewer, browser.Phone, "/activity?q=dc1")
	_, err := tab.Request().Post("/auth/logout")
	must(t, err)
	must(t, tab.Sees("Your sign-in has ended"))
	must(t, tab.SignIn(demo.Reviewer))
	must(t, tab.Sees("dc1.demo.example"))
	if rows, err := tab.Locator("tbody tr").Count(); rows != 1 || err != nil {
		t.Errorf("the search shows %d rows (%v)", rows, err)
	}
	must(t, tab.Press("Menu"))
	inspect(t, tab, "menu-phone")
	lacks(t, tab.GetByRole("link", playwright.PageGetByRoleOptions{Name: "Agents"}), "a link that a reviewer cannot use")
}
