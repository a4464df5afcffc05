package operations

import (
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"interlock/harness/driver"
	"interlock/harness/rig"
	"interlock/harness/standin"
	"interlock/harness/trial"
)

func run(t *testing.T, test func(*trial.T)) {
	t.Helper()
	t.Parallel()
	trial.Test(t, func(*trial.T) {}, trial.Drivers{}, trial.Case{ID: "case", Run: test})
}

func sql(t *trial.T, query string) string {
	conn, err := pgx.Connect(t.Context(), t.DatabaseURL("postgres"))
	t.Must(err)
	defer conn.Close(t.Context())
	rows, _ := conn.Query(t.Context(), query)
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	t.Must(err)
	return strings.Join(values, "\n")
}

// fails runs a command that must fail, and returns what it said.
func (s *site) fails(t *trial.T, args ...string) string {
	_, err := t.Rig.CLIAs(t.Context(), s.Token, args...)
	t.Want(strings.Join(args[:2], " ")+" failed", err != nil, true)
	return err.Error()
}

func wantIn(t *trial.T, text string, parts ...string) {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is not in: %s", part, text)
		}
	}
}

func TestThreeHundredApprovalsDrainAtTheSendRateAndNoneIsLost(t *testing.T) {
	run(t, func(t *trial.T) {
		s, v := newSite(t), serve(t, "okta")
		for i := range 300 {
			v.Put(standin.Subject{ID: fmt.Sprint(i), Name: fmt.Sprintf("u%d@corp.example", i), Admin: true})
		}
		v.Put(standin.Subject{ID: "plain", Name: "plain@corp.example"})
		s.connect(t, v)
		s.sync(t, v)
		s.Activate(t, "operations:\n  disable: { action: identity.disable, account: okta }\n", permitAll+
			`@id("held") @approval("1") forbid (principal, action, resource is Identity) when { resource.privilege_class == "privileged" };`)
		reviewer := driver.SignIn(t, s.Reviewer)
		var last rig.View
		for i := range 300 {
			last = s.ask(t, "disable", "provider_id", fmt.Sprint(i), "storm")
			t.Must(reviewer.GraphQL(t.Context(), `mutation($id: ID!, $hash: String!) { decideApproval(id: $id, planHash: $hash, approve: true) { id } }`,
				trial.Object{"id": last.ApprovalID, "hash": last.PlanHash}, nil))
			if i == 0 {
				_, err := t.Rig.Replica(t.Context())
				t.Must(err)
			}
			sql(t, `UPDATE sends SET at = now() RETURNING ''`) // However slow the machine, they stay within one minute.
		}
		again := s.ask(t, "disable", "provider_id", "299", "storm")
		t.Want("the last, asked again", []any{again.Status, again.ApprovalState}, []any{202, "APPROVED"})

		for sent := 100; sent <= 300; sent += 100 {
			t.Eventually("a minute's worth is sent", time.Second, func() bool {
				return sql(t, `SELECT count(*)::text FROM executions WHERE state = 'EXECUTED'`) == fmt.Sprint(sent)
			})
			busy := s.ask(t, "disable", "provider_id", "plain", "new")
			t.Want("a new request", []any{busy.Status, busy.Code, busy.Header.Get("Retry-After") != ""}, []any{429, "BUSY", true})
			v.wantCommands(t, sent, sent)
			sql(t, `UPDATE sends SET at = at - interval '1 minute' RETURNING ''`)
			if sent < 300 {
				t.Want("a new request, while approved ones wait", s.ask(t, "disable", "provider_id", "plain", "new").Code, "BUSY")
			}
		}
		t.Want("the last", s.status(t, last).State, "EXECUTED")
		t.Want("the new request, at last", s.ask(t, "disable", "provider_id", "plain", "new").RequestRef, "EB-301")
		s.wantReplay(t)
	})
}

