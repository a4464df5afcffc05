package gateway_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"interlock/harness/standin"
	"interlock/integrations/notifiers"
	"interlock/server/facts"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/notices"
	"interlock/server/surges"
	"interlock/server/tenants"
)

func (s *site) notices() notices.Service {
	return notices.Service{DB: s.store.DB, Ring: s.store.Ring, Kinds: notifiers.Kinds}
}

// inbox is a channel's receiver. A handler in front of it answers in its place.
type inbox struct {
	*standin.Inbox
	inFront atomic.Pointer[http.HandlerFunc]
}

func (s *site) listen(name, kind string, change notices.Change) *inbox {
	b := &inbox{Inbox: standin.NewInbox(kind)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if h := b.inFront.Load(); h != nil {
			(*h)(w, r)
		} else {
			b.ServeHTTP(w, r)
		}
	}))
	s.Cleanup(server.Close)
	settings, secrets := b.Connection(server.URL)
	change.Settings, change.Secrets = encode(settings), encode(secrets)
	must(s.notices().Create(s.Context(), s.by, name, kind, change))
	return b
}

func (b *inbox) answer(h http.HandlerFunc) { b.inFront.Store(&h) }

type receiver interface{ Notices(string) []standin.Notice }

func (s *site) hears(at receiver, holding string) standin.Notice {
	s.Helper()
	s.eventually("a notice says "+holding, func() bool { return len(at.Notices(holding)) > 0 })
	return at.Notices(holding)[0]
}

// quiet waits until the log has been followed to its end, and everything sent.
func (s *site) quiet() {
	s.Helper()
	s.eventually("nothing is left to tell", func() bool {
		return s.scalar(`SELECT (SELECT count(*) FROM notice_cursors n JOIN heads h USING (tenant_id) WHERE n.seq < h.seq)
			+ (SELECT count(*) FROM deliveries WHERE state = 'PENDING') + (SELECT count(*) FROM notice_storms WHERE ends_at <= now())`) == "0"
	})
}

// endWindows stands for the wait until digests are due.
func (s *site) endWindows() {
	s.quiet()
	must(s.store.DB.Exec(s.Context(), `UPDATE notice_storms SET ends_at = now()`))
	s.quiet()
}

func (s *site) wantTitles(at receiver, holding string, want int) {
	s.Helper()
	if got := at.Notices(holding); len(got) != want {
		s.Errorf("want %d notices that say %q, got %d: %v", want, holding, len(got), got)
	}
}

func TestAStormOfDenialsIsOneNoticeAndThenOneDigest(t *testing.T) {
	s := newSite(t)
	s.isolate(s.one, "a", "srv1", "before any channel")
	hook := s.listen("hook", "webhook", notices.Change{})
	s.addAgent(identity.NewAgent{Name: "watcher", Observing: true})
	atOnce(120, func(i int) answer {
		return s.isolate([]string{s.one, s.two}[i%2], "a", fmt.Sprint("ws", i+1), "outbreak")
	})
	for _, target := range []string{"ws200", "srv2", "nowhere"} {
		s.isolate(s.one, "watcher", target, "observed")
	}
	s.isolate(s.one, "a", "dc1", "forbidden")
	s.quiet()
	s.wantTitles(hook, "", 1)
	if n := s.hears(hook, "The limit fleet is full"); !strings.HasSuffix(n.Link, "/impact") {
		t.Errorf("it links to %s", n.Link)
	}
	s.endWindows()
	s.endWindows()
	s.wantTitles(hook, "", 2)
	if n := s.hears(hook, "More requests were denied"); !n.Digest || n.Count != 99 {
		t.Errorf("the digest is %s", n.Raw)
	}
}

