package defender_test

import (
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"interlock/harness/rig"
	"interlock/harness/standin"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// lab returns Microsoft with one machine that the demo knows, one that it does not, and one with no score.
func lab() (*standin.Microsoft, standin.App) {
	m := standin.NewMicrosoft()
	m.Defender.Put(standin.Subject{ID: "ws1", RiskScore: "High"}, standin.Subject{ID: "stranger", RiskScore: "Low"}, standin.Subject{ID: "ws2"})
	return m, m.Entra.Register(standin.MachineReadAll)
}

func corroborate(t *testing.T, r *rig.Rig, host string) rig.View {
	request := rig.Isolate(host, t.Name())
	request.Operation, request.ClaimedContext = "isolate.corroborated", map[string]any{"incident_id": "INC-1001"}
	return must(r.Agent(r.Agents.A).Execute(t.Context(), request))
}

func TestOneCycleNeedsOnlyCredentialsAndSaysWhatCameOfIt(t *testing.T) {
	t.Parallel()
	r := rig.StartFor(t, "--no-samples", "--rate-limit", "1")
	m, app := lab()
	server := httptest.NewTLSServer(m)
	defer server.Close()
	ca := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	once := func(token string, code int, says string, flags ...string) {
		t.Helper()
		p := must(r.LaunchProducer(token, server.URL, app, append(flags, "--once")...))
		if got, log := must(p.Wait(t.Context())), p.Log(); got != code || !strings.Contains(log, says) || strings.Contains(log, app.Secret) || strings.Contains(log, token) {
			t.Errorf("%v: exit %d, want %d and %q:\n%s", flags, got, code, says, log)
		}
	}
	once(r.SignalToken, 1, "certificate")
	once(r.Agents.B, 2, "INVALID_SOURCE")
	once(r.SignalToken, 1, `--account as one of ["endpoints"]`, "--account", "identities")
	once(r.SignalToken, 0, "machines=3 accepted=1 no_score=1 not_in_inventory=1 such_as=[stranger]", "--ca-file", ca)
	if view := corroborate(t, r, "ws1"); view.State != "EXECUTED" {
		t.Error(view.Answer)
	}
}

func TestTheProducerOutlastsOutagesAndReportsOnlyWhatItJustRead(t *testing.T) {
	t.Parallel()
	r := rig.StartFor(t, "--no-samples")
	m, app := lab()
	server := httptest.NewServer(m)
	defer server.Close()
	p := must(r.LaunchProducer(r.SignalToken, server.URL, app, "--interval", "1s"))
	await := func(text string) {
		t.Helper()
		for seen, deadline := strings.Count(p.Log(), text), time.Now().Add(time.Minute); strings.Count(p.Log(), text) == seen; time.Sleep(20 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("the producer did not log %q", text)
			}
		}
	}
	signals := func() string { return string(must(r.CLI(t.Context(), "source", "signals", "--json"))) }
	await("accepted=1")

	m.Defender.Fail(503, standin.Always)
	await("Defender answered 503")
	before := signals()
	if await("Defender answered 503"); signals() != before {
		t.Error("signals were sent while Defender could not be read")
	}

	if err := r.Gateway.Stop(); err != nil {
		t.Fatal(err)
	}
	m.Defender.SetScore("ws1", "None")
	m.Defender.Recover()
	await("reach the gateway")
	if err := r.Restart(t.Context()); err != nil {
		t.Fatal(err)
	}
	await("accepted=1")
	if view := corroborate(t, r, "ws1"); view.State != "PENDING_APPROVAL" {
		t.Error(view.Answer)
	}
}

func TestTheDemosSampleSignalsDoAsItsWelcomeSays(t *testing.T) {
	t.Parallel()
	r := rig.StartFor(t)
	for host, state := range map[string]string{"ws1": "PENDING_APPROVAL", "ws2": "EXECUTED", "ws3": "EXECUTED", "ws4": "EXECUTED", "dc1": "DENIED"} {
		if view := corroborate(t, r, host); view.State != state {
			t.Errorf("%s: %s", host, view.Answer)
		}
	}
	if !strings.Contains(r.Gateway.Log(), "straight through for ws2, ws3, ws4 and to review for ws1") {
		t.Error("the welcome does not name them")
	}
}
