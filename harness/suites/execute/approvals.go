package execute

import (
	"fmt"
	"path"
	"strings"
	"time"

	"interlock/harness/browser"
	"interlock/harness/driver"
	"interlock/harness/trial"
)

func (s *site) approved(t *trial.T) {
	held := s.hold(t, "srv1")
	s.wantUntouched(t, held.RequestRef)
	t.Drivers.People.Decide(t, s.Reviewer, held.ApprovalURL, true)
	o := s.run(t, s.job(t, "srv1"), executed)
	t.Want("execution", o.ExecutionID, held.ExecutionID)
	t.Want("transitions", s.Execution(t, o.RequestRef).Transitions(), "[ATTEMPTED PENDING_APPROVAL RESERVED DISPATCH_COMMITTED EXECUTED]")
	t.WantAtProvider(s.host("srv1"), 1, 1)
}

func (s *site) waits(t *trial.T) {
	job := s.job(t, "srv2")
	proxy := job.Intercept(t)
	job.Wait = 90 * time.Second
	t.Want("attempts", s.run(t, job, "pending PENDING_APPROVAL").Attempts, 3)
	wantIdentical(t, proxy, 4)
	t.Want("executions", s.Executions(t, job.Reference), 1)
}

func (s *site) doesNotWait(t *trial.T) { t.Want("attempts", s.hold(t, "srv2").Attempts, 0) }

func (s *site) pendingLink(t *trial.T) {
	o := s.hold(t, "srv3")
	t.Want("approval_state", o.ApprovalState, "PENDING")
	t.Want("approval_url is a link to the gateway", strings.HasPrefix(o.ApprovalURL, t.Rig.URL+"/approvals/"), true)
	t.WantOnPage(t.Drivers.People.Open(t, s.Reviewer, browser.Desktop, o.ApprovalURL), "Isolate endpoint "+s.host("srv3"), o.RequestRef, o.Reference)
}

func (s *site) refused(t *trial.T) {
	t.Drivers.People.Decide(t, s.Reviewer, s.hold(t, "srv3").ApprovalURL, false)
	o := s.run(t, s.job(t, "srv3"), "final DENIED")
	t.Want("approval_state", o.ApprovalState, "DENIED")
	t.Want("transitions", s.wantUntouched(t, o.RequestRef).Transitions(), "[ATTEMPTED PENDING_APPROVAL DENIED]")
}

func (s *site) administrator(t *trial.T) {
	held, host := s.hold(t, "srv2"), s.host("srv2")
	s.Ask(t, `mutation { createSpace(name: "tines") { id } }`, nil, nil)

	tab := t.Drivers.People.Open(t, s.Login, browser.Desktop, "/approvals")
	t.Must(tab.GetByText("Isolate endpoint " + host).Click())
	t.WantOnPage(tab, "Only an approver can decide this")
	t.WantNoButton(tab, "Approve")
	t.Photograph(tab, "a held request, to an administrator")

	var seen struct{ Approval struct{ PlanHash string } }
	admin, id := driver.SignIn(t, s.Login), path.Base(held.ApprovalURL)
	t.Must(admin.GraphQL(t.Context(), `query($id: ID!) { approval(id: $id) { planHash } }`, trial.Object{"id": id}, &seen))
	refusal := admin.GraphQL(t.Context(), `mutation($id: ID!, $hash: String!) { decideApproval(id: $id, planHash: $hash, approve: true) { id } }`,
		trial.Object{"id": id, "hash": seen.Approval.PlanHash}, nil)
	t.Want("the API forbids an administrator's approval", strings.Contains(fmt.Sprint(refusal), "FORBIDDEN"), true)
	t.Want("the approval", s.wantUntouched(t, held.RequestRef).Approval.State, "PENDING")

	t.Must(tab.Visit("/activity"))
	t.Must(tab.Choose("Time", "Last hour"))
	t.Must(tab.Choose("Space", "tines"))
	t.WantOnPage(tab, "Nothing matches")
	t.Must(tab.Choose("Space", "All spaces"))
	t.WantOnPage(tab, host)
	t.Photograph(tab, "all spaces, last hour")
	t.Must(tab.Visit("/activity?open=" + held.RequestRef))
	t.WantOnPage(tab, "Precondition", "Enforced by the provider")
}

func (s *site) phone(t *trial.T) {
	tab := t.Drivers.People.Open(t, s.Reviewer, browser.Phone, s.hold(t, "srv4").ApprovalURL)
	t.WantOnPage(tab, "Isolate endpoint "+s.host("srv4"))
	t.Photograph(tab, "the request, on a phone")
	t.Want("what overflows before the click", tab.CheckOverflow(), nil)
	t.Must(tab.Press("Approve"))
	t.WantOnPage(tab, "The action was carried out.")
	t.Want("what overflows after it", tab.CheckOverflow(), nil)
	t.WantAtProvider(s.host("srv4"), 1, 1)
}
