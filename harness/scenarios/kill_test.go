package scenarios_test

import (
	"net/http"
	"testing"

	"interlock/harness/faultproxy"
	"interlock/harness/rig"
)

func TestAGatewayKilledAroundASendNeverCausesASecondEffect(t *testing.T) {
	for name, c := range map[string]struct {
		stage     faultproxy.Stage
		settles   string
		mutations int
	}{
		"after the commit and before the send": {faultproxy.BeforeForward, "FAILED_NOT_EXECUTED", 0},
		"after the send and before settling":   {faultproxy.AfterEffect, "EXECUTED", 1},
	} {
		t.Run(name, func(t *testing.T) {
			d := start(t, "--hosts", "2", "--limit", "1")
			proxy := faultproxy.Start(d.ProviderURL)
			defer proxy.Close()
			admin := rig.Client{URL: d.URL, Token: d.AdminToken}
			if err := admin.GraphQL(t.Context(), `mutation($settings: JSON, $secrets: JSON) {
				updateAccount(id: "endpoints", input: {settings: $settings, secrets: $secrets}) { id }
				updateSettings(input: {sendSeconds: 4}) { id } }`, map[string]any{
				"settings": map[string]any{"url": proxy.URL, "key_id": d.ProviderKeyID},
				"secrets":  map[string]any{"dispatch_token": d.ProviderToken, "control_token": d.ProviderControlToken, "journal_key": d.ProviderJournalKey},
			}, nil); err != nil {
				t.Fatal(err)
			}

			doomed := must(d.Replica(t.Context()))
			fault := proxy.Inject(faultproxy.Rule{Path: "/contain", Stage: c.stage, Hold: true})
			go func() { <-fault.Struck(); doomed.Kill() }()
			caller := rig.Agent{Client: rig.Client{URL: doomed.URL, Token: d.Agents.A}}
			if view, err := caller.Execute(t.Context(), rig.Isolate("ws1", "T")); err == nil {
				t.Fatalf("the killed gateway answered %s", view.Answer)
			}

			// The caller sends the same request to the other replica, until recovery has settled it.
			caller.URL, caller.Header = d.URL, http.Header{"Prefer": {"wait=5"}}
			d.eventually("it is settled", func() bool { return must(caller.Execute(t.Context(), rig.Isolate("ws1", "T"))).Status == http.StatusOK })
			if view := d.isolate("ws1", "T", c.settles); view.RequestRef != "EB-1" {
				t.Fatal(view.Answer)
			}

			// What the dead gateway sent may still arrive.
			fault.Release()
			<-fault.Done()
			d.wantProvider("ws1", 1, c.mutations)
			d.isolate("ws2", "T", []string{"EXECUTED", "DENIED"}[c.mutations])
		})
	}
}
