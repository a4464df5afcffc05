package httpconnector_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"interlock/integrations/httpconnector"
	"interlock/integrations/mockprovider"
	"interlock/server/execute"
	"interlock/server/fault"
	"interlock/server/protocol"
	"interlock/server/protocol/protocoltest"
)

var secrets = httpconnector.Secrets{DispatchToken: "secret-dispatch", ControlToken: "secret-control", JournalKey: "secret-journal-key"}

type link struct {
	*httpconnector.Connector
	provider *mockprovider.Provider
	server   *httptest.Server
	nextCall atomic.Pointer[http.HandlerFunc] // answers one call in the provider's place
}

func setup(t *testing.T) *link {
	t.Helper()
	provider, err := mockprovider.Open(mockprovider.Config{
		JournalPath: filepath.Join(t.TempDir(), "journal"), DispatchToken: secrets.DispatchToken, ControlToken: secrets.ControlToken,
		Key: protocol.Key{ID: "k", Secret: []byte(secrets.JournalKey)},
	})
	if err != nil {
		t.Fatal(err)
	}
	l := &link{provider: provider}
	l.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if handler := l.nextCall.Swap(nil); handler != nil {
			(*handler)(w, r)
			return
		}
		provider.ServeHTTP(w, r)
	}))
	t.Cleanup(func() { l.server.Close(); provider.Close() })
	if l.Connector, err = httpconnector.New(httpconnector.Settings{URL: l.server.URL + "/", KeyID: "k"}, secrets); err != nil {
		t.Fatal(err)
	}
	return l
}

func expect(t *testing.T, result execute.Result, want protocol.Outcome) {
	t.Helper()
	if result.Record == nil || result.Record.Outcome != want || result.NotSent || len(result.Record.Journal) == 0 {
		t.Errorf("got %+v, want %s", result, want)
	}
}

func expectUnknown(t *testing.T, result execute.Result) {
	t.Helper()
	if result.Record != nil || result.NotSent || result.Cause == "" || strings.Contains(result.Cause, "secret-") {
		t.Errorf("got %+v, want an unknown outcome with a cause and no secret", result)
	}
}

func TestAnUnclearAnswerIsUnknownUntilLookedUp(t *testing.T) {
	t.Parallel()
	for name, answer := range map[string]func(w http.ResponseWriter, r *http.Request, journal string, giveUp func()){
		"dropped": func(http.ResponseWriter, *http.Request, string, func()) { panic(http.ErrAbortHandler) },
		"late": func(_ http.ResponseWriter, r *http.Request, _ string, giveUp func()) {
			giveUp()
			<-r.Context().Done()
		},
		"redirected": func(w http.ResponseWriter, r *http.Request, _ string, _ func()) {
			http.Redirect(w, r, r.URL.Path, http.StatusTemporaryRedirect)
		},
		"refused": func(w http.ResponseWriter, r *http.Request, _ string, _ func()) {
			http.Error(w, r.Header.Get("Authorization"), http.StatusUnauthorized)
		},
		"garbled": func(w http.ResponseWriter, r *http.Request, _ string, _ func()) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			fmt.Fprintln(conn, r.Header.Get("Authorization"))
			conn.Close()
		},
		"edited": func(w http.ResponseWriter, _ *http.Request, journal string, _ func()) {
			fmt.Fprint(w, strings.NewReplacer("EXECUTED", "TARGET_NOT_FOUND", `count":1`, `count":0`).Replace(journal))
		},
		"endless": func(w http.ResponseWriter, _ *http.Request, journal string, _ func()) {
			for _, err := io.WriteString(w, journal); err == nil; {
				_, err = io.WriteString(w, "        ")
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l, command := setup(t), protocoltest.Isolate("ws1")
			// net/http resends only on a connection that it has used before.
			expect(t, l.Send(t.Context(), protocoltest.Isolate("ws2")), protocol.Executed)
			ctx, giveUp := context.WithCancel(t.Context())
			defer giveUp()
			l.nextCall.Store(new(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				effect := httptest.NewRecorder()
				l.provider.ServeHTTP(effect, r)
				answer(w, r, effect.Body.String(), giveUp)
			})))
			expectUnknown(t, l.Send(ctx, command))
			expect(t, l.Lookup(t.Context(), command), protocol.Executed)
			if n := l.provider.Stats().Dispatches["ws1"]; n != 1 {
				t.Errorf("%d dispatches", n)
			}
		})
	}
}

