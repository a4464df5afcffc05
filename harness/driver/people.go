package driver

import (
	"github.com/mxschmitt/playwright-go"

	"interlock/harness/browser"
	"interlock/harness/rig"
	"interlock/harness/trial"
)

// Console is people who sign in with a password, and click.
type Console struct{ Browser *browser.Browser }

func (c Console) Open(t *trial.T, who rig.Login, screen browser.Screen, url string) *browser.Tab {
	tab, err := c.Browser.Open(t.Rig.URL, screen)
	t.Must(err)
	// No step is in a hurry, and the machine may be busy.
	tab.SetDefaultTimeout(60_000)
	t.Watch(tab, "the last that "+who.Email+" saw")
	t.Must(tab.Visit(url))
	t.Must(tab.SignIn(who))
	return tab
}

func (c Console) Decide(t *trial.T, who rig.Login, approvalURL string, approve bool) {
	button := "Deny"
	if approve {
		button = "Approve"
	}
	tab := c.Open(t, who, browser.Desktop, approvalURL)
	t.Must(tab.Button(button).WaitFor())
	t.Photograph(tab, "the request, before the click")
	t.Must(tab.Press(button))
	t.Must(tab.Button(button).WaitFor(playwright.LocatorWaitForOptions{State: playwright.WaitForSelectorStateDetached}))
	t.Observe("%s signed in and clicked %s", who.Email, button)
}

func (c Console) Settle(t *trial.T, who rig.Login, ref, record, reason string) {
	tab := c.Open(t, who, browser.Desktop, "/activity?open="+ref)
	t.Must(tab.Press("Settle"))
	t.Must(tab.Choose("How", "Paste a journal or a signed statement"))
	t.Must(tab.Enter("Journal or statement", record))
	t.Must(tab.Enter("Reason", reason))
	t.Photograph(tab, "the settlement form")
	t.Must(tab.Button("Settle").And(tab.Locator("[type=submit]")).Click())
	t.WantOnPage(tab, "Settled "+ref)
}

// SignIn returns a client with a person's cookie, for the cases that go round the page.
func SignIn(t *trial.T, who rig.Login) rig.Client {
	client, err := rig.SignIn(t.Context(), t.Rig.URL, who)
	t.Must(err)
	return client
}
