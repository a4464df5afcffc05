package gateway_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"interlock/server/facts"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/policy"
)

// source registers one, with a token under its name.
func (s *site) source(name string, kind facts.SourceKind, settings facts.SourceSettings) {
	must(facts.RegisterSource(s.Context(), s.store.DB, s.by, name, kind, settings))
	s.tokens[name] = must(identity.IssueToken(s.Context(), s.store.DB, s.by, identity.NewToken{Kind: identity.SourceToken, Holder: name}))
}

func (s *site) push(source string, body object, resources ...object) answer {
	return s.as(source, "POST", s.one+"/v1/inventory", but(object{"account": "endpoints", "resources": resources}, body))
}

func machine(name, role string) object {
	return object{"provider_id": name, "hostname": name + ".test.example", "role": role}
}

func TestOnlyTheRightKindOfSourceWritesFactsAndOnlyWithinItsScope(t *testing.T) {
	s := newSite(t)
	s.addAccount("lab", "mock_crowdstrike", policy.Endpoint)
	s.source("cmdb", facts.InventorySource, facts.SourceSettings{Accounts: []string{"lab"}})
	s.source("siem", facts.IncidentSource, facts.SourceSettings{})
	s.source("other siem", facts.IncidentSource, facts.SourceSettings{})
	incident := func(source string) answer {
		return s.as(source, "POST", s.one+"/v1/incidents", object{"id": "INC-1", "severity": "High", "targets": []object{
			{"kind": "hostname", "value": "WS1"}, {"kind": "hostname", "value": "nowhere"},
		}})
	}

	demoted := machine("dc1", "workstation")
	for _, a := range []answer{s.push("a", nil, demoted), s.push("siem", nil, demoted), incident("a"), incident("cmdb"), s.isolate(s.one, "cmdb", "ws1", "T")} {
		a.is(403, "code", "INVALID_IDENTITY")
	}
	s.push("cmdb", nil, demoted).is(403, "code", "FORBIDDEN")
	s.push("cmdb", object{"account": "lab"}, machine("lab1", "Domain Controller")).is(200, "added", "1")
	incident("siem").is(200, "covered", "1", "unmatched.0.value", "nowhere")
	incident("other siem").is(403, "code", "FORBIDDEN")
	must(facts.RevokeSource(t.Context(), s.store.DB, s.by, "siem"))
	incident("siem").is(401)
	incident("other siem").is(200)
}

func TestABatchWithABadEntryImportsNothing(t *testing.T) {
	s := newSite(t)
	s.source("cmdb", facts.InventorySource, facts.SourceSettings{})
	for field, bad := range map[string]object{
		"resources.1.role": machine("new2", "laptop"), "resources.1.provider_id": machine("new1", "server"),
		"resources.1.criticality": {"provider_id": "new2", "criticality": 5}, "resources.1.owner": {"provider_id": "new2", "owner": "x"},
	} {
		if a := s.push("cmdb", nil, machine("new1", "workstation"), bad).is(400); !strings.HasPrefix(a.text("detail"), field+": ") {
			t.Errorf("want a fault in %s, got %s", field, a.raw)
		}
	}
	s.push("cmdb", object{"dry_run": true}, machine("new1", "workstation")).is(200, "added", "1")
	s.isolate(s.one, "a", "new1", "T").is(503, "reason", "INVALID_TARGET")
}

func TestATeamsOwnWordOutranksItsRulesWhichOutrankAVendorsGuess(t *testing.T) {
	s := newSite(t)
	guess := func(name string) facts.Entry {
		return facts.Entry{ProviderID: name, Hostname: name, OS: "WindowsServer2019", Facts: policy.Facts{Role: "server", Tags: []string{"Vendor"}}}
	}
	export := func() {
		must(facts.Import(t.Context(), s.store.DB, s.by, facts.Batch{Account: "endpoints", As: facts.Exported, Entries: []facts.Entry{guess("ad-1"), guess("ad-test"), guess("web-1")}}))
	}
	export()
	s.importInto("endpoints", facts.Entry{ProviderID: "ad-test", Facts: policy.Facts{Role: "workstation", Tags: []string{"lab"}}})
	if err := facts.Classify(t.Context(), s.store.DB, s.by, "endpoints", []facts.Rule{
		{When: facts.Match{Name: "AD-*", OS: "*server*"}, Set: policy.Facts{Role: "Domain Controller"}},
	}); err != nil {
		t.Fatal(err)
	}
	export()

	s.isolate(s.one, "a", "ad-1", "T").is(200, "state", "DENIED")
	s.isolate(s.one, "a", "ad-test", "T").is(200, "state", "EXECUTED")
	s.isolate(s.one, "a", "web-1", "T").is(202, "state", "PENDING_APPROVAL")
	if tags := s.resource("ad-test").Facts.Tags; strings.Join(tags, " ") != "lab vendor" {
		t.Fatal(tags)
	}
}