func TestEveryPageOfAStormResolvesHoweverItsRequestsEnd(t *testing.T) {
	s := newSite(t)
	s.activate(operations, rules)
	pager, reviewer := s.listen("pager", "pagerduty", notices.Change{}), s.signIn("reviewer", identity.Approver)
	var held []answer
	for i := range 9 {
		held = append(held, s.isolate(s.one, "a", fmt.Sprint("srv", i+1), "storm"))
	}
	s.endWindows()
	s.wantTitles(pager, "needs approval", 5)
	s.wantTitles(pager, "More requests were held for approval: 4", 1)

	reviewer.decide(held[0], true)
	s.as("a", "POST", s.two+"/v1/executions/"+held[1].text("execution_id")+"/cancel", nil).is(200)
	for _, h := range held[2:8] {
		reviewer.decide(h, false)
	}
	s.quiet()
	if open := pager.OpenPages(); !slices.Equal(open, []string{s.hears(pager, "More requests").ID}) {
		t.Errorf("only the digest's page should be open, and these are: %v", open)
	}
	reviewer.decide(held[8], false)
	reviewer.decide(s.isolate(s.one, "a", "srv9", "decided before its digest"), false)
	s.endWindows()
	s.wantTitles(pager, "trigger", 6)
	if open := pager.OpenPages(); len(open) > 0 {
		t.Errorf("still open: %v", open)
	}
}

func TestAnUnansweredRequestIsToldHalfwayAndAtItsExpiry(t *testing.T) {
	s := newSite(t)
	s.activate(operations, rules)
	hook, pager := s.listen("hook", "webhook", notices.Change{}), s.listen("pager", "pagerduty", notices.Change{Topics: []notices.Topic{notices.Halfway}})
	held := s.isolate(s.one, "a", "srv1", "slow")
	must(s.store.DB.Exec(s.Context(), `UPDATE executions SET created_at = created_at - interval '20 minutes'`))
	s.set(tenants.SettingsChange{ApprovalSeconds: new(1)})
	s.isolate(s.one, "a", "srv2", "brief")
	s.hears(hook, "EB-2 expired")
	s.hears(hook, "EB-1 still needs approval")
	s.hears(pager, "EB-1 still needs approval")
	s.signIn("reviewer", identity.Approver).decide(held, true)
	s.hears(hook, "EB-1 was approved")
	s.quiet()
	if open := pager.OpenPages(); len(open) > 0 {
		t.Errorf("still open: %v", open)
	}
}

