package gateway_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"interlock/cmd/interlock/internal/gateway"
	"interlock/server/facts"
	"interlock/server/identity"
	"interlock/server/kernel"
	"interlock/server/tenants"
)

type cut int32

const (
	lostWrite cut = iota + 1
	lostAcknowledgement
)

// flakyReplica reaches the database through a relay, which can cut the next commit that mentions a state.
func (s *site) flakyReplica(state string) (url string, cutNext func(cut)) {
	database := must(pgconn.ParseConfig(s.options.DatabaseURL))
	network, address := pgconn.NetworkAddress(database.Host, database.Port)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	s.Cleanup(func() { _ = listener.Close() })
	var next atomic.Int32
	relay := func(client, server net.Conn) {
		defer client.Close()
		defer server.Close()
		var deaf atomic.Bool
		go func() {
			defer client.Close()
			for buffer := make([]byte, 1<<16); ; {
				n, err := server.Read(buffer)
				if err != nil || deaf.Load() && bytes.Contains(buffer[:n], []byte("COMMIT\x00")) {
					return
				}
				if !deaf.Load() {
					_, _ = client.Write(buffer[:n])
				}
			}
		}()
		for buffer := make([]byte, 1<<16); ; {
			n, err := client.Read(buffer)
			if err != nil {
				return
			}
			if bytes.Contains(buffer[:n], []byte(`"state":"`+state)) {
				switch cut(next.Swap(0)) {
				case lostWrite:
					return
				case lostAcknowledgement:
					deaf.Store(true)
				}
			}
			_, _ = io.Copy(server, bytes.NewReader(buffer[:n]))
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client, must(net.Dial(network, address)))
		}
	}()
	url, _ = s.replica(gateway.StoreOptions{
		MasterKey:   s.options.MasterKey,
		DatabaseURL: fmt.Sprintf("postgres://%s:%s@%s/%s?sslmode=disable", database.User, database.Password, listener.Addr(), database.Database),
	}, 0)
	return url, func(c cut) { next.Store(int32(c)) }
}

func TestACommitInDoubtSendsNothing(t *testing.T) {
	s := newSite(t)
	s.activate(limit("scope: tenant, window: 1h, max: 1"), rules)
	s.set(tenants.SettingsChange{SendSeconds: new(1)})
	flaky, cutNext := s.flakyReplica("DISPATCH_COMMITTED")

	cutNext(lostAcknowledgement)
	s.isolate(flaky, "a", "ws1", "applied").is(503, "code", "EXECUTION_UNAVAILABLE")
	s.await("a", s.isolate(flaky, "a", "ws1", "applied"), "FAILED_NOT_EXECUTED").is(200, "request_ref", "EB-1")

	s.set(tenants.SettingsChange{SendSeconds: new(30)})
	cutNext(lostWrite)
	s.isolate(flaky, "a", "ws2", "lost").is(503, "code", "EXECUTION_UNAVAILABLE")
	s.wantProvider(0, 0)
	// The charge that was never stored must not linger in the replica's memory.
	s.isolate(flaky, "a", "ws3", "next").is(200, "state", "EXECUTED", "request_ref", "EB-2")
}

func TestASenderKeepsItsProofUntilItCommits(t *testing.T) {
	s := newSite(t)
	s.intercept(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/contain" {
			s.provider.ServeHTTP(w, r)
		} else {
			badGateway(w, r) // so that recovery cannot be what settles it
		}
	})
	flaky, cutNext := s.flakyReplica("EXECUTED")
	for i, c := range []cut{lostWrite, lostAcknowledgement} {
		cutNext(c)
		s.await("a", s.isolate(flaky, "a", fmt.Sprint("ws", i+1), "T").is(202, "state", "DISPATCH_COMMITTED"), "EXECUTED")
	}
	s.wantProvider(2, 2)
}

