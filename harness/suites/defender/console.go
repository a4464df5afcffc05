package defender

import (
	"regexp"

	"interlock/harness/browser"
	"interlock/harness/trial"
)

var producerVersion = regexp.MustCompile(`Producer\s+\S*defender\S* \S+`)

func (s *site) inTheConsole(t *trial.T) {
	s.join(t)
	tab := t.Drivers.People.Open(t, s.Reviewer, browser.Desktop, s.held.ApprovalURL)
	wantSignal := func(machine string, texts ...string) {
		t.WantOnPage(tab, texts...)
		t.WantNotOnPage(tab, "mde_machine_id")
		t.WantNotOnPage(tab, machine)
		t.Must(tab.GetByText("1000 of 1000").ScrollIntoViewIfNeeded())
	}
	wantSignal(linuxID, "no_detection", source, "resource_compromise.v1")
	t.Photograph(tab, "the held request")

	t.Must(tab.Visit("/activity?open=EB-3"))
	wantSignal(windowsID, "Medium", "1000 of 1000", "Received", "From "+source+", observed")
	shown, err := tab.GetByRole("dialog").InnerText()
	t.Must(err)
	t.Want("the drawer names the producer and its version", producerVersion.MatchString(shown), true)
}
