package bench

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"interlock/harness/rig"
)

func serve(t *testing.T, handler http.HandlerFunc) rig.Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return rig.Client{URL: server.URL, Token: "token"}
}

func TestEveryRequestIsNewAndCounted(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	references, hosts := map[string]bool{}, map[string]int{}
	gateway := serve(t, func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		var request rig.Request
		if err := json.UnmarshalRead(r.Body, &request); err != nil || references[request.Reference] {
			t.Errorf("received %+v, %v", request, err)
		}
		references[request.Reference] = true
		hosts[request.Target.Value]++
		fmt.Fprint(w, `{"state":"EXECUTED"}`)
	})
	l := newLoad(rig.Agent{Client: gateway}, "EXECUTED", 4, ownWorkstations)
	for range 2 {
		if s, err := l.run(t.Context(), 10*time.Millisecond); err != nil || s.perSecond <= 0 || s.latency <= 0 {
			t.Fatalf("got %+v, %v", s, err)
		}
	}
	for host, n := range l.answered() {
		if received := hosts[host+".demo.example"]; received != n {
			t.Errorf("%s: counted %d of %d", host, n, received)
		}
	}
}

func TestAWrongAnswerFailsTheRun(t *testing.T) {
	t.Parallel()
	for body, status := range map[string]int{`{"state":"EXECUTED","approval_state":"DENIED"}`: 200, `{"state":"DENIED"}`: 503} {
		gateway := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		})
		_, err := newLoad(rig.Agent{Client: gateway}, "DENIED", 2, ownWorkstations).run(t.Context(), time.Second)
		if err == nil || !strings.Contains(err.Error(), body) {
			t.Errorf("%d %s: got %v", status, body, err)
		}
	}
}

func TestTheProviderMustAgreeWithTheAnswers(t *testing.T) {
	t.Parallel()
	for stats, agrees := range map[string]bool{
		`{"dispatches":{"ws1":2},"mutations":{"ws1":2}}`:         true,
		`{"dispatches":{"ws1":3},"mutations":{"ws1":2}}`:         false,
		`{"dispatches":{"ws1":2},"mutations":{"ws1":1}}`:         false,
		`{"dispatches":{"ws1":2,"dc1":1},"mutations":{"ws1":2}}`: false,
	} {
		provider := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, stats) })
		if _, err := checkProvider(t.Context(), rig.Provider{Client: provider}, map[string]int{"ws1": 2}); (err == nil) != agrees {
			t.Errorf("%s: got %v", stats, err)
		}
	}
}

func TestRatesAreHeldToAFloorAndLatencyToACeiling(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	printMeasures(&out, "Interlock", "Floor", []*measure{
		{name: "rate", target: 0.5, figures: []float64{90, 10, 40}, bases: []float64{100, 100, 100}},
		{name: "time", latency: true, target: 5, figures: []float64{1, 2}, bases: []float64{0.5, 0.5}},
	})
	got := strings.Join(strings.Fields(out.String()), " ")
	if !strings.Contains(got, "rate 40 10 to 90 100 0.40× at least 0.5×: MISSED") || !strings.HasSuffix(got, "3.00× at most 5×: met") {
		t.Error(out.String())
	}
}

func TestThe99thPercentileLeavesOutOneInAHundred(t *testing.T) {
	t.Parallel()
	for n, want := range map[int]time.Duration{1: 1, 10: 10, 100: 99, 1000: 990} {
		var values []time.Duration
		for i := range n {
			values = append(values, time.Duration(n-i))
		}
		if got := percentile99(values); got != want {
			t.Errorf("of 1 to %d: got %d, want %d", n, got, want)
		}
	}
}

func TestEveryBenchmarkRunsAtATinySize(t *testing.T) {
	t.Parallel()
	// Each report ends with its line. Those that share the history run together.
	endings := map[string]string{
		"decisions": "The provider saw each of", "console": "Receipt", "evidence": "Replay, with its text report", "scale": "Start of the demo",
		"inventory": "Every row had", "signals": "Every signal was accepted", "interfaces": "Inventory, warm", "isolation": "peak memory",
	}
	runs := map[string][]string{}
	for _, b := range benchmarks {
		run := b.name
		if b.onHistory {
			run = "history"
		}
		runs[run] = append(runs[run], b.name)
	}
	for run, names := range runs {
		t.Run(run, func(t *testing.T) {
			t.Parallel()
			var out strings.Builder
			opts := Options{Rounds: 1, Duration: 20 * time.Millisecond, Decisions: leastHistory, Hosts: 200, Storm: 48, Out: &out, Progress: t.Output()}
			if err := Run(t.Context(), names, opts); err != nil {
				t.Fatal(err)
			}
			for _, name := range names {
				if want := endings[name]; want == "" || !strings.Contains(out.String(), want) {
					t.Errorf("the report of %s lacks %q:\n%s", name, want, &out)
				}
			}
		})
	}
}
