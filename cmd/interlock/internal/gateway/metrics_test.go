package gateway_test

import (
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"interlock/cmd/interlock/internal/gateway"
	"interlock/server/identity"
)

// awaitMetrics returns the first scrape that has a line beginning with each of these.
func (s *site) awaitMetrics(g *gateway.Gateway, lines ...string) (scrape string) {
	s.Helper()
	defer func() {
		if s.Failed() {
			s.Log(scrape)
		}
	}()
	s.eventually("the metrics have "+strings.Join(lines, ", "), func() bool {
		scrape = s.call(&http.Client{Transport: transport}, "GET", g.MetricsURL, nil).is(200).raw
		return !slices.ContainsFunc(lines, func(line string) bool { return !strings.Contains(scrape, "\n"+line) })
	})
	return scrape
}

func TestMetricsCountWhatHappenedAndRepeatNothingThatACallerSaid(t *testing.T) {
	s := newSite(t)
	s.activate(limit("scope: tenant, window: 1h, max: 1"), rules)
	g, _ := s.serve(s.options, gateway.Options{MetricsListen: "127.0.0.1:0"})
	held := s.isolate(g.LocalURL, "a", "srv1", "hearsay")
	for _, host := range []string{"ws1", "ws1", "ws2", "dc1", "hearsay"} {
		s.isolate(g.LocalURL, "a", host, "hearsay")
	}
	s.addAgent(identity.NewAgent{Name: "new", Observing: true})
	s.isolate(g.LocalURL, "new", "dc1", "hearsay")
	s.as("a", "GET", g.LocalURL+"/v1/executions/"+held.text("execution_id"), nil).is(202)
	s.as("a", "GET", g.LocalURL+"/v1/hearsay", nil).is(404)
	must(s.store.DB.Exec(t.Context(), `UPDATE sources SET fresh_seconds = 60 WHERE kind = 'manual';
		INSERT INTO source_writes SELECT id, now() - interval '1 hour' FROM sources WHERE kind = 'manual'
		ON CONFLICT (source_id) DO UPDATE SET at = excluded.at`))

	scrape := s.awaitMetrics(g,
		`interlock_http_requests_total{code="200",route="/v1/execute"} 5`,
		`interlock_http_requests_total{code="503",route="/v1/execute"} 1`,
		`interlock_http_requests_total{code="202",route="/v1/executions/{id}"} 1`,
		`interlock_decisions_total{effect="ELIGIBLE",reason=""} 1`,
		`interlock_decisions_total{effect="REQUIRE_APPROVAL",reason=""} 1`,
		`interlock_decisions_total{effect="DENY",reason="HARD_LIMIT"} 1`,
		`interlock_decisions_total{effect="DENY",reason="NOT_AUTHORIZED"} 1`,
		`interlock_decisions_total{effect="OBSERVED",reason="NOT_AUTHORIZED"} 1`,
		`interlock_held_executions{tenant="first"} 1`,
		`interlock_stale_sources{tenant="first"} 1`,
		`interlock_checkpoint_lag_seconds{tenant="first"} 0`+"\n",
		`interlock_sweep_failing{sweep="recovery"} 0`,
		`interlock_batch_failures_total 0`,
		`interlock_database_up 1`,
	)
	if strings.Contains(scrape, "hearsay") || strings.Contains(scrape, "interlock_batch_commands_count 0") {
		t.Error(scrape)
	}
	for _, file := range []string{"deploy/alerts.yml", "operations.md"} {
		for _, name := range regexp.MustCompile(`interlock_\w+`).FindAllString(string(must(os.ReadFile("../../../../docs/"+file))), -1) {
			if !strings.Contains(scrape, "\n"+name) && !strings.HasPrefix(name, "interlock_certificate") {
				t.Errorf("%s names %s, which is not served", file, name)
			}
		}
	}
	s.as("a", "GET", g.LocalURL+"/metrics", nil).is(404)
}

func TestMetricsOutlastADatabaseThatFails(t *testing.T) {
	s := newSite(t)
	g, _ := s.serve(s.options, gateway.Options{MetricsListen: "127.0.0.1:0"})
	must(s.store.DB.Exec(t.Context(), "ALTER TABLE executions RENAME TO gone"))
	s.isolate(g.LocalURL, "a", "ws1", "r").is(503)
	scrape := s.awaitMetrics(g, "interlock_database_up 0", `interlock_sweep_failing{sweep="expiry"} 1`)
	if !regexp.MustCompile(`\ninterlock_batch_failures_total [1-9]`).MatchString(scrape) {
		t.Error(scrape)
	}
	must(s.store.DB.Exec(t.Context(), "ALTER TABLE gone RENAME TO executions"))
	s.awaitMetrics(g, "interlock_database_up 1", `interlock_sweep_failing{sweep="expiry"} 0`)
}
