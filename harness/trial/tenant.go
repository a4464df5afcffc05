package trial

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"interlock/harness/rig"
)

// Object is a JSON object, such as GraphQL variables.
type Object = map[string]any

// Tenant is a tenant that a suite sets up as its administrator would, by the API and the command line.
type Tenant struct {
	rig.Tenant
	Reviewer rig.Login
	api      rig.Client
}

// NewTenant creates one, with an administrator and a reviewer.
func NewTenant(t *T, name string) *Tenant {
	made, err := t.Rig.CreateTenant(t.Context(), name, "admin@"+name+".example")
	t.Must(err)
	n := &Tenant{Tenant: made, Reviewer: rig.Login{Email: "reviewer@" + name + ".example", Password: rand.Text()}, api: rig.Client{URL: t.Rig.URL, Token: made.Token}}
	t.admin = n.Login
	t.Secret(n.Token, n.Password, n.Reviewer.Password)
	n.Ask(t, `mutation($email: String!, $password: String) { createPerson(input: {email: $email, password: $password, roles: [HUMAN_APPROVER]}) { id } }`,
		Object{"email": n.Reviewer.Email, "password": n.Reviewer.Password}, nil)
	return n
}

// Ask runs a GraphQL operation as the administrator. Out's fields match in any case.
func (n *Tenant) Ask(t *T, query string, variables Object, out any) {
	t.Must(n.api.GraphQL(t.Context(), query, variables, out))
}

// CLI runs a client command as the administrator, and returns its standard output.
func (n *Tenant) CLI(t *T, args ...string) string {
	out, err := t.Rig.CLIAs(t.Context(), n.Token, args...)
	t.Must(err)
	return string(out)
}

// Set changes settings, such as approvalSeconds.
func (n *Tenant) Set(t *T, settings Object) {
	n.Ask(t, `mutation($input: SettingsInput!) { updateSettings(input: $input) { id } }`, Object{"input": settings}, nil)
}

// AddAgent adds an agent on these paths, EXECUTE or GATE, and returns its token.
func (n *Tenant) AddAgent(t *T, name string, paths ...string) string {
	var out struct{ IssueToken struct{ Secret string } }
	n.Ask(t, `mutation($name: String!, $holder: ID!, $paths: [Path!]) {
		createAgent(input: {name: $name, paths: $paths}) { id }
		issueToken(input: {kind: AGENT, holder: $holder}) { secret } }`, Object{"name": name, "holder": name, "paths": paths}, &out)
	t.Secret(out.IssueToken.Secret)
	return out.IssueToken.Secret
}

// AddAccount adds an account of endpoints at the mock provider, reached through url, and returns its id.
func (n *Tenant) AddAccount(t *T, name, url string) string {
	var out struct{ CreateAccount struct{ ID string } }
	n.Ask(t, `mutation($input: NewAccountInput!) { createAccount(input: $input) { id } }`, Object{"input": Object{
		"name": name, "provider": "mock_crowdstrike", "resourceType": "ENDPOINT", "connector": "http",
		"settings": Object{"url": url, "key_id": t.Rig.ProviderKeyID},
		"secrets":  Object{"dispatch_token": t.Rig.ProviderToken, "control_token": t.Rig.ProviderControlToken, "journal_key": t.Rig.ProviderJournalKey},
	}}, &out)
	return out.CreateAccount.ID
}

// Host is an endpoint. Its name is its provider id, and its hostname's first label.
type Host struct{ Name, Role string }

// AddHosts imports hosts from a CSV file, at the mock provider's first version.
func (n *Tenant) AddHosts(t *T, account string, hosts ...Host) {
	var table strings.Builder
	table.WriteString("provider_id,hostname,role,provider_version\n")
	for _, h := range hosts {
		table.WriteString(h.Name + "," + h.Name + ".trial.example," + h.Role + ",1\n")
	}
	n.CLI(t, "inventory", "import", filepath.Join(Folder(t, map[string]string{"hosts.csv": table.String()}), "hosts.csv"), "--account", account)
}

// Cover records an incident that covers these hosts.
func (n *Tenant) Cover(t *T, incident string, hosts ...Host) {
	args := []string{"incident", "put", incident, "--severity", "high"}
	for _, h := range hosts {
		args = append(args, h.Name)
	}
	n.CLI(t, args...)
}

// Activate creates, validates and activates a bundle by the command line, and returns its hash.
func (n *Tenant) Activate(t *T, yaml, cedar string) string {
	var bundle struct {
		Hash string `json:"hash"`
	}
	t.Must(json.Unmarshal([]byte(n.CLI(t, "bundle", "create", Folder(t, map[string]string{"bundle.yaml": yaml, "rules.cedar": cedar}), "--json")), &bundle))
	n.CLI(t, "bundle", "validate", bundle.Hash)
	n.CLI(t, "bundle", "activate", bundle.Hash)
	return bundle.Hash
}

// Folder writes files into a new folder that goes with the rig.
func Folder(t *T, files map[string]string) string {
	dir, err := os.MkdirTemp(t.Rig.Path(""), "files-")
	t.Must(err)
	for name, content := range files {
		t.Must(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return dir
}
