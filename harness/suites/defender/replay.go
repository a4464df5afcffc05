package defender

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"interlock/harness/rig"
	"interlock/harness/trial"
)

// wantReplay exports a tenant's log with these flags, and replays it offline.
// Each decision must read as its ref, its recorded and reproduced effects, and its outcome.
func wantReplay(t *trial.T, n *trial.Tenant, key string, flags []string, refusals int, decisions ...string) {
	file := t.Rig.Path(t.ID + "-export.jsonl")
	n.CLI(t, append([]string{"audit", "export", "--out", file}, flags...)...)
	var report struct {
		Decisions []struct{ Ref, Recorded, Reproduced, Outcome string }
		Refusals  []struct{}
		Summary   struct{ Completeness string }
	}
	t.Must(json.Unmarshal([]byte(n.CLI(t, "replay", file, "--key", key, "--json")), &report, json.MatchCaseInsensitiveNames(true)))
	var got []string
	for _, d := range report.Decisions {
		got = append(got, strings.Join([]string{d.Ref, d.Recorded, d.Reproduced, d.Outcome}, " "))
	}
	t.Want("decisions replayed", strings.Join(got, "; "), strings.Join(decisions, "; "))
	t.Want("refusals, listed apart", len(report.Refusals), refusals)
	t.Want("evidence completeness", report.Summary.Completeness, "complete")
}

func logKey(t *trial.T, n *trial.Tenant) string { return strings.TrimSpace(n.CLI(t, "audit", "key")) }

// replayFromTheDatabase stops the gateway and the provider for good, so no case can follow it.
func (s *site) replayFromTheDatabase(t *trial.T) {
	key := logKey(t, s.Tenant)
	s.stopProducer(t)
	t.Must(t.Rig.Gateway.Stop())
	t.Must(t.Rig.MockProvider.Stop())
	wantReplay(t, s.Tenant, key, []string{"--data-dir", t.Rig.DataDir, "--tenant", s.ID}, 4,
		"EB-1 ELIGIBLE ELIGIBLE EXECUTED",
		"EB-2 REQUIRE_APPROVAL REQUIRE_APPROVAL NOT_EXECUTED",
		"EB-3 ELIGIBLE ELIGIBLE EXECUTED",
		"EB-4 DENY DENY NOT_EXECUTED",
		"EB-5 REQUIRE_APPROVAL REQUIRE_APPROVAL NOT_EXECUTED")
}

// replayInformational puts events that decide nothing between two decisions.
func replayInformational(t *trial.T) {
	n := trial.NewTenant(t, "labels")
	agent := t.Rig.Agent(n.AddAgent(t, "story", "EXECUTE"))
	n.AddAccount(t, "endpoints", t.Rig.ProviderURL)
	n.AddHosts(t, "endpoints", trial.Host{Name: "labels-1", Role: "workstation"}, trial.Host{Name: "labels-2", Role: "workstation"})
	n.Activate(t, "operations:\n  endpoint.isolate: { action: endpoint.isolate, account: endpoints }\n", `@id("isolate") permit (principal, action, resource);`)
	isolate := func(host string) {
		view, err := agent.Execute(t.Context(), rig.Request{Operation: "endpoint.isolate", Target: rig.Target{Kind: "provider_id", Value: host}, Reference: host})
		t.Must(err)
		t.Want(host, view.State, "EXECUTED")
	}

	isolate("labels-1")
	n.Ask(t, `mutation($person: ID!) { updatePerson(id: $person, input: {name: "On-call reviewer"}) { id } updateAgent(id: "story", input: {groups: ["soc"]}) { id } }`,
		trial.Object{"person": n.Reviewer.Email}, nil)
	appendInformational(t, n, "principal.labelled")
	appendInformational(t, n, "future.noted")
	isolate("labels-2")

	log := n.CLI(t, "audit", "tail", "--after", "0")
	for _, kind := range []string{"person.updated", "agent.updated", "principal.labelled", "future.noted"} {
		t.Want(kind+" events", strings.Count(log, kind), 1)
	}
	wantReplay(t, n, logKey(t, n), nil, 0, "EB-1 ELIGIBLE ELIGIBLE EXECUTED", "EB-2 ELIGIBLE ELIGIBLE EXECUTED")
}

// appendInformational writes an event as a later version of the gateway would, since this one has no such kind.
func appendInformational(t *trial.T, n *trial.Tenant, kind string) {
	conn, err := pgx.Connect(t.Context(), t.DatabaseURL("postgres"))
	t.Must(err)
	defer conn.Close(t.Context())
	body := fmt.Sprintf(`{"actor":{"kind":"system"},"at":"%%s","data":{},"informational":true,"kind":%q,"seq":%%s,"tenant":%q}`, kind, n.ID)
	_, err = conn.Exec(t.Context(), `
		WITH head AS (UPDATE heads SET seq = seq + 1 WHERE tenant_id = $1 RETURNING *)
		INSERT INTO audit_events (tenant_id, seq, at, kind, body)
		SELECT tenant_id, seq, at, $2, convert_to(format($3, to_char(at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'), seq), 'utf8') FROM head`,
		n.ID, kind, body)
	t.Must(err)
}