func TestAFrozenLockHolderIsEvictedAndStallsNoOtherTenant(t *testing.T) {
	s := newSite(t)
	other := s.neighbour()
	frozen := must(s.store.DB.Begin(t.Context()))
	defer frozen.Rollback(t.Context())
	must(frozen.Exec(t.Context(), "SELECT FROM heads WHERE tenant_id = $1 FOR NO KEY UPDATE", s.by.TenantID))

	waiting := make(chan answer)
	go func() { waiting <- s.isolate(s.one, "a", "ws1", "T") }()
	other.isolate(s.one, "a", "ws1", "T").is(200, "state", "EXECUTED")
	(<-waiting).is(200, "state", "EXECUTED")
	if frozen.Commit(t.Context()) == nil {
		t.Fatal("the frozen transaction survived")
	}
}

// PostgreSQL keeps the plan that it made while a table was empty, so a lookup
// that two indexes could serve may scan the whole tenant for ever after.
func TestRowsReadPerRequestStayFlatAsATenantGrowsFromEmpty(t *testing.T) {
	for name, prepare := range map[string]string{"never analysed": "SELECT", "analysed while empty": "VACUUM ANALYZE"} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.activate(limit("scope: tenant, window: 1h, max: 1000000"), rules)
			reviewer := s.signIn("reviewer", identity.Approver)
			tables := []string{"executions", "requests", "charges", "audit_events", "resources", "resource_versions", "incident_resources"}
			for _, table := range tables {
				must(s.store.DB.Exec(t.Context(), "ALTER TABLE "+table+" SET (autovacuum_enabled = false)"))
			}
			must(s.store.DB.Exec(t.Context(), prepare))

			const requests = 600
			replica, stop := s.replica(s.options, 0)
			reviewer.site = &site{T: t, one: replica, providerAt: s.providerAt}
			send := func(i int) answer {
				name := []string{fmt.Sprint("ws", i/3+1), "dc1", fmt.Sprint("srv", i/3%9+1)}[i%3]
				body := request("isolate", name+[]string{"", ".test.example"}[i%2], strconv.Itoa(i))
				if body["claimed_context"] = (object{"incident_id": "INC-1"}); i%5 == 0 {
					body["target"] = object{"kind": "provider_id", "value": name}
				}
				a := s.execute(replica, "a", body)
				if a.status == 202 {
					reviewer.decide(a, true).is(200, decided, "EXECUTED")
				}
				return a
			}
			for i := range 12 {
				send(i) // Every plan is made now.
			}
			s.addHosts("more", 3000, "workstation")
			incident := facts.Incident{ID: "INC-1"}
			for i := range 220 {
				incident.Targets = append(incident.Targets, kernel.Target{Kind: kernel.ByProviderID, Value: fmt.Sprint("ws", i+1)})
			}
			must(facts.PutIncident(t.Context(), s.store.DB, s.by, incident))
			before := s.rowsRead(tables)
			for i := 12; i < requests; i++ {
				send(i)
			}
			stop()
			for table, rows := range s.rowsRead(tables) {
				if each := (rows - before[table]) / requests; each > 15 {
					t.Errorf("%d rows of %s were read for each request; scans and rows in all: %s", each, table, s.scalar(`SELECT string_agg(line, ', ') FROM (
						SELECT concat_ws(' ', indexrelname, idx_scan, idx_tup_read) AS line FROM pg_stat_user_indexes WHERE relname = $1
						UNION ALL SELECT concat_ws(' ', 'sequential', seq_scan, seq_tup_read) FROM pg_stat_user_tables WHERE relname = $1) l`, table))
				}
			}
		})
	}
}

// rowsRead counts live rows, since dead ones linger while any other test has a transaction open.
// It waits for the counters to hold still. A connection reports them as it closes, or soon after it goes idle.
func (s *site) rowsRead(tables []string) map[string]int {
	s.store.DB.Reset()
	read, steady := map[string]int{}, 0
	s.eventually("the counters are steady", func() bool {
		steady++
		for _, table := range tables {
			rows := must(strconv.Atoi(s.scalar(`SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_user_tables WHERE relname = $1`, table)))
			if rows > read[table]+100 {
				steady = 0
			}
			read[table] = rows
		}
		return steady > 10
	})
	return read
}
