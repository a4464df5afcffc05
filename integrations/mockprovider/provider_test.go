package mockprovider_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"interlock/integrations/mockprovider"
	"interlock/server/protocol"
	"interlock/server/protocol/protocoltest"
)

type mock struct {
	*mockprovider.Provider
	t      *testing.T
	config mockprovider.Config
}

func setup(t *testing.T, accounts map[uuid.UUID][]string) *mock {
	t.Helper()
	m := &mock{t: t, config: mockprovider.Config{
		JournalPath: filepath.Join(t.TempDir(), "journal"), DispatchToken: "dispatch", ControlToken: "control",
		Key: protocol.Key{ID: "k", Secret: []byte("secret")}, Accounts: accounts,
	}}
	m.open()
	t.Cleanup(func() { m.Close() })
	return m
}

func (m *mock) open() {
	var err error
	if m.Provider, err = mockprovider.Open(m.config); err != nil {
		m.t.Fatal(err)
	}
}

func (m *mock) call(method, route, token string, body any) *httptest.ResponseRecorder {
	text, _ := json.Marshal(body)
	request := httptest.NewRequest(method, "/v1/"+route, bytes.NewReader(text))
	request.Header.Set("Authorization", "Bearer "+token)
	answer := httptest.NewRecorder()
	m.ServeHTTP(answer, request)
	return answer
}

func (m *mock) expect(route, token string, command protocol.Command, outcome protocol.Outcome, version string) string {
	m.t.Helper()
	body := m.call(http.MethodPost, route, token, command).Body
	record, err := protocol.Verify(m.config.Key, command, body.Bytes())
	if record.ResultingVersion == nil {
		record.ResultingVersion = new("")
	}
	if err != nil || record.Outcome != outcome || *record.ResultingVersion != version {
		m.t.Errorf("%s answered %s (%v), want %s at version %q", route, body, err, outcome, version)
	}
	return body.String()
}

func (m *mock) expectStats(want string) {
	m.t.Helper()
	if got := m.call(http.MethodGet, "stats", "control", nil).Body.String(); got != want {
		m.t.Errorf("stats are %s, want %s", got, want)
	}
}

func TestACommandSentManyTimesMutatesOnce(t *testing.T) {
	t.Parallel()
	m, command := setup(t, nil), protocoltest.Isolate("ws1")
	var senders sync.WaitGroup
	for range 20 {
		senders.Go(func() { m.expect("contain", "dispatch", command, protocol.Executed, "2") })
	}
	senders.Wait()
	m.expect("journal", "dispatch", command, protocol.Executed, "2")
	m.expect("cancel", "control", command, protocol.Executed, "2")
	m.expectStats(`{"dispatches":{"ws1":20},"mutations":{"ws1":1}}`)
}

func TestOnlyALiveCommandForAHeldAndUnchangedTargetActs(t *testing.T) {
	t.Parallel()
	m := setup(t, map[uuid.UUID][]string{protocoltest.Account: {"ws1"}})
	first, stale, late, declared := protocoltest.Isolate("ws1"), protocoltest.Isolate("ws1"), protocoltest.Isolate("ws1"), protocoltest.Isolate("ws1")
	first.ExpectedVersion, stale.ExpectedVersion = new("1"), new("1")
	declared.Action, declared.ProviderOperation = "endpoint.scan", "scan"

	m.expect("contain", "dispatch", first, protocol.Executed, "2")
	m.expect("contain", "dispatch", stale, protocol.VersionMismatch, "2")
	m.expect("contain", "dispatch", protocoltest.Isolate("ws2"), protocol.TargetNotFound, "")
	m.expect("cancel", "control", late, protocol.CancelledNotExecuted, "2")
	m.expect("contain", "dispatch", late, protocol.CancelledNotExecuted, "2")
	m.expect("scan", "dispatch", declared, protocol.Executed, "3")
	m.expectStats(`{"dispatches":{"ws1":4,"ws2":1},"mutations":{"ws1":2}}`)
}

func TestARefusalChangesNothing(t *testing.T) {
	t.Parallel()
	m, sent := setup(t, map[uuid.UUID][]string{protocoltest.Account: nil}), protocoltest.Isolate("ws1")
	m.expect("contain", "dispatch", sent, protocol.Executed, "2")
	with := func(edit func(*protocol.Command)) protocol.Command {
		command := protocoltest.Isolate("ws1")
		edit(&command)
		return command
	}
	fresh := protocoltest.Isolate("ws1")
	for i, c := range []struct {
		route, token string
		body         any
		status       int
	}{
		{"contain", "", fresh, 401},
		{"contain", "control", fresh, 401},
		{"cancel", "dispatch", fresh, 401},
		{"journal", "control", fresh, 404},
		{"lift_containment", "dispatch", fresh, 400},
		{"contain", "dispatch", "text", 400},
		{"contain", "dispatch", with(func(c *protocol.Command) { c.OperationID = uuid.Nil }), 400},
		{"contain", "dispatch", with(func(c *protocol.Command) { c.Provider = "mock_entra" }), 400},
		{"contain", "dispatch", with(func(c *protocol.Command) { c.PlanHash = strings.Repeat("f", 1<<16) }), 400},
		{"contain", "dispatch", with(func(c *protocol.Command) { c.AccountID = uuid.New() }), 403},
		{"contain", "dispatch", with(func(c *protocol.Command) { c.OperationID = sent.OperationID }), 409},
	} {
		if got := m.call(http.MethodPost, c.route, c.token, c.body); got.Code != c.status {
			t.Errorf("case %d: got %d %s, want %d", i, got.Code, got.Body, c.status)
		}
	}
	m.expectStats(`{"dispatches":{"ws1":1},"mutations":{"ws1":1}}`)
}

func TestARestartKeepsEverythingButATornLine(t *testing.T) {
	t.Parallel()
	m, command := setup(t, nil), protocoltest.Isolate("ws1")
	m.expect("contain", "dispatch", command, protocol.Executed, "2")
	journal := m.expect("contain", "dispatch", command, protocol.Executed, "2")
	if _, err := mockprovider.Open(m.config); err == nil {
		t.Error("two providers share one file")
	}
	m.expect("contain", "dispatch", protocoltest.Isolate("ws1"), protocol.Executed, "3")
	m.Close()
	info, err := os.Stat(m.config.JournalPath)
	if err != nil || os.Truncate(m.config.JournalPath, info.Size()-10) != nil {
		t.Fatal("cannot tear the last line", err)
	}

	m.open()
	if again := m.expect("journal", "control", command, protocol.Executed, "2"); again != journal {
		t.Errorf("the journal %s became %s", journal, again)
	}
	m.expect("contain", "dispatch", protocoltest.Isolate("ws1"), protocol.Executed, "3")
	m.Close()
	m.open()
	m.expectStats(`{"dispatches":{"ws1":3},"mutations":{"ws1":2}}`)
}

func TestAFileThatIsNoJournalIsLeftAlone(t *testing.T) {
	t.Parallel()
	m := setup(t, nil)
	m.Close()
	for _, text := range []string{"notes", "notes\n"} {
		if err := os.WriteFile(m.config.JournalPath, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := mockprovider.Open(m.config)
		if kept, _ := os.ReadFile(m.config.JournalPath); err == nil || string(kept) != text {
			t.Errorf("%q became %q, with error %v", text, kept, err)
		}
	}
}
