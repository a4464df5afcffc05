package rig_test

import (
	"context"
	"maps"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"interlock/harness/rig"
)

func execute(t *testing.T, agent rig.Agent, host, state string) rig.View {
	t.Helper()
	view, err := agent.Execute(t.Context(), rig.Isolate(host, "ticket-1"))
	if err != nil || view.State != state {
		t.Fatalf("%s: got %s, %v; want %s", host, view, err, state)
	}
	return view
}

func TestAReplicaAndAKilledDemoKeepOneHistory(t *testing.T) {
	t.Parallel()
	var database string
	t.Cleanup(func() { // runs after the rig has closed
		if _, err := pgconn.Connect(context.Background(), database); database != "" && err == nil {
			t.Error("the rig left PostgreSQL running")
		}
	})
	r := rig.StartFor(t, "--no-samples")
	database = r.DatabaseURL
	agent := r.Agent(r.Agents.A)
	first := execute(t, agent, "ws1", "EXECUTED")
	execute(t, agent, "dc1", "DENIED")
	execute(t, agent, "srv1", "PENDING_APPROVAL")

	replica, err := r.Replica(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	r.Gateway.Kill()
	elsewhere := agent
	elsewhere.URL = replica.URL
	if view, err := elsewhere.Status(t.Context(), first.ExecutionID); err != nil || view.State != "EXECUTED" {
		t.Errorf("the replica answered %s, %v", view, err)
	}

	if err := r.Restart(t.Context()); err != nil {
		t.Fatal(err)
	}
	if again := execute(t, agent, "ws1", "EXECUTED"); again.ExecutionID != first.ExecutionID {
		t.Errorf("one request made executions %s and %s", first.ExecutionID, again.ExecutionID)
	}
	execute(t, elsewhere, "ws2", "EXECUTED")
	if stats, err := r.Provider().Stats(t.Context()); err != nil || !maps.Equal(stats.Dispatches, map[string]int{"ws1": 1, "ws2": 1}) {
		t.Errorf("the provider counts %+v, %v", stats, err)
	}

	reviewer, err := rig.SignIn(t.Context(), r.URL, r.Reviewer)
	if err == nil {
		err = reviewer.GraphQL(t.Context(), `{ __typename }`, nil, nil)
	}
	if err != nil {
		t.Error(err)
	}
	r.Gateway.Kill()
}

func TestADemoThatCannotStartSaysWhy(t *testing.T) {
	t.Parallel()
	if _, err := rig.Start(t.Context(), "", "--no-such-flag"); err == nil || !strings.Contains(err.Error(), "--no-such-flag") {
		t.Fatalf("got %v, want the binary's complaint", err)
	}
}
