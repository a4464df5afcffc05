package operations

import (
	"fmt"
	"strings"
	"time"

	"interlock/harness/browser"
	"interlock/harness/rig"
	"interlock/harness/standin"
	"interlock/harness/trial"
)

func firstFleet(t *trial.T) {
	s, v := newSite(t), serve(t, "defender")
	for i := range 29_998 {
		v.Put(standin.Subject{ID: standin.MachineID(fmt.Sprint(i)), Name: fmt.Sprintf("pc%d.corp.example", i)})
	}
	v.Put(standin.Subject{ID: standin.MachineID("dc"), Name: "adc01.corp.example", Kind: "WindowsServer2019", Group: "Tier 0"})

	tab, settings := t.Drivers.People.Open(t, s.Login, browser.Desktop, "/connections"), v.Settings(v.url)
	t.Must(tab.Press("New account"))
	t.Must(tab.Choose("Connector", "Microsoft Defender for Endpoint"))
	for label, text := range map[string]string{
		"Name": "fleet", "Tenant id": settings["tenant_id"], "Client id": settings["client_id"], "Client secret": v.Secrets["client_secret"],
		"API address": v.url, "Sign-in address": v.url,
	} {
		t.Must(tab.Enter(label, text))
	}
	submit(t, tab, "Add account")
	t.Must(tab.Press("Test connection"))
	t.WantOnPage(tab, "The connection works", "Machine.Isolate", "30,000 listed: 30,000 added")
	t.Must(tab.CheckAccessibility())
	t.Photograph(tab, "the account, tested and synced")
	t.Must(tab.Press("Use the starter policy"))
	submit(t, tab, "Activate")
	t.WantOnPage(tab, "Open policies")

	t.Must(tab.Visit("/inventory?tab=rules"))
	t.Must(tab.Press("New rule for fleet"))
	t.Must(tab.Enter("Vendor group", "Tier 0"))
	t.Must(tab.Choose("Role", "Domain controller"))
	submit(t, tab, "Save")
	t.WantOnPage(tab, "Vendor group is tier 0")

	job := trial.Job{Operation: "endpoint.isolate", Target: "pc29000", Reference: "case-1", Origin: t.Rig.URL, Token: s.agent.Token}
	outcome := t.Drivers.Caller.Execute(t, job)
	isolated := rig.View{ExecutionID: outcome.ExecutionID}
	t.Want("state, and effect", []string{outcome.State, s.status(t, isolated).Effect}, []string{"EXECUTED", "pending"})
	v.Finish()
	t.Eventually("the effect ends", 5*time.Second, func() bool { return s.status(t, isolated).Effect != "pending" })
	t.Want("effect, once Defender has finished", s.status(t, isolated).Effect, "confirmed")
	machine, _ := v.Get(standin.MachineID("29000"))
	t.Want("pc29000 at Defender", machine.State, v.Restricted)

	job.Target = "adc01"
	t.Want("the domain controller", t.Drivers.Caller.Execute(t, job).State, "DENIED")
	v.wantCommands(t, 1, 1)
}

func lostAnswers(t *trial.T) {
	s, bundle := newSite(t), "operations:\n"
	var all []vendor
	for _, connector := range standin.Connectors {
		v := serve(t, connector)
		s.connect(t, v)
		all, bundle = append(all, v), bundle+fmt.Sprintf("  %s.act: { action: %s, account: %[1]s }\n", connector, v.Restrict)
	}
	s.Activate(t, bundle, permitAll)

	for _, v := range all {
		s.sync(t, v)
		v.Upset(standin.Lose)
		lost := s.ask(t, v.Connector+".act", "provider_id", "first", "case-1")
		t.Want(v.Connector+"'s first answer", lost.State, "INDETERMINATE")
		var e execution
		t.Eventually("the gateway has asked", time.Second, func() bool { e = s.execution(t, lost); return e.LastLookup != "" || e.State != lost.State })

		if subject, _ := v.Get("first"); v.Connector == "defender" {
			t.Eventually("it is settled", time.Second, func() bool { e = s.execution(t, lost); return e.State != lost.State })
			t.Want("state, attention and charge", []string{e.State, e.Attention, e.Charge}, []string{"EXECUTED", "", "CONFIRMED"})
		} else {
			t.Want("state, attention and charge", []string{e.State, e.Attention, e.Charge}, []string{"INDETERMINATE", "OUTCOME_UNKNOWN", "UNRESOLVED"})
			t.Want("it shows the state "+subject.State, strings.Contains(e.LastLookup, "as "+subject.State), true)
			t.WantOnPage(t.Drivers.People.Open(t, s.Login, browser.Desktop, "/activity?open="+lost.RequestRef), e.LastLookup)
		}
		t.Want("the same request again", s.ask(t, v.Connector+".act", "provider_id", "first", "case-1").State, e.State)
		v.wantCommands(t, 1, 1)
	}
}

func twoVendors(t *trial.T) {
	s, defender, falcon := newSite(t), serve(t, "defender"), serve(t, "crowdstrike")
	defender.Put(standin.Subject{ID: "d1", Name: "sales1.corp.example"}, standin.Subject{ID: "old", Name: "reimaged.corp.example"})
	falcon.Put(standin.Subject{ID: "f1", Name: "lab1.corp.example"})
	for _, v := range []vendor{defender, falcon} {
		s.connect(t, v)
		s.sync(t, v)
	}
	s.Activate(t, "operations:\n  isolate: { action: endpoint.isolate, account: [defender, crowdstrike] }\n", permitAll)

	t.Want("a Defender host", s.ask(t, "isolate", "hostname", "sales1", "case-1").State, "EXECUTED")
	defender.wantCommands(t, 1, 1)
	falcon.wantCommands(t, 0, 0)
	t.Want("a Falcon host", s.ask(t, "isolate", "hostname", "lab1", "case-1").State, "EXECUTED")
	falcon.wantCommands(t, 1, 1)

	defender.Put(standin.Subject{ID: "new", Name: "reimaged.corp.example", New: true})
	s.sync(t, defender)
	t.Want("while both records are live", s.ask(t, "isolate", "hostname", "reimaged", "case-1").Reason, "INVALID_TARGET")
	defender.Put(standin.Subject{ID: "old", Name: "reimaged.corp.example", Offboarded: true})
	s.sync(t, defender)
	t.Want("once the old one is retired", s.ask(t, "isolate", "hostname", "reimaged", "case-1").State, "EXECUTED")
	defender.Finish()
	current, _ := defender.Get("new")
	t.Want("the new record at Defender", current.State, defender.Restricted)
	defender.wantCommands(t, 2, 2)
}
