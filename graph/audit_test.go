package graph_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"interlock/graph/graphtest"
)

func TestEventsAreListedNewestFirstByKindTimeAndExecution(t *testing.T) {
	t.Parallel()
	server := graphtest.Start(t)
	tenant := server.NewTenant("home")
	analyst := server.SignIn(tenant.Email("analyst"))
	tenant.Ask("ws1", "")
	tenant.Ask("dc1", "")
	server.NewTenant("away").Ask("dc1", "")
	newest := analyst.Must(`{ auditEvents(first: 1) { edges { node { at data seq actor { kind name } } } pageInfo { endCursor } } }`)
	if newest.Get("auditEvents.edges.node.data.status.state") != "DENIED" || newest.Get("auditEvents.edges.node.actor.kind") != "agent" {
		t.Fatalf("the newest event is %v", newest.Data)
	}
	at := `"` + newest.Get("auditEvents.edges.node.at") + `"`
	for args, want := range map[string]string{
		`first: 1, after: "` + newest.Get("auditEvents.pageInfo.endCursor") + `"`: "settled",
		`filter: {execution: "EB-1"}`:             "settled,admitted",
		`filter: {kind: "execution.admitted"}`:    "admitted,admitted",
		`filter: {since: ` + at + `}`:             "admitted",
		`first: 2, filter: {until: ` + at + `}`:   "settled,admitted",
		`filter: {until: "2001-01-01T00:00:00Z"}`: "",
	} {
		answer := analyst.Must(`{ auditEvents(%s) { edges { node { kind } } } }`, args)
		if got := strings.ReplaceAll(answer.Get("auditEvents.edges.node.kind"), "execution.", ""); got != want {
			t.Errorf("%s: got %q, want %q", args, got, want)
		}
	}
}

func TestWhatIfTriesAStoredBundleOrUnsavedFiles(t *testing.T) {
	t.Parallel()
	server := graphtest.Start(t)
	tenant := server.NewTenant("home")
	analyst := server.SignIn(tenant.Email("analyst"))
	tenant.Ask("ws1", "")
	since := tenant.Ask("dc1", "").Plan.CreatedAt.Format(time.RFC3339Nano)
	tenant.Ask("srv1", "")
	const query = `{ w: whatIf(input: {%s}) { decisions changed truncated totals { count } changes { ref from to rules } } }`
	files := func(rules string) string {
		return fmt.Sprintf(`files: [{name: "bundle.yaml", content: %q}, {name: "rules.cedar", content: %q}]`, graphtest.Bundle["bundle.yaml"], rules)
	}
	lax := files(strings.Replace(graphtest.Bundle["rules.cedar"], `"server"`, `"unknown"`, 1))
	for input, want := range map[string]string{
		fmt.Sprintf("bundle: %q", tenant.BundleID): "3 0 false",
		lax:                              "3 1 false EB-3 REQUIRE_APPROVAL ELIGIBLE servers",
		lax + `, since: "` + since + `"`: "2 1 false EB-3",
		lax + `, until: "` + since + `"`: "1 0 false",
	} {
		answer := analyst.Must(query, input)
		var got []string
		for _, path := range []string{"decisions", "changed", "truncated", "changes.ref", "changes.from", "changes.to", "changes.rules"}[:len(strings.Fields(want))] {
			got = append(got, answer.Get("w."+path))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", input, got, want)
		}
	}
	for input, code := range map[string]string{"": "INVALID_REQUEST", files("permit ("): "INVALID_COMPONENT", lax + `, space: "none"`: "NOT_FOUND"} {
		if got := analyst.Query(query, input).Code(); got != code {
			t.Errorf("%s: got %q, want %s", input, got, code)
		}
	}
}
