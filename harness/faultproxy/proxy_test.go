package faultproxy_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"

	"interlock/harness/faultproxy"
	"interlock/harness/rig"
)

const echoed = `201 "hello"`

// setup returns a proxy in front of an echo server, and that server's count of effects.
func setup(t *testing.T) (*faultproxy.Proxy, *atomic.Int32) {
	t.Helper()
	var effects atomic.Int32
	target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		effects.Add(1)
		w.WriteHeader(http.StatusCreated)
		_, _ = io.Copy(w, r.Body)
	}))
	proxy := faultproxy.Start(target.URL)
	t.Cleanup(func() { proxy.Close(); target.Close() })
	return proxy, &effects
}

func call(ctx context.Context, proxy *faultproxy.Proxy) string {
	answer, err := rig.Client{URL: proxy.URL}.Do(ctx, http.MethodPost, "/v1/contain", "hello")
	if err != nil {
		return "lost"
	}
	return answer.String()
}

func TestARuleStrikesWhereAndAsOftenAsItSays(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		rule    faultproxy.Rule
		answers []string
		effects int32
	}{
		{faultproxy.Rule{Drop: true}, []string{"lost", echoed}, 1},
		{faultproxy.Rule{Drop: true, Stage: faultproxy.AfterEffect, Times: 2}, []string{"lost", "lost", echoed}, 3},
		{faultproxy.Rule{Status: 429, Body: "slow", Times: faultproxy.Always}, []string{"429 slow", "429 slow"}, 0},
		{faultproxy.Rule{Status: 502, Body: "<html>", Stage: faultproxy.AfterEffect, Path: "/contain"}, []string{"502 <html>", echoed}, 2},
		{faultproxy.Rule{Drop: true, Path: "/journal"}, []string{echoed}, 1},
	} {
		proxy, effects := setup(t)
		proxy.Inject(c.rule)
		var answers []string
		for range c.answers {
			answers = append(answers, call(t.Context(), proxy))
		}
		if !slices.Equal(answers, c.answers) || effects.Load() != c.effects || len(proxy.Requests()) != len(answers) {
			t.Errorf("%+v: answers %q and %d effects, from %d requests", c.rule, answers, effects.Load(), len(proxy.Requests()))
		}
	}
}

func TestAHeldRequestCanArriveAfterItsSenderIsGone(t *testing.T) {
	t.Parallel()
	proxy, effects := setup(t)
	fault := proxy.Inject(faultproxy.Rule{Hold: true})
	ctx, hangUp := context.WithCancel(t.Context())
	go func() { <-fault.Struck(); hangUp() }()
	if answer := call(ctx, proxy); answer != "lost" || effects.Load() != 0 {
		t.Fatalf("while held: %s, %d effects", answer, effects.Load())
	}
	fault.Release()
	<-fault.Done()
	if effects.Load() != 1 {
		t.Fatalf("once released: %d effects", effects.Load())
	}
}

func TestAnAnswerIsHeldAfterItsEffect(t *testing.T) {
	t.Parallel()
	proxy, effects := setup(t)
	fault := proxy.Inject(faultproxy.Rule{Hold: true, Stage: faultproxy.AfterEffect})
	answer := make(chan string, 1)
	go func() { answer <- call(t.Context(), proxy) }()
	<-fault.Struck()
	if call(t.Context(), proxy) != echoed || effects.Load() != 2 || len(answer) > 0 {
		t.Fatalf("while held: %d effects, %d answers", effects.Load(), len(answer))
	}
	fault.Release()
	if got := <-answer; got != echoed {
		t.Fatalf("once released: %s", got)
	}
}
