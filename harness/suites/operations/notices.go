package operations

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"interlock/harness/standin"
	"interlock/harness/trial"
)

// inbox is a channel's receiver that is being served.
type inbox struct {
	*standin.Inbox
	stalls  atomic.Bool // while it does, it takes nothing and never answers
	stalled atomic.Bool
}

func (b *inbox) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !b.stalls.Load() {
		b.Inbox.ServeHTTP(w, r)
		return
	}
	_, _ = io.Copy(io.Discard, r.Body)
	b.stalled.Store(true)
	<-r.Context().Done()
}

// listen adds a slack, teams, pagerduty or webhook channel, and returns what receives from it.
func (s *site) listen(t *trial.T, kind string, flags ...string) *inbox {
	b := &inbox{Inbox: standin.NewInbox(kind)}
	server := httptest.NewServer(b)
	t.Cleanup(server.Close)
	t.Secret(b.Secret)
	settings, secrets := b.Connection(server.URL)
	s.addChannel(t, kind, settings, secrets, flags...)
	return b
}

// addChannel adds one by the command line, named after its kind. It goes with the case, as its receiver does.
func (s *site) addChannel(t *trial.T, kind string, settings, secrets map[string]string, flags ...string) {
	s.CLI(t, slices.Concat([]string{"channel", "create", kind, "--kind", kind}, connectionFlags(t, settings, secrets), flags)...)
	t.Cleanup(func() { s.CLI(t, "channel", "remove", kind) })
}

func connectionFlags(t *trial.T, settings, secrets map[string]string) []string {
	encoded, err := json.Marshal(secrets)
	t.Must(err)
	flags := []string{"--secrets-file", trial.Folder(t, map[string]string{"secrets": string(encoded)}) + "/secrets"}
	for key, value := range settings {
		flags = append(flags, "--set", key+"="+value)
	}
	return flags
}

// awaitNotice returns the first whose title or type holds some text.
func awaitNotice(t *trial.T, at interface{ Notices(string) []standin.Notice }, holding string) standin.Notice {
	t.Eventually("a notice says "+holding, 20*time.Second, func() bool { return len(at.Notices(holding)) > 0 })
	return at.Notices(holding)[0]
}

func heldAndTold(t *trial.T) {
	s := newSite(t)
	s.AddAccount(t, "endpoints", t.Rig.ProviderURL)
	s.AddHosts(t, "endpoints", trial.Fleet("told", 2)...)
	s.Activate(t, "operations:\n  contain: { action: endpoint.isolate, account: endpoints }\n", trial.RulesByRole)

	mailbox, err := standin.NewMailbox()
	t.Must(err)
	t.Cleanup(mailbox.Close)
	t.Secret(mailbox.Password)
	settings, secrets := mailbox.Connection()
	s.addChannel(t, "email", settings, secrets)
	pager, webhook := s.listen(t, "pagerduty"), s.listen(t, "webhook")
	inboxes := []*inbox{s.listen(t, "slack"), s.listen(t, "teams"), pager, webhook}
	for _, b := range inboxes {
		b.stalls.Store(true)
	}

	// The gateway dies with the first request's notices on the wire, and the second only just in its log.
	first := s.ask(t, "contain", "hostname", "toldsrv1", "case-4")
	t.Eventually("every receiver is being called", 0, func() bool {
		return !slices.ContainsFunc(inboxes, func(b *inbox) bool { return !b.stalled.Load() })
	})
	second := s.ask(t, "contain", "hostname", "toldsrv2", "case-4")
	t.Rig.Gateway.Kill()
	for _, b := range inboxes {
		b.stalls.Store(false)
	}
	t.Must(t.Rig.Revive(t.Context()))
	t.Observe("the gateway was killed in the middle of four deliveries, and started again")

	for _, held := range []struct{ ref, link string }{{first.RequestRef, first.ApprovalURL}, {second.RequestRef, second.ApprovalURL}} {
		title := held.ref + " needs approval"
		mail := awaitNotice(t, mailbox, title)
		t.Want("the mail about "+held.ref+", and its link", []string{mail.To, mail.Link}, []string{s.Reviewer.Email, held.link})
		for _, b := range inboxes {
			t.Want(b.Kind+"'s link to "+held.ref, awaitNotice(t, b, title).Link, held.link)
		}
	}
	t.Want("open pages", len(pager.OpenPages()), 2)

	t.Drivers.People.Decide(t, s.Reviewer, awaitNotice(t, mailbox, first.RequestRef+" needs").Link, true)
	t.Want("the page that resolves", awaitNotice(t, pager, "resolve").ID, awaitNotice(t, pager, first.RequestRef+" needs").ID)
	t.Want("open pages", len(pager.OpenPages()), 1)
	t.Drivers.People.Decide(t, s.Reviewer, awaitNotice(t, pager, second.RequestRef+" needs").Link, false)
	t.Eventually("no page is open", 0, func() bool { return len(pager.OpenPages()) == 0 })
	t.Observe("the webhook hears: %s; %s", awaitNotice(t, webhook, "was approved").Title, awaitNotice(t, webhook, "was denied").Title)
	t.WantAtProvider("toldsrv1", 1, 1)
	t.WantAtProvider("toldsrv2", 0, 0)
}
