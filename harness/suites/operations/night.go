package operations

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mxschmitt/playwright-go"

	"interlock/harness/browser"
	"interlock/harness/rig"
	"interlock/harness/standin"
	"interlock/harness/trial"
)

// fleet connects a vendor that has the workstations pc1 to pcN, under the starter policy.
func (s *site) fleet(t *trial.T, v vendor, hosts int, flags ...string) {
	for i := 1; i <= hosts; i++ {
		v.Put(standin.Subject{ID: fmt.Sprint("id", i), Name: fmt.Sprintf("pc%d.corp.example", i)})
	}
	s.connect(t, v, flags...)
	s.sync(t, v)
	policy := s.starter(t, v, 20)
	s.CLI(t, "bundle", "validate", policy)
	s.CLI(t, "bundle", "activate", policy)
}

// starter writes the starter policy with this fleet limit. Its limit on unattended work is put out of reach.
func (s *site) starter(t *trial.T, v vendor, most int) string {
	dir := filepath.Join(trial.Folder(t, nil), "policy")
	s.CLI(t, "bundle", "init", dir, "--endpoints", v.Connector)
	text, err := os.ReadFile(dir + "/bundle.yaml")
	t.Must(err)
	edited := strings.NewReplacer("max: 20", fmt.Sprint("max: ", most), "max: 10", "max: 1000").Replace(string(text))
	t.Must(os.WriteFile(dir+"/bundle.yaml", []byte(edited), 0o600))
	t.Must(os.Remove(dir + "/tests.yaml"))
	return dir
}

// isolate asks for the hosts from first to last, in turn, and counts what the answers come to.
func (s *site) isolate(t *trial.T, first, last int) (views []rig.View, counts map[string]int) {
	counts = map[string]int{}
	for i := first; i <= last; i++ {
		view := s.ask(t, "endpoint.isolate", "hostname", fmt.Sprint("pc", i), "night")
		views = append(views, view)
		counts[strings.TrimSpace(view.State+view.Code+" "+view.Denial+view.Observed.Effect)]++
	}
	return views, counts
}

func (s *site) as(t *trial.T, token string) *site {
	return &site{Tenant: s.Tenant, agent: t.Rig.Agent(token)}
}

// restricted counts the hosts that the vendor itself shows as isolated.
func (v vendor) restricted(hosts int) (n int) {
	v.Finish()
	for i := 1; i <= hosts; i++ {
		if host, _ := v.Get(fmt.Sprint("id", i)); host.State == v.Restricted {
			n++
		}
	}
	return n
}

func follow(t *trial.T, tab *browser.Tab, link string) {
	t.Must(tab.GetByRole("link", playwright.PageGetByRoleOptions{Name: link, Exact: new(true)}).Click())
}

func inspect(t *trial.T, tab *browser.Tab, caption string) {
	t.Photograph(tab, caption)
	t.Must(tab.CheckAccessibility())
	t.Must(tab.CheckOverflow())
}

func outbreak(t *trial.T) {
	s, v := newSite(t), serve(t, "defender")
	perMinute := 100
	if !t.RealTime {
		perMinute = 150 // One wait for the quota shows as much as two.
	}
	v.Allow(perMinute)
	s.fleet(t, v, 301, "--sends-per-minute", fmt.Sprint(perMinute))
	hook := s.listen(t, "webhook")
	views, counts := s.isolate(t, 1, 300)
	t.Want("300 requests", counts, map[string]int{"EXECUTED": 20, "DENIED limit": 280})

	admin := t.Drivers.People.Open(t, s.Login, browser.Desktop, awaitNotice(t, hook, "is full").Link)
	t.Must(admin.Press("Propose a surge"))
	t.Must(admin.Enter("New maximum", "300"))
	t.Must(admin.Enter("Reason", "Ransomware is spreading in the sales network"))
	submit(t, admin, "Propose")
	t.WantOnPage(admin, "It waits for a second person")
	t.WantNoButton(admin, "Confirm")
	t.Want("a request, while one person has asked", s.ask(t, "endpoint.isolate", "hostname", "pc300", "early").Denial, "limit")

	phone := t.Drivers.People.Open(t, s.Reviewer, browser.Phone, awaitNotice(t, hook, "needs a second person").Link)
	t.WantOnPage(phone, "Raise fleet-isolation from 20 to 300 for 1 h", "Ransomware is spreading", "20 of 20")
	inspect(t, phone, "the surge, on the approver's phone")
	t.Must(phone.Press("Confirm"))
	t.WantOnPage(admin, "In force")

	follow(t, admin, "Resubmit what was denied")
	t.WantOnPage(admin, "280 ready, 0 unsure, 1 left out")
	inspect(t, admin, "the preview")
	t.Must(admin.Press("Resubmit"))
	t.Must(admin.Enter("Reason", "The surge is in force"))
	submit(t, admin, "Resubmit")
	t.WantOnPage(admin, "Resubmit 280 requests", "at each account's send rate")
	inspect(t, admin, "its progress")
	t.Eventually("all are sent", 2*time.Minute, func() bool { _, taken, _ := v.Counts(); return taken >= 300 })
	t.WantOnPage(admin, "All done")
	v.wantCommands(t, 300, 300)
	t.Want("hosts isolated at Defender", v.restricted(301), 300)
	t.Want("what the agent finds of a denied request", s.status(t, rig.View{ExecutionID: s.status(t, views[20]).ResubmittedAs}).State, "EXECUTED")
	t.Want("the 301st host", s.ask(t, "endpoint.isolate", "hostname", "pc301", "late").Denial, "limit")

	t.Want("notices that the limit is full", len(hook.Notices("notice.limit")), 1)
	s.surgeLapses(t, phone)
	s.wantReplay(t)
}

