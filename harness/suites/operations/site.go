package operations

import (
	"net/http/httptest"
	"os"
	"strings"

	"interlock/harness/browser"
	"interlock/harness/rig"
	"interlock/harness/standin"
	"interlock/harness/trial"
)

const permitAll = `@id("all") permit (principal, action, resource);`

// site is a tenant with one agent.
type site struct {
	*trial.Tenant
	agent rig.Agent
}

func newSite(t *trial.T) *site { return namedSite(t, strings.ToLower(t.ID)) }

func namedSite(t *trial.T, name string) *site {
	n := trial.NewTenant(t, name)
	return &site{Tenant: n, agent: t.Rig.Agent(n.AddAgent(t, "responder", "EXECUTE"))}
}

// vendor is a stand-in that is being served.
type vendor struct {
	*standin.Vendor
	url string
}

func serve(t *trial.T, connector string, lacks ...string) vendor {
	v := standin.NewVendor(connector, lacks...)
	server := httptest.NewServer(v)
	t.Cleanup(server.Close)
	for _, secret := range v.Secrets {
		t.Secret(secret)
	}
	// Every directory has an administrator.
	v.Put(standin.Subject{ID: "first", Name: "first.corp.example", Admin: true})
	return vendor{v, server.URL}
}

// connect adds an account by the command line, named after its connector.
func (s *site) connect(t *trial.T, v vendor, flags ...string) {
	flags = append(flags, connectionFlags(t, v.Settings(v.url), v.Secrets)...)
	s.CLI(t, append([]string{"account", "create", v.Connector, "--connector", v.Connector}, flags...)...)
}

func (s *site) sync(t *trial.T, v vendor) { s.CLI(t, "account", "sync", v.Connector) }

// ask requests an operation on a target, named as `kind`.
func (s *site) ask(t *trial.T, operation, kind, target, reference string) rig.View {
	view, err := s.agent.Execute(t.Context(), rig.Request{Operation: operation, Target: rig.Target{Kind: kind, Value: target}, Reference: reference})
	t.Must(err)
	return view
}

func (s *site) status(t *trial.T, of rig.View) rig.View {
	view, err := s.agent.Status(t.Context(), of.ExecutionID)
	t.Must(err)
	return view
}

// execution is what people see of one.
type execution struct{ State, Attention, LastLookup, Charge, Explanation string }

func (s *site) execution(t *trial.T, of rig.View) execution {
	var out struct{ Execution execution }
	s.Ask(t, `query($id: ID!) { execution(id: $id) { state attention lastLookup charge explanation } }`, trial.Object{"id": of.ExecutionID}, &out)
	return out.Execution
}

func (v vendor) wantCommands(t *trial.T, calls, taken int) {
	gotCalls, gotTaken, _ := v.Counts()
	t.Want(v.Connector+"'s commands: sent, and taken", []int{gotCalls, gotTaken}, []int{calls, taken})
}

// export saves the tenant's log, and returns the arguments with which replay reads it.
func (s *site) export(t *trial.T) []string {
	file := trial.Folder(t, nil) + "/export.jsonl"
	s.CLI(t, "audit", "export", "--out", file)
	return []string{"replay", file, "--key", strings.TrimSpace(s.CLI(t, "audit", "key"))}
}

// wantReplay returns the log, which must replay.
func (s *site) wantReplay(t *trial.T) string {
	replay := s.export(t)
	t.Want("the log replays, complete", strings.Contains(s.CLI(t, replay...), "Evidence completeness: complete"), true)
	text, err := os.ReadFile(replay[1])
	t.Must(err)
	return string(text)
}

// submit presses a dialog's own button.
func submit(t *trial.T, tab *browser.Tab, name string) {
	t.Must(tab.Button(name).And(tab.Locator("[role=dialog] [type=submit]")).Click())
}