func TestARevokedSourcesFactsNeverGiveWayToAWorseGuessByThemselves(t *testing.T) {
	s := newSite(t)
	s.source("cmdb", facts.InventorySource, facts.SourceSettings{Rank: new(60)})
	s.source("scanner", facts.InventorySource, facts.SourceSettings{})
	s.push("cmdb", nil, machine("box", "domain_controller"), machine("alone", "workstation")).is(200, "added", "2")
	s.push("scanner", nil, machine("box", "workstation")).is(200, "changed", "1")
	s.isolate(s.one, "a", "box", "1").is(200, "state", "DENIED")

	must(facts.UpdateSource(t.Context(), s.store.DB, s.by, "scanner", facts.SourceSettings{Rank: new(70)}))
	s.isolate(s.one, "a", "box", "2").is(200, "state", "EXECUTED")
	must(facts.UpdateSource(t.Context(), s.store.DB, s.by, "scanner", facts.SourceSettings{Rank: new(50)}))

	must(facts.RevokeSource(t.Context(), s.store.DB, s.by, "cmdb"))
	s.push("scanner", nil, machine("box", "workstation")).is(200, "unchanged", "1")
	s.isolate(s.one, "a", "box", "3").is(503, "reason", "INVALID_CONTEXT")
	must(facts.ForgetSource(t.Context(), s.store.DB, s.by, "cmdb"))
	s.isolate(s.one, "a", "box", "4").is(200, "state", "EXECUTED")
	s.isolate(s.one, "a", "alone", "5").is(503, "reason", "INVALID_TARGET")
}

func TestAnOlderInventoryObservationDoesNotReplaceANewerOne(t *testing.T) {
	s := newSite(t)
	s.source("cmdb", facts.InventorySource, facts.SourceSettings{})
	s.push("cmdb", nil, machine("box", "domain_controller")).is(200)
	s.push("cmdb", nil, but(machine("box", "workstation"), object{"observed_at": time.Now().Add(-time.Hour)})).is(200, "unchanged", "1")
	s.isolate(s.one, "a", "box", "T").is(200, "state", "DENIED")
}

func TestAnImportRetiresOnlyWhenAskedAndNeverWhatIsClaimed(t *testing.T) {
	s := newSite(t)
	s.source("cmdb", facts.InventorySource, facts.SourceSettings{})
	reimaged := but(machine("new", "workstation"), object{"hostname": "old.test.example"})
	s.push("cmdb", nil, machine("old", "workstation")).is(200)
	open := s.grant("old")
	s.push("cmdb", nil, reimaged).is(200, "added", "1", "retired", "0")
	s.isolate(s.one, "a", "old", "T").is(503, "reason", "INVALID_TARGET")

	s.push("cmdb", object{"retire_missing": true}, reimaged).is(409, "code", "INVALID_STATE")
	s.report(s.one, open, "EXECUTED", object{"journal": s.journal("contain", open)}).is(200)
	s.push("cmdb", object{"retire_missing": true}, reimaged).is(200, "retired", "1")
	s.isolate(s.one, "a", "old", "T").is(200, "state", "EXECUTED")
	s.isolate(s.one, "a", "ws1", "T").is(200, "state", "EXECUTED")
	if got := s.provider.Stats().Mutations["new"]; got != 1 {
		t.Fatal(s.provider.Stats())
	}
}

