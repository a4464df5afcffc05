package defender

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"

	"interlock/harness/rig"
	"interlock/harness/standin"
	"interlock/harness/trial"
)

const (
	incident     = "INC-3001"
	source       = "MDE lab"
	baseline     = "endpoint.isolate"
	corroborated = "isolate.corroborated"
	ownMaxAge    = 300 * time.Second
)

const bundle = `
operations:
  endpoint.isolate:     { action: endpoint.isolate, account: endpoints, contract: under-incident }
  isolate.corroborated: { action: endpoint.isolate, account: endpoints, contract: endpoint-isolation.v2 }
contracts:
  under-incident: { incident: required }
  endpoint-isolation.v2:
    incident: required
    signal:
      sources: [MDE lab]
      max_age: %ds
      verdicts: { None: no_detection, Informational: no_detection, Low: suspect, Medium: compromised, High: compromised }
`

const rules = `
@id("isolate")
permit (principal, action == Action::"endpoint.isolate", resource);

@id("never-domain-controllers")
forbid (principal, action == Action::"endpoint.isolate", resource) when { resource.role == "domain_controller" };

@id("review-unless-compromised") @approval("1")
forbid (principal, action == Action::"endpoint.isolate", resource)
when { context.operation == "isolate.corroborated" } unless { context.compromise == "compromised" };
`

var windowsID, linuxID = standin.MachineID("windows"), standin.MachineID("linux")

// site is a tenant, a Defender stand-in with two machines, and the producer between them.
type site struct {
	*trial.Tenant
	windows, linux, controller string // hosts
	agentToken, sourceToken    string
	maxAge                     time.Duration // D05 and D06 must fit in it, so it is generous even when shrunk
	signalBundle               string        // its hash

	microsoft *standin.Microsoft
	app       standin.App
	address   string // the stand-in's
	producer  *rig.Process
	held      rig.View // D04 leaves it for D07 and D08
	joined    rig.View // the answer to a second reference for it
}

// prepare puts prefix before each host's name, since every tenant shares one provider.
func (s *site) prepare(t *trial.T, name, prefix string) {
	*s = site{
		Tenant: trial.NewTenant(t, name), microsoft: standin.NewMicrosoft(), maxAge: t.Span(ownMaxAge, 30*time.Second),
		windows: prefix + "workstation-01", linux: prefix + "workstation-02", controller: prefix + "domain-controller",
	}
	server := httptest.NewServer(s.microsoft)
	t.Cleanup(server.Close)
	t.Cleanup(func() { s.stopProducer(t) })
	s.address, s.app = server.URL, s.microsoft.Entra.Register(standin.MachineReadAll)
	s.microsoft.Defender.Put(
		standin.Subject{ID: windowsID, Name: "windows.lab.example", RiskScore: "Medium"},
		standin.Subject{ID: linuxID, Name: "linux.lab.example", Kind: "Linux", RiskScore: "None"},
	)

	hosts := []trial.Host{{Name: s.windows, Role: "workstation"}, {Name: s.linux, Role: "workstation"}, {Name: s.controller, Role: "domain_controller"}}
	s.agentToken = s.AddAgent(t, "responder", "EXECUTE")
	s.AddAccount(t, "endpoints", t.Rig.ProviderURL)
	s.AddHosts(t, "endpoints", hosts...)
	s.Cover(t, incident, hosts...)
	s.sourceToken = strings.TrimSpace(s.CLI(t, "source", "register", source, "--kind", "signal", "--account", "endpoints", "--agent", "responder"))
	s.Set(t, trial.Object{"approvalSeconds": 600})
	t.Secret(s.sourceToken, s.app.Secret)
	s.acceptSignalsFor(t, s.maxAge)
}

func (s *site) acceptSignalsFor(t *trial.T, maxAge time.Duration) {
	s.signalBundle = s.Activate(t, fmt.Sprintf(bundle, int(maxAge.Seconds())), rules)
}