func TestOnlyCancellingProvesThatAMissingCommandWillNotRun(t *testing.T) {
	t.Parallel()
	l, command := setup(t), protocoltest.Isolate("ws1")
	expectUnknown(t, l.Lookup(t.Context(), command))
	expect(t, l.Cancel(t.Context(), command), protocol.CancelledNotExecuted)
	expect(t, l.Send(t.Context(), command), protocol.CancelledNotExecuted)
}

func TestASendThatHadNoConnectionIsNotSent(t *testing.T) {
	t.Parallel()
	l, command := setup(t), protocoltest.Isolate("ws1")
	over, cancel := context.WithCancel(t.Context())
	cancel()
	reserved := command
	reserved.ProviderOperation = "cancel"
	// The test server's certificate is trusted by no one, so the handshake fails.
	untrusted := httptest.NewTLSServer(l.provider)
	defer untrusted.Close()
	unreachable, err := httpconnector.New(httpconnector.Settings{URL: untrusted.URL, KeyID: "k"}, secrets)
	if err != nil {
		t.Fatal(err)
	}
	for i, result := range []execute.Result{l.Send(over, command), l.Send(t.Context(), reserved), unreachable.Send(t.Context(), command)} {
		if !result.NotSent || result.Cause == "" {
			t.Errorf("send %d: %+v", i, result)
		}
	}
	expectUnknown(t, unreachable.Lookup(t.Context(), command))
	expectUnknown(t, unreachable.Cancel(t.Context(), command))
	if sent := l.provider.Stats().Dispatches; len(sent) > 0 {
		t.Errorf("the provider received %v", sent)
	}
}

func TestAnAccountWithoutTokensCanOnlyVerify(t *testing.T) {
	t.Parallel()
	command := protocoltest.Isolate("ws1")
	gate, err := httpconnector.New(httpconnector.Settings{KeyID: "k"}, httpconnector.Secrets{JournalKey: secrets.JournalKey})
	if err != nil {
		t.Fatal(err)
	}
	if record, err := gate.Verify(command, setup(t).Send(t.Context(), command).Record.Journal); err != nil || record.Outcome != protocol.Executed {
		t.Errorf("got %+v, %v", record, err)
	}
	if !gate.Send(t.Context(), command).NotSent {
		t.Error("it sent without a token")
	}
	expectUnknown(t, gate.Lookup(t.Context(), command))
}

func TestBadSettingsNameTheirField(t *testing.T) {
	t.Parallel()
	refused := func(field, url, keyID string, secrets httpconnector.Secrets) {
		t.Helper()
		_, err := httpconnector.New(httpconnector.Settings{URL: url, KeyID: keyID}, secrets)
		if e := fault.As(err); e == nil || e.Field != field || strings.Contains(e.Detail, "secret-") {
			t.Errorf("%q: got %v, want a fault in %s", url, err, field)
		}
	}
	for _, url := range []string{"", "provider.example", "http://provider.example", "http://127.0.0.1.example", "https://u:secret-@provider.example", "https://provider.example?"} {
		refused("settings.url", url, "k", secrets)
	}
	const url = "https://provider.example"
	refused("settings.key_id", url, "", secrets)
	refused("secrets.journal_key", url, "k", httpconnector.Secrets{JournalKey: "secret-"})
	refused("secrets.dispatch_token", url, "k", httpconnector.Secrets{JournalKey: secrets.JournalKey, DispatchToken: "secret-\n"})
}
