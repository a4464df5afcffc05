package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"interlock/harness/driver"
	"interlock/harness/faultproxy"
	"interlock/harness/rig"
	"interlock/harness/trial"
)

const (
	clicksPerRound = 10
	callersPerHung = 12 // the storm's size, over the number of sends that hang

	neighbourBundle = `
operations:
  endpoint.isolate: { action: endpoint.isolate, account: [direct, proxied] }
limits:
  - { id: fleet, actions: [endpoint.isolate], scope: tenant, window: 15m, max: 1000000 }`
	neighbourRules = `
@id("isolate") permit (principal, action, resource);
@id("never-controllers") forbid (principal, action, resource) when { resource has role && resource.role == "domain_controller" };
@id("review-servers") @approval("1") forbid (principal, action, resource) when { resource has role && resource.role == "server" };`
)

// neighbour is one of two tenants of a gateway.
type neighbour struct {
	name     string
	agent    rig.Agent
	reviewer rig.Client
	proxy    *faultproxy.Proxy // before the provider of the hosts named far
}

func newNeighbour(t *trial.T, name string, farHosts int) *neighbour {
	tenant := trial.NewTenant(t, name)
	n := &neighbour{name: name, agent: t.Rig.Agent(tenant.AddAgent(t, "a", "EXECUTE")), reviewer: driver.SignIn(t, tenant.Reviewer), proxy: faultproxy.Start(t.Rig.ProviderURL)}
	t.Cleanup(n.proxy.Close)
	tenant.Set(t, object{"sendSeconds": 30})
	near := []trial.Host{{Name: n.host("ws", 0), Role: "workstation"}, {Name: n.host("dc", 0), Role: "domain_controller"}}
	for i := range clicksPerRound {
		near = append(near, trial.Host{Name: n.host("srv", i), Role: "server"})
	}
	var far []trial.Host
	for i := range farHosts {
		far = append(far, trial.Host{Name: n.host("far", i), Role: "workstation"})
	}
	tenant.AddAccount(t, "direct", t.Rig.ProviderURL)
	tenant.AddAccount(t, "proxied", n.proxy.URL)
	tenant.AddHosts(t, "direct", near...)
	tenant.AddHosts(t, "proxied", far...)
	tenant.Activate(t, neighbourBundle, neighbourRules)
	return n
}

func (n *neighbour) host(kind string, i int) string { return fmt.Sprint(n.name, "-", kind, i) }

var byProviderID = route{rest.path, func(r rig.Request) any {
	r.Target = rig.Target{Kind: "provider_id", Value: strings.TrimSuffix(r.Target.Value, ".demo.example")}
	return r
}}

// load has callers that share the first host of a kind, unless it is far.
func (n *neighbour) load(kind, state string, callers int) *load {
	return byProviderID.load(n.agent, state, callers, func(caller int) []string {
		if kind != "far" {
			caller = 0
		}
		return []string{n.host(kind, caller)}
	})
}

func (n *neighbour) hold(t *trial.T) (held []rig.View) {
	for i := range clicksPerRound {
		job := trial.Job{Operation: "endpoint.isolate", TargetKind: "provider_id", Target: n.host("srv", i), Reference: rand.Text()}
		held = append(held, ask(t, n.agent, job.Request(), "PENDING_APPROVAL"))
	}
	return held
}

// trouble is something that befalls one tenant. Begin returns once it is under way, with the function that ends it.
type trouble struct {
	name  string
	begin func() (end func())

	times [len(probes)][]time.Duration
}

var probes = [...]string{"A denial, in the other tenant", "An executed action, in the other tenant", "An approval, in the other tenant", "An approval, in the same tenant"}