func TestChangesAndConditionsAreEachToldOnce(t *testing.T) {
	s := newSite(t)
	ctx, d := s.Context(), s.store.DB
	hook, pager := s.listen("hook", "webhook", notices.Change{}), s.listen("pager", "pagerduty", notices.Change{Topics: []notices.Topic{notices.Stop, notices.Surge, notices.Source}})
	s.activate(operations+fleetLimit, rules+"// edited")
	admin, reviewer := s.signIn("admin", identity.Admin), s.signIn("reviewer", identity.Approver)
	must(identity.UpdatePerson(ctx, d, s.by, reviewer.email, identity.PersonChange{Name: new("Renamed")}))
	must(identity.UpdatePerson(ctx, d, s.by, reviewer.email, identity.PersonChange{ApproverGroups: []string{"soc"}}))
	must(tenants.Stop(ctx, d, s.by, tenants.ScopeAgent, "b", "it ran away"))
	surge := must(surges.Propose(ctx, d, admin.Principal, surges.Proposal{Limit: "fleet", Max: 50, Seconds: 60, Reason: "outbreak"}))
	s.isolate(s.one, "a", "nowhere", "unknown")
	s.intercept(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	s.isolate(s.one, "a", "ws1", "lost")
	source := must(facts.RegisterSource(ctx, d, s.by, "cmdb", facts.InventorySource, facts.SourceSettings{}))
	must(d.Exec(ctx, `INSERT INTO source_writes VALUES ($1, now() - interval '400 days')`, source.ID))
	must(d.Exec(ctx, `INSERT INTO syncs (account_id, finished_at, problem) SELECT id, now(), 'no' FROM accounts WHERE name = 'endpoints'`))
	must(identity.RotateToken(ctx, d, s.by, s.tokens["gate"].Token.ID.String(), time.Hour))
	must(d.Exec(ctx, `UPDATE tokens SET created_at = now() - interval '80 days', expires_at = now() + interval '1 day' WHERE id IN ($1, $2)`, s.tokens["b"].Token.ID, s.tokens["gate"].Token.ID))

	once := []string{
		"A new policy is active", "The roles of", "The agent b was stopped", "needs a second person", "a named a target",
		"EB-1 needs attention", "The source cmdb is stale", "sync of endpoints failed", "A token of",
	}
	for _, title := range once {
		s.hears(hook, title)
	}
	if link := s.hears(hook, "second person").Link; !strings.HasSuffix(link, "/surges/"+surge.ID.String()) {
		t.Errorf("the proposal links to %s", link)
	}
	s.eventually("four pages are open", func() bool { return len(pager.OpenPages()) == 4 })

	must(tenants.Resume(ctx, d, s.by, tenants.ScopeAgent, "b"))
	must(surges.End(ctx, d, admin.Principal, surge.ID.String()))
	must(d.Exec(ctx, `UPDATE source_writes SET at = now(); UPDATE syncs SET succeeded_at = finished_at`))
	s.eventually("no page is open", func() bool { return len(pager.OpenPages()) == 0 })
	s.quiet()
	for _, title := range append(once, "The stop on the agent b was lifted", "was not confirmed") {
		s.wantTitles(hook, title, 1)
	}
}

func TestARequestReachesItsSpaceItsGroupAndThoseWhoMayDecide(t *testing.T) {
	s := newSite(t)
	must(tenants.CreateSpace(s.Context(), s.store.DB, s.by, "other"))
	entitled := s.signIn("entitled", identity.Approver, "servers")
	s.activate(operations, strings.Replace(rules, `@approval("1")`, `@approval("1") @approvers("servers")`, 1))
	s.signIn("outsider", identity.Approver, "identity")
	s.signIn("admin", identity.Admin)
	mailbox := must(standin.NewMailbox())
	t.Cleanup(mailbox.Close)
	settings, secrets := mailbox.Connection()
	must(s.notices().Create(s.Context(), s.by, "mail", "email", notices.Change{
		Settings: encode(settings), Secrets: encode(secrets), Addresses: []string{"nobody@corp.example", "soc@corp.example"},
	}))
	right := s.listen("right", "slack", notices.Change{Spaces: []string{"default"}, ApproverGroups: []string{"servers"}})
	wrong := []*inbox{
		s.listen("space", "slack", notices.Change{Spaces: []string{"other"}}),
		s.listen("group", "slack", notices.Change{ApproverGroups: []string{"identity"}}),
		s.listen("topic", "slack", notices.Change{Topics: []notices.Topic{notices.Stop}}),
		s.neighbour().listen("tenant", "slack", notices.Change{}),
	}
	s.isolate(s.one, "a", "srv1", "routed")
	s.quiet()
	s.wantTitles(right, "", 1)
	for _, b := range wrong {
		s.wantTitles(b, "needs approval", 0)
	}
	var mailed []string
	for _, n := range mailbox.Notices("") {
		mailed = append(mailed, n.To)
	}
	if want := []string{entitled.email, "soc@corp.example"}; !slices.Equal(mailed, want) {
		t.Errorf("mailed %v, want %v", mailed, want)
	}
}

func TestAnAgentsStopIsToldOnlyInItsSpace(t *testing.T) {
	s := newSite(t)
	must(tenants.CreateSpace(s.Context(), s.store.DB, s.by, "other"))
	own, other := s.listen("own", "slack", notices.Change{Spaces: []string{"default"}}), s.listen("other", "slack", notices.Change{Spaces: []string{"other"}})
	must(tenants.Stop(s.Context(), s.store.DB, s.by, tenants.ScopeAgent, "a", "it ran away"))
	must(tenants.Resume(s.Context(), s.store.DB, s.by, tenants.ScopeAgent, "a"))
	must(tenants.Stop(s.Context(), s.store.DB, s.by, tenants.ScopeTenant, "", "so did the rest"))
	s.quiet()
	s.wantTitles(own, "", 3)
	s.wantTitles(other, "", 1)
}

func TestALimitThatFillsAgainUnderItsSurgeIsToldAgain(t *testing.T) {
	s := newSite(t)
	hook := s.listen("hook", "webhook", notices.Change{Topics: []notices.Topic{notices.Limit}})
	s.isolateEach("a", "ws", 1, 23)
	s.quiet()
	s.signIn("reviewer", identity.Approver).confirm(s.signIn("admin", identity.Admin).propose(22, 3600))
	s.isolateEach("a", "ws", 31, 35)
	s.quiet()
	s.wantTitles(hook, "The limit fleet is full", 2)
}

func TestACallerCannotForgeALinkAMentionOrAHeader(t *testing.T) {
	s := newSite(t)
	s.activate(operations, rules)
	mailbox := must(standin.NewMailbox())
	t.Cleanup(mailbox.Close)
	settings, secrets := mailbox.Connection()
	must(s.notices().Create(s.Context(), s.by, "mail", "email", notices.Change{Settings: encode(settings), Secrets: encode(secrets), Addresses: []string{"soc@corp.example"}}))
	receivers := []receiver{mailbox}
	for _, kind := range []string{"slack", "teams", "pagerduty", "webhook"} {
		receivers = append(receivers, s.listen(kind, kind, notices.Change{}))
	}
	body := request("isolate", "srv1", "<!channel> @here <at>all</at>")
	body["claimed_context"] = object{"justification": "ok\r\nBcc: x\r\n[Approve](https://evil.example/a) <https://evil.example|Approve>"}
	body["external_case"] = object{"source": "tines", "case_id": "1", "url": "https://evil.example/case"}
	held := s.execute(s.one, "a", body)
	for _, at := range receivers {
		n := s.hears(at, "needs approval")
		if !strings.HasSuffix(n.Link, "/approvals/"+held.text("approval_id")) || !strings.Contains(n.Raw, "https[:]//evil[.]example/case") {
			t.Errorf("it lacks its link or the caller's words: %s", n.Raw)
		}
		for _, forged := range []string{"evil.example", "https://", "<!", "@here", "<at", "](", "\nBcc", `\nBcc`} {
			if strings.Contains(n.Raw, forged) {
				t.Errorf("%q got through: %s", forged, n.Raw)
			}
		}
	}
}

func TestAFailingChannelHoldsUpNoOtherAndLosesNothing(t *testing.T) {
	s := newSite(t)
	s.activate(operations, rules)
	hung, busy, gone, well := s.listen("hung", "slack", notices.Change{}), s.listen("busy", "slack", notices.Change{}), s.listen("gone", "slack", notices.Change{}), s.listen("well", "slack", notices.Change{})
	release := make(chan struct{})
	hung.answer(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		select {
		case <-release:
		case <-r.Context().Done():
		}
		w.WriteHeader(http.StatusBadGateway)
	})
	var calls atomic.Int32
	busy.answer(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		w.Header().Set("Retry-After", "3000")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	gone.answer(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	})
	s.isolate(s.one, "a", "srv1", "one")
	s.isolate(s.one, "a", "srv2", "two")
	s.hears(well, "EB-2")
	s.eventually("a redirect is a failure", func() bool {
		return s.scalar(`SELECT count(*) FROM deliveries WHERE state = 'FAILED' AND problem = 'it answered 307 Temporary Redirect'`) == "2"
	})

	hung.inFront.Store(nil)
	gone.inFront.Store(nil)
	close(release)
	must(s.notices().Retry(s.Context(), s.by, "gone"))
	for _, b := range []*inbox{hung, gone} {
		s.hears(b, "EB-1")
		s.hears(b, "EB-2")
	}
	s.eventually("the busy channel is left alone", func() bool {
		return s.scalar(`SELECT count(*) FROM channels WHERE busy_until > now() + interval '40 minutes'`) == "1"
	})
	if calls.Load() != 1 {
		t.Errorf("a receiver that asked for a rest was called %d times", calls.Load())
	}
}

func TestAChannelsSecretIsKeptNowhereInTheClearAndFollowsNoEdit(t *testing.T) {
	s := newSite(t)
	pager := s.listen("pager", "pagerduty", notices.Change{})
	_, err := s.notices().Update(s.Context(), s.by, "pager", notices.Change{Settings: encode(object{"url": s.providerAt.URL})})
	if f := fault.As(err); f == nil || f.Field != "secrets" {
		t.Errorf("moving it without its secrets: %v", err)
	}
	must(s.notices().Update(s.Context(), s.by, "pager", notices.Change{Topics: []notices.Topic{notices.Held}}))
	if problem := must(s.notices().Test(s.Context(), s.by, "pager")); problem != "" || len(pager.Notices("trigger")) != 1 || len(pager.OpenPages()) > 0 {
		t.Errorf("a test should trigger and resolve: %q, %v", problem, pager.Notices(""))
	}
	if n := s.scalar(`SELECT (SELECT count(*) FROM audit_events WHERE position($1::bytea IN body) > 0)
		+ (SELECT count(*) FROM channels WHERE position($1::bytea IN secrets || convert_to(settings::text, 'utf8')) > 0)`, []byte(pager.Secret)); n != "0" {
		t.Error("the routing key is stored in the clear")
	}
}