func TestAQueuedApprovalWaitsOutAStopAndIsCheckedAgain(t *testing.T) {
	run(t, func(t *trial.T) {
		s, v := newSite(t), serve(t, "crowdstrike")
		v.Put(standin.Subject{ID: "a", Name: "a.corp.example"}, standin.Subject{ID: "b", Name: "b.corp.example"}, standin.Subject{ID: "c"})
		s.connect(t, v, "--sends-per-hour", "1")
		s.sync(t, v)
		s.Activate(t, "operations:\n  isolate: { action: endpoint.isolate, account: crowdstrike }\n", permitAll+`@id("held") @approval("1") forbid (principal == Agent::"responder", action, resource);`)
		reviewer, held := driver.SignIn(t, s.Reviewer), map[string]rig.View{}
		for _, id := range []string{"first", "a", "b"} {
			held[id] = s.ask(t, "isolate", "provider_id", id, "case")
			t.Must(reviewer.GraphQL(t.Context(), `mutation($id: ID!, $hash: String!) { decideApproval(id: $id, planHash: $hash, approve: true) { id } }`,
				trial.Object{"id": held[id].ApprovalID, "hash": held[id].PlanHash}, nil))
		}
		wantIn(t, s.execution(t, held["a"]).Explanation, "send rate")

		s.CLI(t, "stop", "--agent", "responder", "--reason", "drill")
		s.CLI(t, "account", "update", "crowdstrike", "--sends-per-hour", "2")
		other := &site{Tenant: s.Tenant, agent: t.Rig.Agent(s.AddAgent(t, "other", "EXECUTE"))}
		t.Want("another agent, while the queue is stopped", other.ask(t, "isolate", "provider_id", "c", "case").State, "EXECUTED")
		s.CLI(t, "account", "update", "crowdstrike", "--sends-per-hour", "0")
		v.Put(standin.Subject{ID: "a", Name: "a.corp.example", Kind: "Server"})
		s.sync(t, v)
		s.sync(t, v) // Each takes longer than the sweep's pause.
		v.wantCommands(t, 2, 2)
		s.CLI(t, "resume", "--agent", "responder")
		t.Eventually("the queue is empty", time.Second, func() bool { return s.status(t, held["b"]).State == "EXECUTED" })
		t.Want("the one whose facts changed", s.status(t, held["a"]).State, "STALE_AUTHORIZATION")
		v.wantCommands(t, 3, 3)
	})
}

func TestARefusalIsRefundedAndAFailedEffectNeedsAttention(t *testing.T) {
	run(t, func(t *trial.T) {
		s, v := newSite(t), serve(t, "defender")
		s.connect(t, v)
		s.sync(t, v)
		s.Activate(t, "operations:\n  isolate: { action: endpoint.isolate, account: defender }\n", permitAll)
		v.Upset(http.StatusForbidden)
		refused := s.execution(t, s.ask(t, "isolate", "hostname", "first", "1"))
		t.Want("a refusal", []string{refused.State, refused.Charge}, []string{"FAILED_NOT_EXECUTED", "NONEXECUTION"})

		taken, repeated := s.ask(t, "isolate", "hostname", "first", "2"), s.ask(t, "isolate", "hostname", "first", "3")
		wantIn(t, s.execution(t, repeated).Explanation, "already")
		v.Handler.(*standin.Microsoft).Defender.End("TimeOut")
		for _, view := range []rig.View{taken, repeated} {
			t.Eventually("the effect ends", 5*time.Second, func() bool { return s.status(t, view).Effect != "pending" })
			e := s.execution(t, view)
			t.Want("a failed effect", []string{s.status(t, view).Effect, e.State, e.Charge, e.Attention}, []string{"failed", "EXECUTED", "CONFIRMED", "EFFECT_FAILED"})
		}
		s.CLI(t, "settle", taken.RequestRef, "--write-off", "--reason", "Unplugged by hand.")
		t.Want("attention, once a person has looked", s.execution(t, taken).Attention, "")
		t.Eventually("nothing is followed", time.Second, func() bool { return sql(t, `SELECT count(*)::text FROM pending_effects`) == "0" })
		s.wantReplay(t)
	})
}

func TestAnUndoThatTheVendorFailsCanBeAskedForAgain(t *testing.T) {
	run(t, func(t *trial.T) {
		s, v := newSite(t), serve(t, "defender")
		s.fleet(t, v, 1)
		views, _ := s.isolate(t, 1, 1)
		v.Finish()
		undo := []string{"undo", views[0].RequestRef, "--unsure", "--yes", "--reason", "A false alert"}
		s.CLI(t, undo...)
		t.Want("reversed, once Defender has taken the undo", s.status(t, views[0]).ReversedBy != "", true)
		v.Handler.(*standin.Microsoft).Defender.End("TimeOut")
		t.Eventually("it is no longer shown as reversed", 5*time.Second, func() bool { return s.status(t, views[0]).ReversedBy == "" })
		s.CLI(t, undo...)
		t.Want("hosts isolated, and reversed", []any{v.restricted(1), s.status(t, views[0]).ReversedBy != ""}, []any{0, true})
		s.wantReplay(t)
	})
}

