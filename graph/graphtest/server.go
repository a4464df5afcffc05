// Package graphtest serves the real API over HTTP, on a database of its own
// and a mock provider, for tests of the API and of its clients.
package graphtest

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"interlock/db"
	"interlock/db/dbtest"
	"interlock/graph"
	"interlock/integrations/httpconnector"
	"interlock/integrations/mockprovider"
	"interlock/integrations/notifiers"
	"interlock/server/accounts"
	"interlock/server/activity"
	"interlock/server/auditlog"
	"interlock/server/connections"
	"interlock/server/execute"
	"interlock/server/keyring"
	"interlock/server/notices"
	"interlock/server/protocol"
	"interlock/server/sequencer"
	"interlock/server/signin"
	"interlock/server/wire"
)

// Secrets are those of every account that NewTenant makes.
var Secrets = httpconnector.Secrets{DispatchToken: "dispatch-0123456789", ControlToken: "control-0123456789", JournalKey: "journal-0123456789"}

// Server is a running API.
type Server struct {
	graph.Resolver
	URL         string
	Provider    *mockprovider.Provider
	ProviderURL string
	t           *testing.T
}

// Start returns a server that ends with the test.
func Start(t *testing.T) *Server {
	t.Helper()
	s := &Server{t: t}
	url := dbtest.URL(t)
	s.DB, s.Reads = s.open(url, db.Options{MaxConns: 4}), s.open(url, graph.ReadOptions)
	ring, err := keyring.Parse(keyring.Generate())
	s.must(err)
	s.Accounts = accounts.Store{DB: s.DB, Ring: ring, Kinds: map[string]accounts.Kind{
		"none": accounts.None,
		"http": {Precondition: accounts.EnforcedByProvider, Validate: func(settings, secrets []byte) error {
			_, err := connect(settings, secrets)
			return err
		}},
	}}
	s.Notices = notices.Service{DB: s.DB, Ring: ring, Kinds: notifiers.Kinds}
	s.Log = auditlog.New(s.DB, s.Reads, ring)
	s.startProvider()

	connectors := execute.NewConnectors(ring, map[string]execute.Factory{"http": connect})
	seq, err := sequencer.Open(t.Context(), url, connectors.Sendable)
	s.must(err)
	t.Cleanup(seq.Close)
	mux := http.NewServeMux()
	s.URL = s.serve(mux)
	s.PublicURL = s.URL
	s.Gateway = execute.New(seq, db.New(s.DB), connectors, ring, s.URL)
	s.Vendors = connections.Service{DB: s.DB, Connectors: connectors}
	s.Sequencer, s.Changes = seq, activity.NewChanges(t.Context(), db.New(s.Reads))
	sessions, err := signin.New(s.DB, ring, s.URL)
	s.must(err)
	sessions.Routes(mux)
	mux.Handle("/graphql", sessions.Authenticate(graph.NewHandler(s.Resolver)))
	return s
}

func (s *Server) startProvider() {
	provider, err := mockprovider.Open(mockprovider.Config{
		JournalPath: filepath.Join(s.t.TempDir(), "journal"), DispatchToken: Secrets.DispatchToken, ControlToken: Secrets.ControlToken,
		Key: protocol.Key{ID: "k1", Secret: []byte(Secrets.JournalKey)},
	})
	s.must(err)
	s.t.Cleanup(func() { _ = provider.Close() })
	s.Provider, s.ProviderURL = provider, s.serve(provider)
}

func (s *Server) open(url string, options db.Options) *pgxpool.Pool {
	pool, err := db.Open(s.t.Context(), url, options)
	s.must(err)
	s.t.Cleanup(pool.Close)
	return pool
}

func (s *Server) serve(handler http.Handler) string {
	server := httptest.NewServer(handler)
	s.t.Cleanup(server.Close)
	return server.URL
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func connect(rawSettings, rawSecrets []byte) (execute.Connector, error) {
	var settings httpconnector.Settings
	var secrets httpconnector.Secrets
	if err := wire.Decode(rawSettings, &settings); err != nil {
		return nil, err
	}
	if err := wire.Decode(rawSecrets, &secrets); err != nil {
		return nil, err
	}
	return httpconnector.New(settings, secrets)
}
