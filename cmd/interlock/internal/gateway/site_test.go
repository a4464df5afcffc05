package gateway_test

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"interlock/cmd/interlock/internal/gateway"
	"interlock/db"
	"interlock/db/dbtest"
	"interlock/integrations/mockprovider"
	"interlock/server/accounts"
	"interlock/server/bundles"
	"interlock/server/facts"
	"interlock/server/identity"
	"interlock/server/keyring"
	"interlock/server/policy"
	"interlock/server/protocol"
	"interlock/server/tenants"
)

const (
	password      = "a long enough password"
	dispatchToken = "secret-dispatch-token"
	controlToken  = "secret-control-token"
	journalKey    = "secret-journal-key-0123456789"
)

const operations = `
operations:
  isolate: { action: endpoint.isolate, account: endpoints }
  gate.isolate: { action: endpoint.isolate, account: endpoints, path: gate }
  lift: { action: endpoint.lift_isolation, account: endpoints }
`

const fleetLimit = `
limits:
  - { id: fleet, actions: [endpoint.isolate], scope: tenant, window: 15m, max: 20 }
`

const rules = `
@id("allow") permit (principal, action, resource);
@id("no-controllers") @message("Ask the on-call engineer.")
forbid (principal, action == Action::"endpoint.isolate", resource) when { resource.role == "domain_controller" };
@id("servers") @approval("1")
forbid (principal, action == Action::"endpoint.isolate", resource) when { resource.role == "server" };
`

// site is a tenant on two replicas, with a real database and the mock provider.
// Its agents are a and b, and gate on the Gate path. Its hosts are ws1 to ws220, srv1 to srv9 and dc1.
type site struct {
	*testing.T
	store       *gateway.Store
	options     gateway.StoreOptions
	by          identity.Principal
	one, two    string // the replicas' addresses
	provider    *mockprovider.Provider
	providerAt  *httptest.Server
	inTheMiddle *atomic.Pointer[http.HandlerFunc]
	tokens      map[string]identity.IssuedToken
}

func newSite(t *testing.T) *site {
	t.Parallel()
	s := &site{T: t, options: gateway.StoreOptions{DatabaseURL: dbtest.URL(t), MasterKey: keyring.Generate()}, inTheMiddle: new(atomic.Pointer[http.HandlerFunc])}
	s.provider = must(mockprovider.Open(mockprovider.Config{
		JournalPath: filepath.Join(t.TempDir(), "journal"), DispatchToken: dispatchToken, ControlToken: controlToken,
		Key: protocol.Key{ID: "k", Secret: []byte(journalKey)},
	}))
	s.providerAt = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if h := s.inTheMiddle.Load(); h != nil && *h != nil {
			(*h)(w, r)
		} else {
			s.provider.ServeHTTP(w, r)
		}
	}))
	s.store = must(gateway.OpenStore(t.Context(), s.options))
	t.Cleanup(func() {
		s.checkRecords()
		s.checkReplay()
		s.providerAt.Close()
		_, _ = s.provider.Close(), s.store.Close()
	})
	s.seed("first")
	s.one, _ = s.replica(s.options, 0)
	s.two, _ = s.replica(s.options, 0)
	return s
}

// neighbour returns another tenant on the same replicas, with the same names for everything.
func (s *site) neighbour() *site {
	other := *s
	other.seed("second")
	return &other
}

func (s *site) replica(o gateway.StoreOptions, rateLimit int) (url string, stop func()) {
	g, stop := s.serve(o, gateway.Options{RateLimit: rateLimit})
	return g.LocalURL, stop
}

func (s *site) serve(o gateway.StoreOptions, network gateway.Options) (g *gateway.Gateway, stop func()) {
	network.Listen = "127.0.0.1:0"
	store := must(gateway.OpenStore(s.Context(), o))
	g = must(gateway.New(s.Context(), store, network))
	ctx, cancel := context.WithCancel(s.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := g.Serve(ctx); err != nil {
			s.Errorf("serve: %v", err)
		}
		_ = store.Close()
	}()
	stop = func() { cancel(); <-done }
	s.Cleanup(func() { transport.CloseIdleConnections(); stop() })
	return g, stop
}

func (s *site) seed(name string) {
	s.by = identity.System(must(tenants.Create(s.Context(), s.store.DB, name)).ID)
	s.tokens = map[string]identity.IssuedToken{}
	s.addAgent(identity.NewAgent{Name: "a"})
	s.addAgent(identity.NewAgent{Name: "b"})
	s.addAgent(identity.NewAgent{Name: "gate", Paths: []policy.Path{policy.PathGate}})
	s.addAccount("endpoints", "mock_crowdstrike", policy.Endpoint)
	s.addHosts("ws", 220, "workstation")
	s.addHosts("srv", 9, "server")
	s.addHosts("dc", 1, "domain_controller")
	s.activate(operations+fleetLimit, rules)
}

func (s *site) addAgent(in identity.NewAgent) {
	must(identity.CreateAgent(s.Context(), s.store.DB, s.by, in))
	s.tokens[in.Name] = must(identity.IssueToken(s.Context(), s.store.DB, s.by, identity.NewToken{Kind: identity.AgentToken, Holder: in.Name}))
}