func TestAVendorThatHangsHoldsUpNoOtherTenantsEffects(t *testing.T) {
	run(t, func(t *trial.T) {
		var asked, abandoned atomic.Bool
		over := make(chan struct{})
		defer close(over)
		hung, well := serve(t, "crowdstrike"), serve(t, "crowdstrike")
		whole := hung.Handler
		hung.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/devices/entities/devices/v2" {
				whole.ServeHTTP(w, r)
				return
			}
			_, _ = io.Copy(io.Discard, r.Body) // Only then does the server notice a caller hang up.
			asked.Store(true)
			select {
			case <-r.Context().Done():
				abandoned.Store(true)
			case <-over:
			}
		})
		one, other := newSite(t), namedSite(t, "other")
		one.connect(t, hung)
		one.sync(t, hung)
		other.connect(t, well)
		other.sync(t, well)
		for _, s := range []*site{one, other} {
			s.Activate(t, "operations:\n  isolate: { action: endpoint.isolate, account: crowdstrike }\n", permitAll)
		}
		one.ask(t, "isolate", "provider_id", "first", "case")
		t.Eventually("the vendor that hangs is asked", 5*time.Second, asked.Load)
		view := other.ask(t, "isolate", "provider_id", "first", "case")
		well.Finish()
		t.Eventually("the other's effect ends", 10*time.Second, func() bool { return other.status(t, view).Effect == "confirmed" })
		t.Want("the hung call had to end first", abandoned.Load(), false)
	})
}

func TestAFailedOrPartialSyncRemovesNothing(t *testing.T) {
	run(t, func(t *trial.T) {
		s, v := newSite(t), serve(t, "okta")
		for i := range 250 {
			v.Put(standin.Subject{ID: fmt.Sprint(i), Name: fmt.Sprintf("u%d@corp.example", i)})
		}
		v.Put(standin.Subject{ID: "odd", Name: "no\x00name"}, standin.Subject{ID: strings.Repeat("x", 2000)})
		whole := v.Handler
		live := func() string { return sql(t, `SELECT count(*)::text FROM resources WHERE retired_at IS NULL`) }
		s.connect(t, v)
		t.Eventually("connecting alone has synced it", time.Second, func() bool { return live() == "252" })
		wantIn(t, s.CLI(t, "account", "sync", "okta"), "1 records")
		s.Activate(t, "operations:\n  disable: { action: identity.disable, account: okta }\n", permitAll)
		v.Upset(standin.Lose)
		stuck := s.ask(t, "disable", "provider_id", "2", "case")
		v.Remove("1")
		v.Remove("2")

		for want, answer := range map[string]func(w http.ResponseWriter, r *http.Request) bool{
			"nothing was changed": func(w http.ResponseWriter, _ *http.Request) bool { w.WriteHeader(http.StatusForbidden); return true },
			"listed nothing": func(w http.ResponseWriter, r *http.Request) bool {
				if r.URL.Path == "/api/v1/users" {
					fmt.Fprint(w, "[]")
				}
				return r.URL.Path == "/api/v1/users"
			},
			"nothing was retired": func(w http.ResponseWriter, r *http.Request) bool {
				if r.URL.Query().Has("after") {
					w.WriteHeader(http.StatusBadGateway)
				}
				return r.URL.Query().Has("after")
			},
		} {
			v.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if !answer(w, r) {
					whole.ServeHTTP(w, r)
				}
			})
			wantIn(t, s.fails(t, "account", "sync", "okta"), want)
			t.Want("live after: "+want, live(), 252)
		}
		v.Handler = whole
		s.sync(t, v)
		t.Want("live, but for the one that is gone and unclaimed", live(), 251)
		t.Want("the claimed one", s.status(t, stuck).State, "INDETERMINATE")

		v.Remove("3")
		sql(t, `UPDATE syncs SET alive_until = now() RETURNING ''`)
		t.Eventually("an attempt that died is made again", time.Second, func() bool { return live() == "250" })
	})
}