// isolation measures what one tenant's trouble costs another tenant, and its own reviewers.
func isolation(ctx context.Context, opts Options) (err error) {
	fmt.Fprintln(opts.Progress, "Starting a gateway with two tenants.")
	r, err := rig.StartEmpty(ctx, opts.Binary, "--rate-limit", "0")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	return trial.Attempt(ctx, r, func(t *trial.T) {
		hung := max(1, opts.Storm/callersPerHung)
		troubled, other := newNeighbour(t, "troubled", hung), newNeighbour(t, "other", 1)
		var shed atomic.Int64
		storm, sends := troubled.load("dc", "DENIED", opts.Storm), troubled.load("far", "EXECUTED", hung)
		for _, c := range storm.callers {
			c.shed = &shed
		}
		troubles := []*trouble{
			{name: "Quiet", begin: func() func() { return func() {} }},
			{name: fmt.Sprintf("A storm of %d callers", opts.Storm), begin: func() func() {
				spell, calm := context.WithCancel(ctx)
				t.Cleanup(calm)
				wait := storm.start(spell, t)
				time.Sleep(opts.Duration) // for them to connect, and fill the queue
				return func() { calm(); wait() }
			}},
			{name: fmt.Sprintf("%d sends hanging", hung), begin: func() func() { return troubled.hang(t, sends) }},
		}
		t.Must(opts.rounds(func() error {
			for _, tr := range troubles {
				tr.sample(t, troubled, other, opts.Duration/2)
			}
			return nil
		}))
		t.Must(printMachine(ctx, opts, r))
		megabytes, err := r.Gateway.StopAndWeigh()
		t.Must(err)

		fmt.Fprintf(opts.Out, "Samples   all of %d rounds\n\n", opts.Rounds)
		table := newTable(opts.Out, "Call", "In one tenant", "Calls", "Median", "99th percentile")
		for i, probe := range probes {
			for _, tr := range troubles {
				fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\n", probe, tr.name, len(tr.times[i]), millis(median(tr.times[i])), millis(percentile99(tr.times[i])))
				probe = ""
			}
		}
		t.Must(table.Flush())
		fmt.Fprintf(opts.Out, "\nThe storm had no rate limit and ignored Retry-After; %d of its requests were denied and %d shed.\n"+
			"Every hung send was executed once it was let go. The gateway's peak memory was %.0f MB.\n", storm.answered()[troubled.host("dc", 0)], shed.Load(), megabytes)
	})
}

func (tr *trouble) sample(t *trial.T, troubled, other *neighbour, d time.Duration) {
	held := map[*neighbour][]rig.View{other: other.hold(t), troubled: troubled.hold(t)}
	end := tr.begin()
	for i, l := range []*load{other.load("dc", "DENIED", 1), other.load("ws", "EXECUTED", 1)} {
		spell, cancel := context.WithTimeout(t.Context(), d)
		times, err := l.callers[0].run(t.Context(), spell, l.address)
		cancel()
		t.Must(err)
		tr.times[i] = append(tr.times[i], times...)
	}
	for click := range clicksPerRound {
		for i, n := range []*neighbour{other, troubled} {
			tr.times[2+i] = append(tr.times[2+i], approve(t, n.reviewer, held[n][click]))
		}
	}
	end()
}

// hang has each caller send once, and holds the sends at the provider's door until release.
func (n *neighbour) hang(t *trial.T, sends *load) (release func()) {
	all := len(n.proxy.Requests()) + len(sends.callers)
	fault := n.proxy.Inject(faultproxy.Rule{Times: len(sends.callers), Hold: true})
	once, cancel := context.WithCancel(t.Context())
	cancel()
	wait := sends.start(once, t)
	t.Eventually("every send hangs", 0, func() bool { return len(n.proxy.Requests()) >= all })
	return func() { fault.Release(); wait() }
}

// start is runUntil in the background.
func (l *load) start(spell context.Context, t *trial.T) (wait func()) {
	var running errgroup.Group
	running.Go(func() error { _, err := l.runUntil(t.Context(), spell); return err })
	return func() { t.Must(running.Wait()) }
}
