// Package kerneltest drives the kernel with random commands, and checks each
// step against a model that counts everything from scratch. Only tests may import it.
package kerneltest

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"interlock/server/kernel"
	"interlock/server/policy"
)

// Tenant is the tenant of every history.
var Tenant = id("tenant")

// Entry is one thing that happened: a bundle was activated, a surge raised or lowered, a request refused or a step taken.
type Entry struct {
	At              time.Time
	Activation      *Activation
	Raised, Lowered *kernel.Surge
	Refusal         *kernel.Refusal
	Step            *kernel.Step
}

// Activation is a bundle becoming a space's own.
type Activation struct {
	Space  uuid.UUID
	Files  policy.Files
	Bundle *policy.Bundle
}

// world is a small tenant, so that commands often meet.
type world struct {
	kernel  *kernel.Kernel
	now     time.Time
	history []Entry

	spaces     []uuid.UUID
	agents     []*agent
	hosts      []*kernel.Facts
	people     []*person
	executions []*execution
	limits     map[uuid.UUID][]limit // by the space whose bundle declares them
	surges     []surge
}

type agent struct {
	kernel.Agent
	disabled bool
}

func (a *agent) entitled() bool { return !a.disabled && !a.Observing }

type person struct {
	kernel.Approver
	removed bool
}

type limit struct {
	id, scope, role    string
	window             time.Duration
	most               int
	executions, review bool
}

var timing = kernel.Timing{Approval: 600, Send: 30, Act: 120, Report: 900}

const signalAge = 5 * time.Minute

func id(name string) uuid.UUID { return uuid.NewSHA1(uuid.Nil, []byte(name)) }

func newWorld(t *rapid.T) *world {
	w := &world{
		kernel: kernel.New(policy.MaxWindow), now: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC),
		spaces: []uuid.UUID{id("north"), id("south")}, limits: map[uuid.UUID][]limit{},
	}
	both := []policy.Path{policy.PathExecute, policy.PathGate}
	for i, groups := range [][]string{{"soc"}, {"ai", "soc"}, nil} {
		name := fmt.Sprint("agent", i)
		w.agents = append(w.agents, &agent{Agent: kernel.Agent{
			ID: id(name), Name: name, Groups: groups, Paths: both[:min(2, 3-i)], SpaceID: w.spaces[i%2], Space: fmt.Sprint("space", i%2),
		}})
	}
	for i, role := range []string{"workstation", "workstation", "workstation", "workstation", "workstation", "server", "server", "", "domain_controller"} {
		name, account := fmt.Sprint("host", i), []string{"first", "second"}[i%2]
		host := &kernel.Facts{Resource: kernel.Resource{
			ID: id(name), TargetID: id(fmt.Sprint("host", max(i, 1))), Name: name, ProviderID: name, // The first two are linked.
			Account: kernel.Account{ID: id(account), Name: account, Provider: "mock", Type: policy.Endpoint, Precondition: kernel.EnforcedByProvider},
			Facts:   policy.Facts{Role: role, Criticality: new(1)}, Sources: []kernel.Source{{ID: id("cmdb"), Name: "cmdb"}}, ObservedAt: w.now,
		}}
		w.hosts = append(w.hosts, host)
		w.observe(host, "High")
	}
	for i, groups := range [][]string{nil, {"leads"}, {"leads"}} {
		w.people = append(w.people, &person{Approver: kernel.Approver{ID: id(fmt.Sprint("person", i)), Groups: groups}})
	}
	for _, space := range w.spaces {
		w.activate(t, space)
	}
	return w
}

func (w *world) observe(host *kernel.Facts, verdict string) {
	host.Signals = []kernel.Signal{{Source: kernel.Source{ID: id("edr"), Name: "edr"}, Vouches: true, Verdict: verdict, ObservedAt: w.now, ReceivedAt: w.now}}
}

const operations = `
operations:
  isolate:      { action: endpoint.isolate, account: [first, second] }
  gate.isolate: { action: endpoint.isolate, account: [first, second], path: gate }
  corroborated: { action: endpoint.isolate, account: [first, second], contract: signalled }
  lift:         { action: endpoint.lift_isolation, account: [first, second] }
contracts:
  signalled:
    signal: { sources: [edr], max_age: 5m, verdicts: { None: no_detection, High: compromised } }
`

// rules is what the model's needs and forbids restate in Go.
const rules = `
@id("allow") permit (principal, action, resource) unless { resource.criticality == 0 };
@id("no-controllers") forbid (principal, action == Action::"endpoint.isolate", resource) when { resource.role == "domain_controller" };
@id("servers") @approval("1") forbid (principal, action == Action::"endpoint.isolate", resource) when { resource.role == "server" };
@id("releases") @approval("1") forbid (principal, action == Action::"endpoint.lift_isolation", resource) when { resource.role == "server" };
@id("unknowns") @approval("2") @approvers("leads") forbid (principal, action == Action::"endpoint.isolate", resource) when { resource.role == "unknown" };
@id("quiet") @approval("1") forbid (principal, action, resource) when { context.compromise == "no_detection" };
@id("overflow") forbid (principal, action, resource) when { resource.criticality == 4 && resource.criticality * 9223372036854775807 < 0 };
`

var compiled sync.Map // bundle.yaml to *policy.Bundle

func (w *world) activate(t *rapid.T, space uuid.UUID) {
	var text strings.Builder
	text.WriteString(operations + "limits:\n")
	w.limits[space] = nil
	for i := range rapid.IntRange(1, 3).Draw(t, "limits") {
		l := limit{
			id:     fmt.Sprint("limit", i),
			scope:  pick(t, "scope", "tenant", "space", "agent", "group", "account"),
			role:   pick(t, "where", "", "", "workstation", "server"),
			window: pick(t, "window", time.Minute, 10*time.Minute, policy.MaxWindow),
			most:   pick(t, "max", 3, 5, 2, 1), executions: oneIn(t, 3, "executions"), review: oneIn(t, 3, "review"),
		}
		w.limits[space] = append(w.limits[space], l)
		fmt.Fprintf(&text, "  - { id: %s, actions: [endpoint.isolate], scope: %s, window: %dm, max: %d", l.id, l.scope, l.window/time.Minute, l.most)
		if l.role != "" {
			text.WriteString(", where: { role: " + l.role + " }")
		}
		if l.executions {
			text.WriteString(", count: executions")
		}
		if l.review {
			text.WriteString(", on_exceed: review")
		}
		text.WriteString(" }\n")
	}

	files := policy.Files{"bundle.yaml": text.String(), "rules.cedar": rules}
	cached, _ := compiled.Load(text.String())
	bundle, ok := cached.(*policy.Bundle)
	if !ok {
		var err error
		if bundle, err = policy.Compile(files); err != nil {
			t.Fatalf("compile: %v", err)
		}
		compiled.Store(text.String(), bundle)
	}
	w.kernel.Activate(space, bundle)
	w.history = append(w.history, Entry{At: w.now, Activation: &Activation{Space: space, Files: files, Bundle: bundle}})
}

func pick[T any](t *rapid.T, label string, choices ...T) T {
	return choices[rapid.IntRange(0, len(choices)-1).Draw(t, label)]
}

func oneIn(t *rapid.T, n int, label string) bool { return rapid.IntRange(1, n).Draw(t, label) == n/2+1 }
