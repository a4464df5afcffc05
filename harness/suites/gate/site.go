package gate

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"interlock/harness/driver"
	"interlock/harness/faultproxy"
	"interlock/harness/rig"
	"interlock/harness/trial"
)

const incident = "INC-2001"

const operations = `
operations:
  endpoint.isolate:      { action: endpoint.isolate, account: execute-endpoints, contract: under-incident }
  gate.endpoint.isolate: { action: endpoint.isolate, account: gate-endpoints, contract: under-incident, path: gate }
contracts:
  under-incident: { incident: required }
limits:
`

const rules = trial.RulesByRole

func limit(id string, most int, window time.Duration) string {
	return fmt.Sprintf("  - { id: %s, actions: [endpoint.isolate], scope: tenant, window: %ds, max: %d }\n", id, int(window.Seconds()), most)
}

var seeded = operations + limit("fleet-isolation", 20, 900*time.Second)

// site is a tenant with an agent and an account on each path. Its hosts are
// named after it, since every tenant shares one provider.
type site struct {
	*trial.Tenant
	name                    string
	gateToken, executeToken string
	vendor                  trial.Vendor
	proxy                   *faultproxy.Proxy // between the Gate caller and the vendor
	grants                  [2]granted        // G12 leaves them for G13
}

func newSite(t *trial.T, name string) *site {
	s := &site{Tenant: trial.NewTenant(t, name), name: name, proxy: faultproxy.Start(t.Rig.ProviderURL)}
	t.Cleanup(s.proxy.Close)
	s.gateToken, s.executeToken = s.AddAgent(t, "gate-story", "GATE"), s.AddAgent(t, "execute-story", "EXECUTE")

	var all []trial.Host
	for _, path := range []string{"gate", "execute"} {
		hosts := trial.Fleet(s.host(path+"-"), 20)
		s.AddAccount(t, path+"-endpoints", t.Rig.ProviderURL)
		s.AddHosts(t, path+"-endpoints", hosts...)
		all = append(all, hosts...)
	}
	s.Cover(t, incident, all...)
	s.Activate(t, seeded, rules)
	s.vendor = trial.Vendor{URL: s.proxy.URL, Token: t.Rig.ProviderToken, KeyID: "story-1"}
	s.vendor.PrivateKey = s.newKey(t, "es256", "--key-id", s.vendor.KeyID, "--agent", "gate-story", "--may-refund")
	return s
}

// newKey makes and registers a key by the command line, and returns its private half.
func (s *site) newKey(t *trial.T, algorithm string, registration ...string) string {
	file := filepath.Join(trial.Folder(t, nil), "key")
	s.CLI(t, "key", "generate", "--algorithm", algorithm, "--out", file)
	s.CLI(t, append([]string{"key", "register", file + ".pub"}, registration...)...)
	private, err := os.ReadFile(file)
	t.Must(err)
	t.Secret(string(private))
	return string(private)
}

func (s *site) host(name string) string { return s.name + "-" + name }

func (s *site) gateJob(t *trial.T, host string) trial.Job {
	return trial.Job{
		Operation: "gate.endpoint.isolate", Target: s.host(host), Reference: t.ID + "-" + host, Incident: incident,
		Origin: t.Rig.URL, Token: s.gateToken, Vendor: s.vendor,
	}
}

func (s *site) executeJob(t *trial.T, host string) trial.Job {
	job := s.gateJob(t, host)
	job.Operation, job.Token = "endpoint.isolate", s.executeToken
	return job
}

// setFor changes deadlines until the case ends.
func (s *site) setFor(t *trial.T, deadlines map[string]time.Duration) {
	settings := trial.Object{}
	for name, deadline := range deadlines {
		settings[name] = int(deadline.Seconds())
	}
	s.Set(t, settings)
	t.Cleanup(func() { s.Set(t, trial.Object{"approvalSeconds": 900, "actSeconds": 900, "reportSeconds": 86400}) })
}

// granted is a grant taken over plain HTTP, for cases that misuse one.
type granted struct {
	driver.Grant
	job  trial.Job
	view rig.View
}

func (s *site) take(t *trial.T, host string) granted {
	job := s.gateJob(t, host)
	view, err := job.Agent().Execute(t.Context(), job.Request())
	t.Must(err)
	return granted{driver.GrantIn(t, view), job, view}
}

func (g granted) report(t *trial.T, report trial.Object) rig.View {
	view, err := g.job.Agent().Report(t.Context(), g.view.ExecutionID, report)
	t.Must(err)
	return view
}

// wantSettled checks the state, the tier and the charge. A charge that is not UNRESOLVED holds no claim.
func (s *site) wantSettled(t *trial.T, ref, state, tier, charge string) trial.Execution {
	e := s.Execution(t, ref)
	t.Want("state of "+e.Ref, e.State, state)
	t.Want("tier", e.Dispatch.Tier, tier)
	t.Want("charge", e.Charge, charge)
	return e
}
