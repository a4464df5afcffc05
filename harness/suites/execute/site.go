package execute

import (
	"fmt"
	"strings"

	"interlock/harness/faultproxy"
	"interlock/harness/trial"
)

const incident = "INC-1001"

const bundle = `
operations:
  endpoint.isolate: { action: endpoint.isolate, account: endpoints, contract: under-incident }
contracts:
  under-incident: { incident: required }
limits:
  - { id: fleet-isolation, actions: [endpoint.isolate], scope: tenant, window: 900s, max: 20 }
`

// site is a tenant with one story. Its hosts are named after it, since every tenant shares one provider.
type site struct {
	*trial.Tenant
	name, token string
	provider    *faultproxy.Proxy // between the gateway and the provider
	asked       map[string]string // the executions that the stories have named, and their hosts
	first       trial.Execution   // E03 leaves it for E04 and E23
}

func newSite(t *trial.T, name string) *site {
	s := &site{Tenant: trial.NewTenant(t, name), name: name, provider: faultproxy.Start(t.Rig.ProviderURL), asked: map[string]string{}}
	t.Cleanup(s.provider.Close)
	s.token = s.AddAgent(t, "story", "EXECUTE")
	hosts := trial.Fleet(name+"-", 22)
	s.AddAccount(t, "endpoints", s.provider.URL)
	s.AddHosts(t, "endpoints", hosts...)
	s.Cover(t, incident, hosts...)
	s.Activate(t, bundle, trial.RulesByRole)
	return s
}

func (s *site) host(name string) string { return s.name + "-" + name }

// job has one reference for each host, so a second job for a host is a re-send. It leaves the operation to the story's default.
func (s *site) job(t *trial.T, host string) trial.Job {
	return trial.Job{Target: s.host(host) + ".trial.example", Reference: "TICKET-" + host + "-1", Incident: incident, Origin: t.Rig.URL, Token: s.token}
}

// want checks how a run ended: its outcome, then its state or code.
func (s *site) want(t *trial.T, job trial.Job, o trial.Outcome, ending string) trial.Outcome {
	t.Want("the ending", strings.Join(strings.Fields(fmt.Sprint(o.Outcome, " ", o.State, " ", o.Code)), " "), ending)
	if o.RequestRef != "" {
		s.asked[o.RequestRef], _, _ = strings.Cut(job.Target, ".")
	}
	return o
}

func (s *site) run(t *trial.T, job trial.Job, ending string) trial.Outcome {
	return s.want(t, job, t.Drivers.Caller.Execute(t, job), ending)
}

// hold returns the outcome for a server, which waits for a person.
func (s *site) hold(t *trial.T, server string) trial.Outcome {
	return s.run(t, s.job(t, server), "pending PENDING_APPROVAL")
}

// wantUntouched checks that nothing was frozen for sending, charged or sent.
func (s *site) wantUntouched(t *trial.T, ref string) trial.Execution {
	e := s.Execution(t, ref)
	t.Want(ref+" has a command or a charge", e.Command.Kind() == '{' || e.Charge != "", false)
	t.WantAtProvider(s.asked[ref], 0, 0)
	return e
}