func TestARuleCannotLowerTheGuardOnAnAdministrator(t *testing.T) {
	run(t, func(t *trial.T) {
		s, v := newSite(t), serve(t, "entra")
		v.Put(standin.Subject{ID: "plain", Name: "plain@corp.example"}, standin.Subject{ID: "root", Name: "root@corp.example", Admin: true})
		s.connect(t, v)
		s.sync(t, v)
		classes := func() string {
			return sql(t, `SELECT string_agg(privilege_class, ',' ORDER BY provider_id) FROM resources`)
		}
		t.Want("first, plain and root", classes(), "privileged,,privileged")
		s.Ask(t, `mutation { classifyResources(account: "entra", rules: [
			{when: {name: "root@*"}, set: {privilegeClass: "tier0"}}, {when: {name: "*"}, set: {privilegeClass: "standard"}}]) { id } }`, nil, nil)
		t.Want("with rules", classes(), "privileged,standard,tier0")
	})
}

func TestMistakesInSettingUpAreNamed(t *testing.T) {
	run(t, func(t *trial.T) {
		s, v := newSite(t), serve(t, "entra", standin.UserRevoke)
		s.connect(t, v)
		wantIn(t, s.fails(t, "account", "test", "entra"), "lacks User.RevokeSessions.All")
		wantIn(t, s.fails(t, "account", "create", "other", "--connector", "okta", "--set", "url=https://okta.example"), "secrets.api_token: is required")
		wantIn(t, s.fails(t, "account", "update", "entra", "--sends-per-minute=-1"), "sendsPerMinute")

		reset := "operations:\n  reset: { action: identity.reset_password, account: entra%s }\n"
		s.Activate(t, fmt.Sprintf(reset, ", path: gate"), permitAll)
		s.CLI(t, "bundle", "create", trial.Folder(t, map[string]string{"bundle.yaml": fmt.Sprintf(reset, ""), "rules.cedar": permitAll}))
		draft := sql(t, `SELECT hash FROM bundles ORDER BY created_at DESC LIMIT 1`)
		wantIn(t, s.fails(t, "bundle", "validate", draft), "bundle.yaml:2", "cannot send identity.reset_password")
	})
}

func TestAVendorsSecretIsKeptNowhereInTheClearAndFollowsNoEditOfTheAddress(t *testing.T) {
	run(t, func(t *trial.T) {
		s, reached := newSite(t), false
		elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached = true }))
		defer elsewhere.Close()
		var said, secrets []string
		for _, connector := range standin.Connectors {
			v := serve(t, connector)
			s.connect(t, v)
			s.sync(t, v)
			s.Activate(t, fmt.Sprintf("operations:\n  act: { action: %s, account: %s }\n", v.Restrict, connector), permitAll)
			v.Upset(http.StatusForbidden, http.StatusInternalServerError)
			for _, reference := range []string{"refused", "unknown"} {
				view := s.ask(t, "act", "provider_id", "first", connector+reference)
				said = append(said, string(view.Body), s.CLI(t, "execution", "show", view.RequestRef, "--json"))
			}
			for key := range v.Settings("") {
				if strings.HasSuffix(key, "url") {
					wantIn(t, s.fails(t, "account", "update", connector, "--set", key+"="+elsewhere.URL), "must be given again")
				}
			}
			said = append(said, s.CLI(t, "account", "test", connector, "--json"), s.CLI(t, "account", "show", connector, "--json"))
			for _, secret := range v.Secrets {
				secrets = append(secrets, secret[:20], hex.EncodeToString([]byte(secret[:20])))
			}
		}
		for table := range strings.SplitSeq(sql(t, `SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'`), "\n") {
			said = append(said, sql(t, "SELECT r::text FROM "+table+" r"))
		}
		everything := strings.Join(append(said, s.wantReplay(t), t.Rig.Logs()), "\n")
		wantIn(t, everything, "login_url", "Okta answered 403")
		for _, secret := range secrets {
			t.Want("a secret was seen, or the other address was called", strings.Contains(everything, secret) || reached, false)
		}
	})
}
