package gateway_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"interlock/server/identity"
	"interlock/server/tenants"
)

func badGateway(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }

// atProvider posts a command to the provider directly.
func (s *site) atProvider(route string, command any) answer {
	token := dispatchToken
	if route == "cancel" {
		token = controlToken
	}
	recorder := httptest.NewServer(s.provider)
	defer recorder.Close()
	return s.call(recorder.Client(), "POST", recorder.URL+"/v1/"+route, command, "Authorization", "Bearer "+token)
}

func TestAnAnswerLostAfterTheEffectIsRecoveredWithoutASecondSend(t *testing.T) {
	s := newSite(t)
	s.interceptSends(func(w http.ResponseWriter, r *http.Request) {
		s.provider.ServeHTTP(httptest.NewRecorder(), r)
		badGateway(w, r)
	})
	unknown := s.isolate(s.one, "a", "ws1", "T").is(202, "state", "INDETERMINATE")
	s.await("a", unknown, "EXECUTED").is(200, "tier", "PROVIDER_VERIFIED")
	s.wantProvider(1, 1)
}

func TestASendThatNeverArrivedIsCancelledSoThatItCannotLandLate(t *testing.T) {
	s := newSite(t)
	s.set(tenants.SettingsChange{SendSeconds: new(1)})
	late := make(chan string, 1)
	s.interceptSends(func(_ http.ResponseWriter, r *http.Request) {
		late <- string(must(io.ReadAll(r.Body)))
		<-r.Context().Done()
	})
	settled := s.await("a", s.isolate(s.one, "a", "ws1", "T"), "FAILED_NOT_EXECUTED")
	s.atProvider("contain", <-late).is(200, "record.outcome", "CANCELLED_NOT_EXECUTED")
	if s.chargeOf(settled) != "NONEXECUTION" {
		t.Fatal(s.chargeOf(settled))
	}
	s.wantProvider(1, 0)
}

func TestLookupsThatHangHoldUpNoOtherAccount(t *testing.T) {
	s := newSite(t)
	other := s.neighbour()
	var hanging, abandoned atomic.Int32
	over := make(chan struct{})
	defer close(over)
	s.intercept(func(w http.ResponseWriter, r *http.Request) {
		body := must(io.ReadAll(r.Body))
		r.Body = io.NopCloser(bytes.NewReader(body))
		switch {
		case strings.HasSuffix(r.URL.Path, "/contain"):
			s.provider.ServeHTTP(httptest.NewRecorder(), r)
			badGateway(w, r)
		case bytes.Contains(body, []byte(`"ws1"`)):
			hanging.Add(1)
			select {
			case <-r.Context().Done():
				abandoned.Add(1)
			case <-over:
			}
		default:
			s.provider.ServeHTTP(w, r)
		}
	})
	s.isolate(s.one, "a", "ws1", "T").is(202, "state", "INDETERMINATE")
	s.eventually("both replicas wait for a lookup", func() bool { return hanging.Load() >= 2 })
	other.await("a", other.isolate(other.one, "a", "ws2", "T"), "EXECUTED")
	if abandoned.Load() > 0 {
		t.Error("the other tenant's recovery waited until a hung lookup had timed out")
	}
}

func TestAnUnreachableProviderCostsNothing(t *testing.T) {
	s := newSite(t)
	s.providerAt.Close()
	if a := s.isolate(s.one, "a", "ws1", "T").is(200, "state", "FAILED_NOT_EXECUTED"); s.chargeOf(a) != "NONEXECUTION" {
		t.Fatal(s.chargeOf(a))
	}
}

func TestATargetThatChangedAtTheProviderIsLeftAlone(t *testing.T) {
	s := newSite(t)
	behind := host("ws1", "workstation")
	behind.Version = "0"
	s.importInto("endpoints", behind)
	if a := s.isolate(s.one, "a", "ws1", "T").is(200, "state", "STALE_AUTHORIZATION"); s.chargeOf(a) != "NONEXECUTION" {
		t.Fatal(s.chargeOf(a))
	}
	s.wantProvider(1, 0)

	// The refusal told the gateway the true version, and importing the old one again does not undo that.
	s.importInto("endpoints", behind)
	s.isolate(s.two, "a", "ws1", "U").is(200, "state", "EXECUTED")
}

func TestAnOutcomeThatNothingProvesStaysChargedUntilAPersonActs(t *testing.T) {
	s := newSite(t)
	admin := s.signIn("admin", identity.Admin)
	s.set(tenants.SettingsChange{SendSeconds: new(3)})
	s.intercept(func(w http.ResponseWriter, r *http.Request) {
		honest := httptest.NewRecorder()
		s.provider.ServeHTTP(honest, r)
		_, _ = w.Write(bytes.ReplaceAll(honest.Body.Bytes(), []byte(`"EXECUTED"`), []byte(`"CANCELLED_NOT_EXECUTED"`)))
	})
	unknown := s.isolate(s.one, "a", "ws1", "T").is(202, "state", "INDETERMINATE")
	s.eventually("recovery has tried", func() bool { return s.scalar("SELECT last_cause FROM recoveries") != "" })
	s.isolate(s.two, "b", "ws1", "T").is(200, "denial", "busy")
	admin.reconcile(unknown, object{}).is(409, "code", "INVALID_STATE")
	if got := s.scalar("SELECT attention FROM executions WHERE number = 1"); got != "OUTCOME_UNKNOWN" || s.chargeOf(unknown) != "UNRESOLVED" {
		t.Fatal(got, s.chargeOf(unknown))
	}

	s.eventually("the send deadline has passed", func() bool { return admin.reconcile(unknown, object{"write_off": true}).status == 200 })
	if s.status("a", unknown).is(200, "state", "FAILED_EFFECT_UNKNOWN"); s.chargeOf(unknown) != "CONFIRMED" {
		t.Fatal(s.chargeOf(unknown))
	}
	s.wantProvider(1, 1)
}

func TestNeitherAHangUpNorAShutdownAbandonsASend(t *testing.T) {
	s := newSite(t)
	leaving, stop := s.replica(s.options, 0)
	caller, hangUp := context.WithCancel(t.Context())
	stopped := make(chan struct{})
	s.intercept(func(w http.ResponseWriter, r *http.Request) {
		hangUp()
		go func() { stop(); close(stopped) }()
		s.eventually("the replica stops listening", func() bool {
			response, err := http.Get(leaving + "/health/live")
			return err != nil || response.Body.Close() != nil
		})
		s.provider.ServeHTTP(w, r)
	})
	r := must(http.NewRequestWithContext(caller, http.MethodPost, leaving+"/v1/execute", bytes.NewReader(encode(request("isolate", "ws1", "T")))))
	r.Header.Set("Authorization", "Bearer "+s.tokens["a"].Secret)
	if response, err := transport.RoundTrip(r); err == nil {
		t.Fatal("the caller got an answer before it hung up", response.Body.Close())
	}
	<-stopped
	if state := s.scalar("SELECT state FROM executions"); state != "EXECUTED" {
		t.Fatalf("the replica left it %s", state)
	}
}
