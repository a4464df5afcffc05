package graphtest

import (
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"interlock/db"
	"interlock/integrations/httpconnector"
	"interlock/server/accounts"
	"interlock/server/execute"
	"interlock/server/facts"
	"interlock/server/identity"
	"interlock/server/kernel"
	"interlock/server/policy"
	"interlock/server/sequencer"
	"interlock/server/tenants"
)

const (
	// Password is that of each tenant's admin, analyst and reviewer.
	Password = "a long test password"
	// Source is the name of each tenant's signal source.
	Source = "sensor"
)

// Bundle lets workstations be isolated, holds servers and denies domain controllers.
var Bundle = policy.Files{
	"bundle.yaml": "operations:\n  endpoint.isolate: { action: endpoint.isolate, account: endpoints }\n" +
		"limits:\n  - { id: fleet, actions: [endpoint.isolate], scope: tenant, window: 15m, max: 1000 }\n",
	"rules.cedar": `@id("isolate") permit (principal, action == Action::"endpoint.isolate", resource);
@id("controllers") forbid (principal, action == Action::"endpoint.isolate", resource) when { resource.role == "domain_controller" };
@id("servers") @approval("1") forbid (principal, action == Action::"endpoint.isolate", resource) when { resource.role == "server" };
`,
}

// Tenant has an admin, an analyst, a reviewer, the agent story, an active
// Bundle, and the hosts ws1, srv1, srv2 and dc1 in the account endpoints.
type Tenant struct {
	db.Tenant
	Queries    *db.Queries
	Agent      db.Agent
	AgentToken string
	Account    db.Account
	BundleID   uuid.UUID

	server *Server
	system identity.Principal
	asker  sequencer.Caller
	made   int
}

// NewTenant makes a tenant through the product's own functions.
func (s *Server) NewTenant(name string) *Tenant {
	s.t.Helper()
	ctx := s.t.Context()
	row, err := tenants.Create(ctx, s.DB, name)
	s.must(err)
	t := &Tenant{Tenant: row, Queries: db.New(s.DB), server: s, system: identity.System(row.ID)}
	t.NewPerson("admin", Password, identity.Admin)
	t.NewPerson("analyst", Password, identity.Analyst)
	t.NewPerson("reviewer", Password, identity.Approver)

	t.Agent, err = identity.CreateAgent(ctx, s.DB, t.system, identity.NewAgent{Name: "story"})
	s.must(err)
	issued := t.Issue(identity.AgentToken, "story")
	t.AgentToken, t.asker = issued.Secret, sequencer.Caller{Tenant: t.ID, Agent: t.Agent.ID, Token: issued.Token.ID}
	_, err = facts.RegisterSource(ctx, s.DB, t.system, Source, facts.SignalSource, facts.SourceSettings{})
	s.must(err)
	t.addFleet()
	t.activate()
	return t
}

// NewSource registers a signal source with a name not used before.
func (t *Tenant) NewSource() db.Source {
	source, err := facts.RegisterSource(t.server.t.Context(), t.server.DB, t.system, t.Fresh(), facts.SignalSource, facts.SourceSettings{})
	t.server.must(err)
	return source
}

// NewAccount makes an empty account of endpoints with a name not used before.
func (t *Tenant) NewAccount() db.Account {
	account, err := t.server.Accounts.Create(t.server.t.Context(), t.system, accounts.New{
		Name: t.Fresh(), Provider: "edr", ResourceType: policy.Endpoint, Connector: "none",
	})
	t.server.must(err)
	return account
}

