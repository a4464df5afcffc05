package gateway_test

import (
	"strings"
	"testing"

	"interlock/cmd/interlock/internal/gateway"
	"interlock/server/identity"
	"interlock/server/keyring"
	"interlock/server/tenants"
)

func TestARevokedTokenIsRefusedByTheOtherReplicasNextRequest(t *testing.T) {
	s := newSite(t)
	done := s.isolate(s.two, "a", "ws1", "T").is(200)
	admin := s.signIn("admin", identity.Admin)
	s.call(admin.client, "POST", s.one+"/graphql", object{"query": `mutation { revokeToken(id: "` + s.tokens["a"].Token.ID.String() + `") { id } }`}).is(200, "errors", "<nil>")

	for _, a := range []answer{s.isolate(s.two, "a", "ws2", "T"), s.isolate(s.two, "a", "ws1", "T"), s.execute(s.two, "a", "{"), s.status("a", done)} {
		if a.is(401); a.raw != `{"detail":"Invalid credentials"}` || a.header.Get("WWW-Authenticate") != "Bearer" {
			t.Errorf("%s %v", a.raw, a.header)
		}
	}
	s.wantProvider(1, 1)
}

func TestOnlyAnAgentsTokenAsksForActions(t *testing.T) {
	s := newSite(t)
	admin := s.signIn("admin", identity.Admin)
	s.tokens["personal"] = must(identity.IssueToken(t.Context(), s.store.DB, admin.Principal, identity.NewToken{Kind: identity.PersonalToken}))
	s.as("personal", "GET", s.one+"/v1/me", nil).is(200, "kind", "PERSONAL")
	s.isolate(s.one, "personal", "ws1", "T").is(403, "code", "INVALID_IDENTITY")
	s.isolate(s.one, "nobody", "ws1", "T").is(401)
	s.as("a", "GET", s.one+"/v1/me", nil).is(200, "kind", "AGENT", "tenant_id", s.by.TenantID.String())
	s.as("nobody", "GET", s.one+"/health/ready", nil).is(200, "status", "ready")
	s.as("a", "GET", s.one+"/v1/execute", nil).is(405, "code", "INVALID_REQUEST")
}

func TestAStopOfEachScopeBindsTheOtherReplicasNextRequest(t *testing.T) {
	s := newSite(t)
	reviewer := s.signIn("reviewer", identity.Approver)
	done := s.isolate(s.two, "a", "ws1", "T").is(200)
	for scope, subject := range map[tenants.Scope]string{
		tenants.ScopeTenant: "", tenants.ScopeSpace: "default", tenants.ScopeAgent: "a", tenants.ScopeAction: "endpoint.isolate",
	} {
		held := s.isolate(s.two, "a", "srv1", string(scope)).is(202)
		must(tenants.Stop(t.Context(), s.store.DB, s.by, scope, subject, "drill"))
		s.isolate(s.two, "a", "ws2", "T").is(423, "code", "TENANT_STOPPED")
		s.isolate(s.two, "a", "ws1", "T").is(200, "execution_id", done.text("execution_id"))
		if scope == tenants.ScopeAgent {
			s.isolate(s.two, "b", "dc1", "T").is(200)
		}
		reviewer.decide(held, true).is(200, refused, "TENANT_STOPPED")
		reviewer.decide(held, false).is(200, decided, "DENIED")
		must(tenants.Resume(t.Context(), s.store.DB, s.by, scope, subject))
	}
	s.isolate(s.two, "a", "ws2", "T").is(200, "state", "EXECUTED")
	s.wantProvider(2, 2)
}

func TestNoTenantOrAgentSeesAnothersExecution(t *testing.T) {
	s := newSite(t)
	other := s.neighbour()
	s.addHosts("private", 1, "workstation")
	held := s.isolate(s.one, "a", "srv1", "T").is(202, "request_ref", "EB-1")
	other.isolate(s.one, "a", "srv1", "T").is(202, "request_ref", "EB-1")

	cancel := s.one + "/v1/executions/" + held.text("execution_id") + "/cancel"
	for _, a := range []answer{
		s.status("b", held), other.status("a", held), s.as("b", "POST", cancel, nil), other.as("a", "POST", cancel, nil),
		other.signIn("admin", identity.Admin).reconcile(held, object{}),
	} {
		a.is(404, "code", "NOT_FOUND")
	}
	other.signIn("reviewer", identity.Approver).decide(held, true).is(200, refused, "NOT_FOUND")
	for kind, name := range map[string]string{"hostname": "private1", "provider_id": "private1", "canonical": s.resource("private1").ID.String()} {
		other.execute(s.one, "a", object{"operation_ref": "isolate", "target": object{"kind": kind, "value": name}, "reference": "T"}).is(503, "reason", "INVALID_TARGET")
	}
	s.status("a", held, "X-Execution-Continuation", held.text("continuation")).is(202)
	s.status("a", held, "X-Execution-Continuation", s.isolate(s.one, "a", "srv2", "T").text("continuation")).is(400, "code", "INVALID_CONTINUATION")
}

func TestATokenOverItsRateIsToldWhenToComeBack(t *testing.T) {
	s := newSite(t)
	limited, _ := s.replica(s.options, 2)
	var last answer
	s.eventually("the token is limited", func() bool { last = s.isolate(limited, "a", "dc1", "T"); return last.status != 200 })
	if last.is(429, "code", "RATE_LIMITED"); last.header.Get("Retry-After") != "1" {
		t.Fatal(last.header)
	}
	s.isolate(limited, "b", "dc1", "T").is(200)
}

func TestAReplicaWithTheWrongKeyRefusesToStart(t *testing.T) {
	s := newSite(t)
	_, err := gateway.OpenStore(t.Context(), gateway.StoreOptions{DatabaseURL: s.options.DatabaseURL, MasterKey: keyring.Generate()})
	if err == nil || !strings.Contains(err.Error(), "another master key") {
		t.Fatal(err)
	}
}

func TestTheDatabaseRefusesToChangeTheLog(t *testing.T) {
	s := newSite(t)
	for _, statement := range []string{"UPDATE audit_events SET kind = 'x'", "DELETE FROM audit_events", "TRUNCATE audit_events"} {
		if _, err := s.store.DB.Exec(t.Context(), statement); err == nil || !strings.Contains(err.Error(), "append-only") {
			t.Errorf("%s: %v", statement, err)
		}
	}
}