func TestLinkedResourcesShareAClaimAndCountOnce(t *testing.T) {
	s := newSite(t)
	s.addAccount("second", "mock_crowdstrike", policy.Endpoint)
	s.importInto("second", facts.Entry{ProviderID: "agent-7", Hostname: "ws1", Facts: policy.Facts{Role: "workstation"}})
	s.activate(strings.Replace(limit("scope: tenant, window: 1h, max: 1"), "  lift:",
		"  second: { action: endpoint.isolate, account: second }\n  either: { action: endpoint.isolate, account: [second, endpoints] }\n  lift:", 1), rules)
	pair := []uuid.UUID{s.resource("ws1").ID, must(facts.FindResource(t.Context(), s.queries(), s.by.TenantID, "second/ws1")).ID}
	s.execute(s.one, "a", request("either", "ws1", "T")).is(503, "reason", "INVALID_TARGET")
	if err := facts.Link(t.Context(), s.store.DB, s.by, pair); err != nil {
		t.Fatal(err)
	}

	open := s.grant("ws1")
	s.execute(s.two, "a", request("second", "ws1", "1")).is(200, "denial", "busy")
	for _, err := range []error{facts.Unlink(t.Context(), s.store.DB, s.by, pair[1]), facts.SetRetired(t.Context(), s.store.DB, s.by, pair[1], true)} {
		if !fault.Is(err, fault.InvalidState) {
			t.Errorf("while it was claimed: %v", err)
		}
	}
	s.report(s.one, open, "EXECUTED", object{"journal": s.journal("contain", open)}).is(200)
	s.execute(s.two, "a", request("either", "ws1", "2")).is(200, "state", "EXECUTED")
	s.isolate(s.one, "a", "ws2", "T").is(200, "denial", "limit")
	if got := s.provider.Stats().Mutations["agent-7"]; got != 1 {
		t.Fatal(s.provider.Stats())
	}
	if err := facts.Link(t.Context(), s.store.DB, s.by, []uuid.UUID{pair[1], s.resource("ws2").ID}); !fault.Is(err, fault.InvalidRequest) {
		t.Fatalf("two hosts of one account were linked: %v", err)
	}
}

func TestUndoingARetirementLeavesTheResourceToItsFeed(t *testing.T) {
	s := newSite(t)
	s.source("cmdb", facts.InventorySource, facts.SourceSettings{})
	s.push("cmdb", nil, machine("box", "workstation"), machine("other", "workstation")).is(200)
	id := s.resource("box").ID
	set := func(retired bool) {
		if err := facts.SetRetired(t.Context(), s.store.DB, s.by, id, retired); err != nil {
			t.Fatal(err)
		}
	}
	dropped := func() answer { return s.push("cmdb", object{"retire_missing": true}, machine("other", "workstation")) }

	set(true)
	s.push("cmdb", nil, machine("box", "workstation")).is(200)
	s.isolate(s.one, "a", "box", "1").is(503, "reason", "INVALID_TARGET")
	set(false)
	if records := s.resource("box").Records; len(records) != 1 {
		t.Errorf("restoring left %v", records)
	}
	dropped().is(200, "retired", "1")

	set(false) // This time the person overrules the feed.
	dropped().is(200, "retired", "0")
	s.isolate(s.one, "a", "box", "2").is(200, "state", "EXECUTED")
}

func TestAnImportSaysHowManyResourcesLoseAFact(t *testing.T) {
	s := newSite(t)
	s.source("cmdb", facts.InventorySource, facts.SourceSettings{})
	s.push("cmdb", nil, machine("x", "domain_controller"), machine("y", "server"), machine("z", "server")).is(200)
	s.push("cmdb", nil, machine("x", ""), object{"provider_id": "y", "role": "server"}, machine("z", "workstation")).is(200, "changed", "3", "cleared", "2")

	imported := s.call(s.signIn("admin", identity.Admin).client, "POST", s.one+"/api/console/v1/inventory/import?account=endpoints&dry_run=true",
		"provider_id,hostname,rol\ndc1,dc1.test.example,domain_controller\n")
	if !strings.Contains(imported.raw, `["Ignored columns: rol.","Resources that lose a fact, `) {
		t.Error(imported.raw)
	}
}

func TestAFeedMayLeaveAnyOptionalFieldBlank(t *testing.T) {
	s := newSite(t)
	s.source("cmdb", facts.InventorySource, facts.SourceSettings{})
	s.source("siem", facts.IncidentSource, facts.SourceSettings{})
	for _, blank := range []any{"", nil} {
		box := machine("box", "workstation")
		for _, field := range []string{"criticality", "tags", "groups", "retired", "observed_at", "os"} {
			box[field] = blank
		}
		s.push("cmdb", object{"dry_run": blank, "retire_missing": blank}, box).is(200)
		s.as("siem", "POST", s.one+"/v1/incidents", object{"id": "INC-1", "status": blank, "targets": blank}).is(200, "covered", "0")
	}
	if got := s.resource("box").Facts.Criticality; got != nil {
		t.Errorf("a blank criticality was read as %d", *got)
	}
	s.push("cmdb", nil, but(machine("box", ""), object{"tags": "pci"})).is(400, "detail", "resources.0.tags: must be an array")
	s.push("cmdb", object{"account": ""}, machine("box", "")).is(400, "detail", "account: is required")
	s.as("cmdb", "POST", s.one+"/v1/inventory", "\ufeff"+`{"account": "endpoints", "resources": [{"provider_id": "marked"}]}`).is(200, "added", "1")
}