// produce starts the producer afresh, with the Windows machine standing for a host, and waits for its first cycle.
func (s *site) produce(t *trial.T, windowsHost string, flags ...string) {
	s.stopProducer(t)
	mapping := fmt.Sprintf("machine_id,provider_id\n%s,%s\n%s,%s\n", windowsID, windowsHost, linuxID, s.linux)
	flags = append(flags, "--interval", t.Span(time.Minute, time.Second).String(),
		"--mapping", filepath.Join(trial.Folder(t, map[string]string{"mapping.csv": mapping}), "mapping.csv"))
	producer, err := t.Rig.LaunchProducer(s.sourceToken, s.address, s.app, flags...)
	t.Must(err)
	s.producer = producer
	s.awaitCycle(t, 1)
}

// cycles returns how often the producer has had both machines' signals accepted.
func (s *site) cycles() int { return strings.Count(s.producer.Log(), "accepted=2") }

func (s *site) awaitCycle(t *trial.T, n int) {
	t.Eventually("the producer has posted", t.Span(2*time.Minute, 0), func() bool { return s.cycles() >= n })
}

// score changes a machine's risk score, and waits out a cycle that may have read the old one.
func (s *site) score(t *trial.T, machine, score string) {
	s.microsoft.Defender.SetScore(machine, score)
	s.awaitCycle(t, s.cycles()+2)
}

func (s *site) stopProducer(t *trial.T) {
	if s.producer != nil {
		t.Must(s.producer.Stop())
		s.producer = nil
	}
}

func (s *site) job(t *trial.T, operation, providerID, reference string) trial.Job {
	return trial.Job{Operation: operation, TargetKind: "provider_id", Target: providerID, Reference: reference, Incident: incident, Origin: t.Rig.URL, Token: s.agentToken}
}

func (s *site) ask(t *trial.T, operation, providerID, reference string) rig.View {
	job := s.job(t, operation, providerID, reference)
	view, err := job.Agent().Execute(t.Context(), job.Request())
	t.Must(err)
	return view
}

func want(t *trial.T, view rig.View, answer string) rig.View {
	t.Want("the answer", fmt.Sprint(view.Status, " ", view.State, " ", view.RequestRef), answer)
	return view
}

// wantRefusal asks, and checks the answer, the log, and that no execution was made.
func (s *site) wantRefusal(t *trial.T, operation, providerID, reason string) {
	reference := t.ID + "-refused"
	view := s.ask(t, operation, providerID, reference)
	t.Want("the answer", fmt.Sprint(view.Status, " ", view.Code, " ", view.Reason), "503 EXECUTION_UNAVAILABLE "+reason)
	t.Want("its executions", s.Executions(t, reference), 0)

	export := filepath.Join(trial.Folder(t, nil), "log.jsonl")
	s.CLI(t, "audit", "export", "--out", export)
	log, err := os.ReadFile(export)
	t.Must(err)
	var last string
	for line := range strings.Lines(string(log)) {
		if strings.Contains(line, `"request.refused"`) {
			last = line
		}
	}
	t.Want("the log's last refusal is this one, for "+reason, strings.Contains(last, reference) && strings.Contains(last, reason), true)
}

// frozen is what a plan keeps of its one signal.
type frozen struct {
	Compromise string
	Approval   struct{ ExpiresAt time.Time }
	Facts      struct {
		Signals [1]struct {
			Verdict    string
			ObservedAt time.Time
		}
	}
}

func (s *site) wantFrozen(t *trial.T, view rig.View, verdict, compromise string) frozen {
	var out struct{ Execution frozen }
	s.Ask(t, `query($id: ID!) { execution(id: $id) { compromise approval { expiresAt } facts { signals { verdict observedAt } } } }`, trial.Object{"id": view.ExecutionID}, &out)
	t.Want("the frozen signal", out.Execution.Facts.Signals[0].Verdict+" as "+out.Execution.Compromise, verdict+" as "+compromise)
	return out.Execution
}
