package defender

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"

	"interlock/harness/trial"
)

const withoutSignals = "operations:\n  endpoint.isolate: { action: endpoint.isolate, account: endpoints }\n"

func throughTheStory(t *trial.T) {
	var s site
	s.prepare(t, "story", "story-")
	ask := func(operation, host, reference, outcome, state string) {
		o := t.Drivers.Caller.Execute(t, s.job(t, operation, host, reference))
		t.Want(reference, o.Outcome+" "+o.State, outcome+" "+state)
	}
	selectBundle := func(hash, state string) {
		var out struct{ Bundle struct{ State string } }
		s.CLI(t, "bundle", "activate", hash)
		s.Ask(t, `query($id: ID!) { bundle(id: $id) { state } }`, trial.Object{"id": s.signalBundle}, &out)
		t.Want("the signal bundle", out.Bundle.State, state)
	}

	earlier := s.Activate(t, withoutSignals, `@id("isolate") permit (principal, action, resource);`)
	ask(baseline, s.linux, "S1", "final", "EXECUTED")
	selectBundle(s.signalBundle, "ACTIVE")
	flags, posts := overHTTPS(t)
	s.produce(t, s.windows, flags...)
	ask(corroborated, s.linux, "S3", "pending", "PENDING_APPROVAL")
	ask(corroborated, s.windows, "S4", "final", "EXECUTED")
	t.Want("the producer posted over HTTPS", posts.Load() > 0, true)
	t.Want("its cycles in which a signal was not accepted", strings.Count(s.producer.Log(), "machines=")-s.cycles() > 0, false)
	selectBundle(earlier, "VALIDATED")
	t.WantAtProvider(s.linux, 1, 1)
	t.WantAtProvider(s.windows, 1, 1)
}

// overHTTPS ends TLS in front of the gateway, and returns the flags that send the producer there.
func overHTTPS(t *trial.T) (flags []string, posts *atomic.Int64) {
	gateway, err := url.Parse(t.Rig.URL)
	t.Must(err)
	proxy, posts := httputil.NewSingleHostReverseProxy(gateway), new(atomic.Int64)
	front := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			posts.Add(1)
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw})
	return []string{"--url", front.URL, "--ca-file", filepath.Join(trial.Folder(t, map[string]string{"ca.pem": string(authority)}), "ca.pem")}, posts
}
