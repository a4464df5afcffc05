package graph_test

import (
	"strings"
	"sync"
	"testing"

	"interlock/graph/graphtest"
	"interlock/server/identity"
)

func TestBadInputNamesItsFieldAndChangesNothing(t *testing.T) {
	_, home, admin := setup(t)
	before := home.LogLength()
	const account = `createAccount(input: {name: "a", resourceType: ENDPOINT, `
	for _, c := range []struct{ call, code, field string }{
		{`createSpace(name: "")`, "INVALID_REQUEST", "name"},
		{`createSpace(name: "a\u0000b")`, "INVALID_REQUEST", "name"},
		{`createSpace(name: "` + home.Agent.ID.String() + `")`, "INVALID_REQUEST", "name"},
		{`createSpace(name: "default")`, "ALREADY_EXISTS", "name"},
		{`updateSettings(input: {sendSeconds: 31})`, "INVALID_REQUEST", "sendSeconds"},
		{`updateSettings(input: {reportSeconds: 1})`, "INVALID_REQUEST", "reportSeconds"},
		{`createPerson(input: {email: "Someone <a@b.example>", roles: [ADMIN]})`, "INVALID_REQUEST", "email"},
		{`createPerson(input: {email: "ADMIN@home.example", roles: [ADMIN]})`, "ALREADY_EXISTS", "email"},
		{`createPerson(input: {email: "a@b.example", roles: []})`, "INVALID_REQUEST", "roles"},
		{`createPerson(input: {email: "a@b.example", roles: [ADMIN], password: "short"})`, "INVALID_REQUEST", "password"},
		{`createAgent(input: {name: "a", space: "nowhere"})`, "NOT_FOUND", "space"},
		{`createAgent(input: {name: "a", paths: []})`, "INVALID_REQUEST", "paths"},
		{`createAgent(input: {name: "a", groups: ["a\"b"]})`, "INVALID_REQUEST", "groups"},
		{`updateAgent(id: "a\u0000", input: {})`, "INVALID_REQUEST", "agent"},
		{`issueToken(input: {kind: AGENT})`, "INVALID_REQUEST", "holder"},
		{`issueToken(input: {kind: CI, lifetimeSeconds: 99999999})`, "INVALID_REQUEST", "lifetime"},
		{`stop(scope: AGENT)`, "INVALID_REQUEST", "subject"},
		{`stop(scope: ACTION, subject: "endpoint.isolat")`, "INVALID_REQUEST", "subject"},
		{`resume(scope: TENANT)`, "NOT_FOUND", ""},
		{account + `provider: "Big Vendor", connector: "none"})`, "INVALID_REQUEST", "provider"},
		{account + `provider: "p", connector: "carrier-pigeon"})`, "INVALID_REQUEST", "connector"},
		{account + `provider: "p", connector: "http", settings: [1]})`, "INVALID_REQUEST", "settings"},
	} {
		refused(t, admin.Query("mutation { %s { __typename } }", c.call), c.code, c.field)
	}
	if home.LogLength() != before {
		t.Error("a refused change was recorded")
	}
}

func TestAnUpdateKeepsWhatItLeavesOut(t *testing.T) {
	_, _, admin := setup(t)
	const fields = `{ space { name } groups paths disabledAt }`
	admin.Must(`mutation { createSpace(name: "lab") { id } createAgent(input: {name: "bot", groups: ["b", "a", "b"]}) { id } }`)
	has(t, admin.Must(`mutation { a: updateAgent(id: "bot", input: {space: "lab", paths: [GATE]}) %s }`, fields),
		"a.space.name", "lab", "a.groups", "a,b", "a.paths", "GATE", "a.disabledAt", "null")
	has(t, admin.Must(`mutation { a: updateAgent(id: "bot", input: {groups: []}) %s }`, fields), "a.space.name", "lab", "a.groups", "", "a.paths", "GATE")
	has(t, admin.Must(`mutation { t: updateSettings(input: {approvalSeconds: 60}) { approvalSeconds sendSeconds } }`),
		"t.approvalSeconds", "60", "t.sendSeconds", "30")
}

func TestANullInputIsOneLeftOut(t *testing.T) {
	_, home, admin := setup(t)
	home.Ask("srv1", "")
	has(t, admin.Must(`mutation {
		a: createAgent(input: {name: "bot", space: null, groups: null, paths: null}) { space { name } paths }
		p: createPerson(input: {email: "a@b.example", name: null, password: null, roles: [ANALYST], approverSpaces: null}) { name }
		c: updateAccount(id: "endpoints", input: {connector: null, settings: null, secrets: null}) { settings }
	}`), "a.space.name", "default", "a.paths", "EXECUTE", "p.name", "a@b.example", "c.settings.key_id", "k1")
	has(t, admin.Must(`{
		e: executions(after: null, filter: {space: null, agent: null, action: null, states: null, needsAttention: null, since: null, search: null}) { edges { node { ref } } }
		a: approvals(filter: {space: null, state: null}) { edges { node { state } } }
		t: tokens(filter: {kind: null, agent: null}) { edges { node { kind } } }
	}`), "e.edges.node.ref", "EB-1", "a.edges.node.state", "PENDING", "t.edges.node.kind", "CI,AGENT")
}

