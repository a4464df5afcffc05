package console

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"interlock/harness/browser"
	"interlock/harness/rig"
	"interlock/harness/standin"
)

func TestAChannelIsAddedTestedAndMendedAfterItFails(t *testing.T) {
	t.Parallel()
	slack := standin.NewInbox("slack")
	var archived atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if archived.Load() {
			w.WriteHeader(http.StatusGone)
		} else {
			slack.ServeHTTP(w, r)
		}
	}))
	defer server.Close()
	_, secrets := slack.Connection(server.URL)

	own := rig.StartFor(t, "--no-samples")
	tab := signedIn(t, own, own.Admin, browser.Desktop, "/connections")
	must(t, tab.Press("New channel"))
	must(t, tab.Choose("Kind", "Email"))
	inspectBothWidths(t, tab, "new-channel")
	must(t, tab.Choose("Kind", "Slack"))
	fill(t, tab, map[string]string{"Name": "soc", "Webhook URL": "http://chat.example/services"})
	must(t, tab.Press("Add channel"))
	must(t, tab.Sees("Must use https"))
	must(t, tab.Enter("Webhook URL", secrets["url"]))
	confirm(t, tab, "Add channel")
	must(t, tab.Press("Send a test"))
	must(t, tab.Sees("The test was sent"))

	archived.Store(true)
	held := ask(t, own.Agent(own.Agents.A), rig.Isolate("srv1", "TOLD"), "PENDING_APPROVAL")
	must(t, tab.Visit("/overview"))
	must(t, tab.Sees("1 notice could not be delivered to soc"))
	follow(t, tab, "See why")
	must(t, tab.Sees("It answered 410 Gone"))
	inspectBothWidths(t, tab, "channel")
	archived.Store(false)
	must(t, tab.Press("Retry now"))
	must(t, tab.Sees("None failing"))
	must(t, tab.GetByRole("cell").GetByText("Sent").WaitFor())
	if got := slack.Notices(held.RequestRef); len(got) != 1 || got[0].Link != held.ApprovalURL {
		t.Errorf("Slack has %v", got)
	}

	must(t, tab.Press("Edit routing"))
	must(t, tab.Enter("Only these approver groups", "night shift"))
	confirm(t, tab, "Save")
	must(t, tab.Sees("night shift"))
	must(t, tab.Press("Remove"))
	confirm(t, tab, "Remove")
	must(t, tab.Sees("No channels yet"))
}