// surgeLapses ends the hour's surge, and watches a short one run out.
func (s *site) surgeLapses(t *trial.T, approver *browser.Tab) {
	t.Must(approver.Press("End it now"))
	submit(t, approver, "End")
	t.WantOnPage(approver, "Ended by")
	s.CLI(t, "surge", "propose", "fleet-isolation", "--max", "400", "--for", t.Span(time.Minute, 2*time.Second).String(), "--reason", "Stragglers")
	follow(t, approver, "Open")
	t.Must(approver.Press("Confirm"))
	t.Eventually("it lapses", t.Span(time.Minute, 2*time.Second), func() bool { return strings.Contains(s.CLI(t, "surge", "list"), "LAPSED") })
	t.Must(approver.Button("End it now").WaitFor(playwright.LocatorWaitForOptions{State: playwright.WaitForSelectorStateDetached}))
	t.WantOnPage(approver, "Confirmed by")
	t.Want("a request after it has lapsed", s.ask(t, "endpoint.isolate", "hostname", "pc301", "later").Denial, "limit")
}

func runaway(t *trial.T) {
	s, v := newSite(t), serve(t, "crowdstrike")
	s.fleet(t, v, 30)
	views, counts := s.isolate(t, 1, 25)
	t.Want("the runaway's requests", counts, map[string]int{"EXECUTED": 20, "DENIED limit": 5})
	t.Want("hosts contained at Falcon", v.restricted(30), 20)
	other := s.as(t, s.AddAgent(t, "analyst-bot", "EXECUTE")).ask(t, "endpoint.isolate", "hostname", "pc7", "really compromised")
	t.Want("another agent, on pc7", other.State, "EXECUTED")

	tab := t.Drivers.People.Open(t, s.Login, browser.Desktop, "/")
	follow(t, tab, "responder")
	t.Must(tab.Press("Stop this agent"))
	submit(t, tab, "Stop")
	t.Must(tab.GetByRole("dialog").GetByText("Resume").WaitFor())
	t.Want("its next request", s.ask(t, "endpoint.isolate", "hostname", "pc26", "night").Status, 423)
	s.CLI(t, "stop", "--reason", "Until we know more")

	follow(t, tab, "Undo its work")
	t.WantOnPage(tab, "19 ready, 0 unsure, 1 left out", "Its target has been acted on since, by "+other.RequestRef)
	inspect(t, tab, "the preview")
	t.Must(tab.Press("Undo"))
	t.Must(tab.Enter("Reason", "It looped on a false alert"))
	submit(t, tab, "Undo")
	t.WantOnPage(tab, "Undo 19 actions", "All done")
	inspect(t, tab, "the result")

	spared, _ := v.Get("id7")
	t.Want("hosts still contained, and pc7", []any{v.restricted(30), spared.State}, []any{1, v.Restricted})
	t.Want("the agent sees pc1 and pc7 as reversed", []bool{s.status(t, views[0]).ReversedBy != "", s.status(t, views[6]).ReversedBy != ""}, []bool{true, false})
	s.wantReplay(t)
}

func observed(t *trial.T) {
	s, v := newSite(t), serve(t, "crowdstrike")
	s.fleet(t, v, 60)
	trainee := s.as(t, s.AddAgent(t, "trainee", "EXECUTE"))
	s.CLI(t, "agent", "observe", "trainee")
	_, counts := trainee.isolate(t, 1, 30)
	t.Want("30 observed requests", counts, map[string]int{"OBSERVED ELIGIBLE": 20, "OBSERVED DENY": 10})
	job := trial.Job{Operation: "endpoint.isolate", Target: "pc1", Reference: "night", Origin: t.Rig.URL, Token: trainee.agent.Token}
	outcome := t.Drivers.Caller.Execute(t, job)
	t.Want("what its story makes of one", []string{outcome.Outcome, outcome.State}, []string{"final", "OBSERVED"})
	v.wantCommands(t, 0, 0)

	changes := s.CLI(t, append(s.export(t), "--bundle", s.starter(t, v, 25))...)
	t.Want("decisions that a limit of 25 would let through", strings.Count(changes, "trainee"), 5)
	_, counts = s.isolate(t, 31, 49)
	t.Want("a live agent's 19 requests", counts, map[string]int{"EXECUTED": 19})

	tab := t.Drivers.People.Open(t, s.Login, browser.Desktop, "/agents?open=trainee")
	t.WantOnPage(tab, "Would execute 20", "Would hold 0", "Would deny 10", "Denied by fleet-isolation")
	inspect(t, tab, "the summary")
	t.Must(tab.Press("Start enforcing"))
	submit(t, tab, "Enforce")
	t.Must(tab.Button("Observe").WaitFor())
	_, counts = trainee.isolate(t, 50, 51)
	t.Want("its next two, enforced", counts, map[string]int{"EXECUTED": 1, "DENIED limit": 1})
	v.wantCommands(t, 20, 20)
	s.wantReplay(t)
}