func (s *site) addAccount(name, provider string, of policy.ResourceType) {
	must(s.store.Accounts().Create(s.Context(), s.by, accounts.New{
		Name: name, Provider: provider, ResourceType: of, Connector: "http",
		Settings: encode(object{"url": s.providerAt.URL, "key_id": "k"}),
		Secrets:  encode(object{"dispatch_token": dispatchToken, "control_token": controlToken, "journal_key": journalKey}),
	}))
}

func (s *site) addHosts(prefix string, n int, role string) {
	var entries []facts.Entry
	for i := range n {
		entries = append(entries, host(fmt.Sprint(prefix, i+1), role))
	}
	s.importInto("endpoints", entries...)
}

func host(name, role string) facts.Entry {
	return facts.Entry{ProviderID: name, Hostname: name + ".test.example", Version: "1", Facts: policy.Facts{Role: role}}
}

func (s *site) importInto(account string, entries ...facts.Entry) {
	must(facts.Import(s.Context(), s.store.DB, s.by, facts.Batch{Account: account, Entries: entries}))
}

func (s *site) activate(yaml, cedar string) { s.activateIn("", yaml, cedar) }

func (s *site) activateIn(space, yaml, cedar string) {
	b := must(bundles.Create(s.Context(), s.store.DB, s.by, space, policy.Files{"bundle.yaml": yaml, "rules.cedar": cedar}))
	must(bundles.Validate(s.Context(), s.store.DB, s.by, space, b.Hash))
	must(bundles.Activate(s.Context(), s.store.DB, s.by, space, b.Hash, ""))
}

func (s *site) set(change tenants.SettingsChange) {
	must(tenants.UpdateSettings(s.Context(), s.store.DB, s.by, change))
}

// intercept puts a handler between the gateway and the provider. Nil takes it away.
func (s *site) intercept(h http.HandlerFunc) { s.inTheMiddle.Store(&h) }

// interceptSends leaves lookups and cancellations alone.
func (s *site) interceptSends(h http.HandlerFunc) {
	s.intercept(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/contain") {
			h(w, r)
		} else {
			s.provider.ServeHTTP(w, r)
		}
	})
}

// wantProvider asks the provider, since the gateway's word is no evidence.
func (s *site) wantProvider(dispatches, mutations int) {
	s.Helper()
	total := func(counts map[string]int) (n int) {
		for count := range maps.Values(counts) {
			n += count
		}
		return n
	}
	if stats := s.provider.Stats(); total(stats.Dispatches) != dispatches || total(stats.Mutations) != mutations {
		s.Fatalf("the provider counts %+v, want %d dispatches and %d mutations", stats, dispatches, mutations)
	}
}

func (s *site) scalar(query string, args ...any) (text string) {
	s.Helper()
	if err := s.store.DB.QueryRow(context.WithoutCancel(s.Context()), "SELECT coalesce(("+query+")::text, '')", args...).Scan(&text); err != nil {
		s.Fatalf("%s: %v", query, err)
	}
	return text
}

func (s *site) chargeOf(a answer) string {
	return s.scalar("SELECT state FROM charges WHERE execution_id = $1", a.text("execution_id"))
}

func (s *site) queries() *db.Queries { return db.New(s.store.DB) }

func (s *site) resource(providerID string) facts.Resource {
	return must(facts.FindResource(s.Context(), s.queries(), s.by.TenantID, "endpoints/"+providerID))
}

// checkRecords runs after every test: the log, the executions and the ledger must tell one story.
func (s *site) checkRecords() {
	for claim, violations := range map[string]string{
		"the log is gapless up to its head": `SELECT count(*) FROM heads h WHERE (seq, seq) <>
			(SELECT count(*), max(seq) FROM audit_events e WHERE e.tenant_id = h.tenant_id)`,
		"numbers are gapless": `SELECT count(*) FROM heads h WHERE (executions, executions) <>
			(SELECT count(*), coalesce(max(number), 0) FROM executions e WHERE e.tenant_id = h.tenant_id)`,
		"each execution is as its last event left it": `SELECT count(*) FROM executions x
			LEFT JOIN audit_events e ON e.tenant_id = x.tenant_id AND e.seq = x.last_seq AND e.execution_id = x.id
			WHERE convert_from(e.body, 'utf8')::jsonb #> '{data,status}' IS DISTINCT FROM convert_from(x.status, 'utf8')::jsonb`,
		"each charge is as its execution says": `SELECT count(*) FROM executions x FULL JOIN charges c ON c.execution_id = x.id
			WHERE c.state IS DISTINCT FROM convert_from(x.status, 'utf8')::jsonb ->> 'charge'`,
		"no secret is in the log": `SELECT count(*) FROM audit_events WHERE convert_from(body, 'utf8') ~ 'ilk_|ilr_|secret-|long enough'`,
	} {
		if n := s.scalar(violations); n != "0" {
			s.Errorf("%s: %s violations", claim, n)
		}
	}
}

func (s *site) eventually(what string, done func() bool) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("gave up waiting until %s", what)
		}
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