func (t *Tenant) addFleet() {
	s, ctx := t.server, t.server.t.Context()
	var err error
	t.Account, err = s.Accounts.Create(ctx, t.system, accounts.New{
		Name: "endpoints", Provider: "mock_crowdstrike", ResourceType: policy.Endpoint, Connector: "http",
		Settings: jsontext.Value(s.json(httpconnector.Settings{URL: s.ProviderURL, KeyID: "k1"})), Secrets: jsontext.Value(s.json(Secrets)),
	})
	s.must(err)
	batch := facts.Batch{Account: "endpoints"}
	for host, role := range map[string]string{"ws1": "workstation", "srv1": "server", "srv2": "server", "dc1": "domain_controller"} {
		batch.Entries = append(batch.Entries, facts.Entry{ProviderID: host, Hostname: host + ".test.example", Facts: policy.Facts{Role: role}})
	}
	_, err = facts.Import(ctx, s.DB, t.system, batch)
	s.must(err)
}

func (t *Tenant) activate() {
	admin := t.server.Bearer(t.Token(identity.CIToken, t.Email("admin")))
	id := admin.Must(`mutation { b: createBundle(input: {files: [{name: "bundle.yaml", content: %q}, {name: "rules.cedar", content: %q}]}) { id } }`,
		Bundle["bundle.yaml"], Bundle["rules.cedar"]).Get("b.id")
	admin.Must(`mutation { validateBundle(id: %[1]q) { id } activateBundle(id: %[1]q) { id } }`, id)
	t.BundleID = uuid.MustParse(id)
}

// Email returns a person's address.
func (t *Tenant) Email(who string) string { return who + "@" + t.Name + ".example" }

// Fresh returns a name that has not been used.
func (t *Tenant) Fresh() string {
	t.made++
	return fmt.Sprintf("n%d", t.made)
}

// NewPerson adds a person.
func (t *Tenant) NewPerson(who, password string, roles ...identity.Role) db.Person {
	s := t.server
	person, err := identity.CreatePerson(s.t.Context(), s.DB, t.system, identity.NewPerson{Email: t.Email(who), Password: password, Roles: roles})
	s.must(err)
	return person
}

// NewSpace adds an empty space.
func (t *Tenant) NewSpace(stopped bool) db.Space {
	s := t.server
	space, err := tenants.CreateSpace(s.t.Context(), s.DB, t.system, t.Name+"-"+t.Fresh())
	if s.must(err); stopped {
		_, err = tenants.Stop(s.t.Context(), s.DB, t.system, tenants.ScopeSpace, space.Name, "")
		s.must(err)
	}
	return space
}

// Issue makes a token.
func (t *Tenant) Issue(kind identity.TokenKind, holder string) identity.IssuedToken {
	s := t.server
	issued, err := identity.IssueToken(s.t.Context(), s.DB, t.system, identity.NewToken{Kind: kind, Holder: holder})
	s.must(err)
	return issued
}

// Token makes a token and returns its secret.
func (t *Tenant) Token(kind identity.TokenKind, holder string) string {
	return t.Issue(kind, holder).Secret
}

// Ask has the agent ask to isolate a host. More is further members of the request's JSON, after a comma.
func (t *Tenant) Ask(host, more string) *kernel.Execution {
	s := t.server
	request, err := execute.ParseRequest(fmt.Appendf(nil,
		`{"operation_ref": "endpoint.isolate", "target": {"kind": "hostname", "value": %q}, "reference": %q %s}`, host, t.Fresh(), more))
	s.must(err)
	view, err := s.Gateway.Execute(s.t.Context(), t.asker, request, 0)
	s.must(err)
	result, err := s.Gateway.Read(s.t.Context(), t.ID, view.ExecutionID)
	s.must(err)
	return result.Execution
}

// LogLength returns how many events the tenant's log has.
func (t *Tenant) LogLength() int64 {
	head, err := t.Queries.HeadGet(t.server.t.Context(), t.ID)
	t.server.must(err)
	return head.Seq
}

// Logged reports whether any event in the tenant's log holds some text.
func (t *Tenant) Logged(text string) (found bool) {
	s := t.server
	s.must(s.DB.QueryRow(s.t.Context(),
		`SELECT EXISTS (SELECT FROM audit_events WHERE tenant_id = $1 AND position($2::bytea IN body) > 0)`, t.ID, []byte(text)).Scan(&found))
	return found
}