func TestTwoAdministratorsCannotDemoteEachOtherAtOnce(t *testing.T) {
	s, home, first := setup(t)
	refused(t, first.Query(`mutation { removePerson(id: %q) { id } }`, home.Email("admin")), "INVALID_STATE", "")
	home.NewPerson("second", graphtest.Password, identity.Admin)
	var both sync.WaitGroup
	for other, caller := range map[string]*graphtest.Caller{"second": first, "admin": s.SignIn(home.Email("second"))} {
		both.Go(func() {
			caller.Query(`mutation { updatePerson(id: %q, input: {roles: [ANALYST]}) { id } }`, home.Email(other))
		})
	}
	both.Wait()
	if roles := first.Must(`{ people { edges { node { roles } } } }`).Get("people.edges.node.roles"); strings.Count(roles, "ADMIN") != 1 {
		t.Errorf("roles are %s", roles)
	}
}

func TestATokenWorksUntilItOrItsHolderEnds(t *testing.T) {
	s, home, admin := setup(t)
	works := func(token string, want bool) {
		t.Helper()
		if _, err := identity.Authenticate(t.Context(), home.Queries, token); (err == nil) != want {
			t.Errorf("want working = %v, got %v", want, err)
		}
	}
	rotate := func(id string, overlap int) (newID, secret string) {
		a := admin.Must(`mutation { r: rotateToken(id: %q, overlapSeconds: %d) { secret token { id } } }`, id, overlap)
		return a.Get("r.token.id"), a.Get("r.secret")
	}
	first := home.Issue(identity.AgentToken, home.Agent.Name)
	secondID, second := rotate(first.Token.ID.String(), 600)
	thirdID, third := rotate(secondID, 0)
	works(first.Secret, true)
	works(second, false)
	works(third, true)
	admin.Must(`mutation { revokeToken(id: %q) { id } }`, thirdID)
	works(third, false)
	refused(t, admin.Query(`mutation { rotateToken(id: %q) { secret } }`, thirdID), "INVALID_STATE", "")
	for _, disabled := range []bool{true, false} {
		admin.Must(`mutation { updateAgent(id: %q, input: {disabled: %v}) { id } }`, home.Agent.Name, disabled)
		works(first.Secret, !disabled)
	}

	personal, source := home.Token(identity.PersonalToken, home.Email("analyst")), home.Token(identity.SourceToken, graphtest.Source)
	works(personal, true)
	works(source, true)
	admin.Must(`mutation { removePerson(id: %q) { id } }`, home.Email("analyst"))
	if _, err := s.DB.Exec(t.Context(), `UPDATE sources SET revoked_at = now()`); err != nil {
		t.Fatal(err)
	}
	works(personal, false)
	works(source, false)
}

func TestNobodyObtainsAnotherPersonsToken(t *testing.T) {
	s, home, admin := setup(t)
	reviewer, analyst := s.SignIn(home.Email("reviewer")), s.SignIn(home.Email("analyst"))
	id := reviewer.Must(`mutation { i: issueToken(input: {kind: PERSONAL}) { token { id } } }`).Get("i.token.id")
	refused(t, admin.Query(`mutation { issueToken(input: {kind: PERSONAL, holder: %q}) { secret } }`, home.Email("reviewer")), "FORBIDDEN", "")
	refused(t, admin.Query(`mutation { rotateToken(id: %q) { secret } }`, id), "FORBIDDEN", "")
	refused(t, analyst.Query(`mutation { revokeToken(id: %q) { id } }`, id), "NOT_FOUND", "")
	has(t, reviewer.Must(`{ tokens { edges { node { id } } } }`), "tokens.edges.node.id", id)
	has(t, analyst.Must(`{ tokens { edges { node { id } } } }`), "tokens.edges.node.id", "")
}

func TestSecretsStaySealedAndDoNotFollowANewAddress(t *testing.T) {
	s, home, admin := setup(t)
	const move = `mutation { a: updateAccount(id: "endpoints", input: {settings: {url: %q, key_id: "k1"} %s}) { settings } }`
	admin.Must(move, s.ProviderURL, "")
	refused(t, admin.Query(move, s.ProviderURL+"/other", ""), "INVALID_REQUEST", "secrets")
	has(t, admin.Must(move, s.ProviderURL+"/other", `secrets: {journal_key: "a-second-journal-key"}`), "a.settings.url", s.ProviderURL+"/other")

	var sealed string
	if err := s.DB.QueryRow(t.Context(), `SELECT encode(secrets, 'escape') || settings::text FROM accounts`).Scan(&sealed); err != nil {
		t.Fatal(err)
	}
	for _, secret := range []string{"a-second-journal-key", graphtest.Secrets.DispatchToken, home.AgentToken, graphtest.Password, "argon2"} {
		if strings.Contains(sealed, secret) || home.Logged(secret) {
			t.Errorf("%q is stored in the clear", secret)
		}
	}
}
