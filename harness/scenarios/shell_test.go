package scenarios_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"interlock/harness/rig"
)

// demo is a running demo, with helpers that end the test when they fail.
type demo struct {
	*rig.Rig
	t *testing.T
}

func start(t *testing.T, flags ...string) demo {
	t.Parallel()
	return demo{rig.StartFor(t, append(flags, "--no-samples")...), t}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (d demo) write(name, content string) string {
	if err := os.WriteFile(d.Path(name), []byte(content), 0o600); err != nil {
		d.t.Fatal(err)
	}
	return d.Path(name)
}

// run expects a command to succeed and print want.
func (d demo) run(want string, args ...string) string {
	d.t.Helper()
	out, err := d.CLI(d.t.Context(), args...)
	if err != nil || !strings.Contains(strings.Join(strings.Fields(string(out)), " "), want) {
		d.t.Fatalf("%q: %v\n%s\nwant %q", args, err, out, want)
	}
	return string(out)
}

// fail expects a command to fail and say want.
func (d demo) fail(want string, args ...string) {
	d.t.Helper()
	if out, err := d.CLI(d.t.Context(), args...); err == nil || !strings.Contains(err.Error(), want) {
		d.t.Fatalf("%q: %v\n%s\nwant a failure with %q", args, err, out, want)
	}
}

func (d demo) isolate(host, reference, want string) rig.View {
	d.t.Helper()
	view := must(d.Agent(d.Agents.A).Execute(d.t.Context(), rig.Isolate(host, reference)))
	if view.State != want && view.Reason != want {
		d.t.Fatalf("%s: got %s, want %s", host, view.Answer, want)
	}
	return view
}

func (d demo) wantProvider(host string, dispatches, mutations int) {
	d.t.Helper()
	if stats := must(d.Provider().Stats(d.t.Context())); stats.Dispatches[host] != dispatches || stats.Mutations[host] != mutations {
		d.t.Fatalf("the provider counts %+v, want %d dispatches and %d mutations of %s", stats, dispatches, mutations, host)
	}
}

func (d demo) eventually(what string, done func() bool) {
	d.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (d demo) approve(held rig.View) {
	d.t.Helper()
	reviewer := must(rig.SignIn(d.t.Context(), d.URL, d.Reviewer))
	if err := reviewer.GraphQL(d.t.Context(), `mutation($id: ID!, $hash: String!) { decideApproval(id: $id, planHash: $hash, approve: true) { id } }`,
		map[string]any{"id": held.ApprovalID, "hash": held.PlanHash}, nil); err != nil {
		d.t.Fatal(err)
	}
}
