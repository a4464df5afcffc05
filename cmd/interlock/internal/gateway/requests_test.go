package gateway_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"interlock/server/facts"
	"interlock/server/policy"
)

func TestOneReferenceSentFiftyTimesAtOnceActsOnce(t *testing.T) {
	s := newSite(t)
	answers := atOnce(50, func(i int) answer { return s.isolate([]string{s.one, s.two}[i%2], "a", "ws1.test.example", "once") })
	if states, ids := tally(answers, "state"), tally(answers, "execution_id"); states["EXECUTED"] != 50 || len(ids) != 1 {
		t.Fatalf("states %v, executions %v", states, ids)
	}
	s.wantProvider(1, 1)
}

func TestTheSameRequestOutlivesItsResourceAndItsOperation(t *testing.T) {
	s := newSite(t)
	first := s.isolate(s.one, "a", "ws1.test.example", "ticket").is(200, "request_ref", "EB-1")
	if err := facts.SetRetired(t.Context(), s.store.DB, s.by, s.resource("ws1").ID, true); err != nil {
		t.Fatal(err)
	}
	s.isolate(s.one, "a", "ws1.test.example", "new").is(503, "reason", "INVALID_TARGET")
	s.activate(strings.Replace(operations, "  isolate:", "  renamed:", 1), rules)

	if again := s.isolate(s.two, "a", " WS1.Test.Example. ", " ticket "); again.raw != first.raw {
		t.Fatalf("first %s, then %s", first.raw, again.raw)
	}
}

func TestAReferenceIsPerAgentAndTargetAndAKeyIsTheWholeIdentity(t *testing.T) {
	s := newSite(t)
	s.isolate(s.one, "a", "ws1", "T").is(200, "request_ref", "EB-1")
	s.isolate(s.one, "a", "ws2", "T").is(200, "request_ref", "EB-2")
	s.isolate(s.one, "b", "ws1", "T").is(200, "request_ref", "EB-3")

	keyed := func(operation, kind, name string, arguments object) answer {
		return s.execute(s.two, "a", object{"operation_ref": operation, "target": object{"kind": kind, "value": name}, "idempotency_key": "T", "arguments": arguments})
	}
	remediated := object{"reason": "remediated"}
	keyed("lift", "hostname", "ws1", remediated).is(200, "request_ref", "EB-4")
	keyed("lift", "provider_id", "ws1", remediated).is(200, "request_ref", "EB-4")
	keyed("lift", "canonical", strings.ToUpper(s.resource("ws1").ID.String()), remediated).is(200, "request_ref", "EB-4")
	keyed("lift", "hostname", "ws2", remediated).is(409, "code", "IDEMPOTENCY_CONFLICT")
	keyed("lift", "hostname", "ws1", object{"reason": "false_positive"}).is(409, "code", "IDEMPOTENCY_CONFLICT")
	keyed("isolate", "hostname", "ws1", nil).is(409, "code", "IDEMPOTENCY_CONFLICT")
	s.wantProvider(4, 4)
}

func TestANewReferenceJoinsAnUnfinishedIntentForGood(t *testing.T) {
	s := newSite(t)
	answers := atOnce(20, func(i int) answer { return s.isolate([]string{s.one, s.two}[i%2], "a", "srv1", fmt.Sprint(i)) })
	if len(tally(answers, "execution_id")) != 1 || len(tally(answers, "approval_expires_at")) != 1 {
		t.Fatalf("executions %v", tally(answers, "execution_id"))
	}
	s.isolate(s.one, "b", "srv1", "0").is(202, "request_ref", "EB-2")

	s.as("a", "POST", s.one+"/v1/executions/"+answers[0].text("execution_id")+"/cancel", nil).is(200, "state", "DENIED", "approval_state", "INVALIDATED")
	s.isolate(s.two, "a", "srv1", "7").is(200, "request_ref", "EB-1", "state", "DENIED")
	s.isolate(s.two, "a", "srv1", "fresh").is(202, "request_ref", "EB-3")
}

func TestANameThatFitsNoneOrSeveralIsRefusedAndLogged(t *testing.T) {
	s := newSite(t)
	s.importInto("endpoints",
		facts.Entry{ProviderID: "other", Hostname: "ws1.elsewhere.example", Facts: policy.Facts{Role: "workstation"}},
		facts.Entry{ProviderID: "twin", Hostname: "ws2.test.example"})
	for _, name := range []string{"nowhere", "ws1", "ws2.test.example", "ws3.elsewhere.example"} {
		if a := s.isolate(s.one, "a", name, "T").is(503, "code", "EXECUTION_UNAVAILABLE", "reason", "INVALID_TARGET"); strings.Contains(a.raw, "twin") {
			t.Errorf("an agent saw the candidates: %s", a.raw)
		}
	}
	s.execute(s.one, "a", request("unheard.of", "ws3", "T")).is(503, "reason", "INVALID_OPERATION")
	if got := s.scalar(`SELECT count(*) || ' ' || count(*) FILTER (WHERE convert_from(body, 'utf8') LIKE '%"provider_id":"twin"%')
		FROM audit_events WHERE kind = 'request.refused'`); got != "5 1" {
		t.Errorf("refusals logged, and those naming the twin: %s", got)
	}
	s.isolate(s.one, "a", "ws1.elsewhere.example", "T").is(200, "request_ref", "EB-1", "state", "EXECUTED")
}

func TestBadInputNamesItsFieldAndHarmsNoNeighbour(t *testing.T) {
	s := newSite(t)
	with := func(changes object) object {
		body := request("isolate", "ws200", "T")
		maps.Copy(body, changes)
		return body
	}
	const valid = `"operation_ref":"lift","target":{"kind":"hostname","value":"ws200"},"reference":"T"`
	cases := []struct {
		field string
		body  any
	}{
		{"body", ""}, {"body", "[]"}, {"body", "{" + valid + "} {}"}, {"operation_ref", "null"},
		{"reference", "{" + valid + `,"reference":"U"}`},
		{"Reference", with(object{"Reference": "U"})},
		{"tenant_id", with(object{"tenant_id": "x"})},
		{"operation_ref", with(object{"operation_ref": "Isolate"})},
		{"operation_ref", with(object{"operation_ref": 7})},
		{"target", with(object{"target": nil})},
		{"target.kind", with(object{"target": object{"kind": "ip", "value": "10.0.0.1"}})},
		{"target.kind", with(object{"target": object{"kind": "username", "value": "a@test.example"}})},
		{"target.value", with(object{"target": object{"kind": "hostname", "value": "ws1; drop"}})},
		{"target.value", with(object{"target": object{"kind": "hostname", "value": "\u212aiosk"}})},
		{"target.value", with(object{"target": object{"kind": "canonical", "value": "ws1"}})},
		{"target.value", with(object{"target": object{"kind": "provider_id", "value": "a\x00b"}})},
		{"reference", with(object{"reference": "  "})},
		{"reference", with(object{"reference": "a\x00b"})},
		{"reference", with(object{"reference": strings.Repeat("é", 201)})},
		{"reference", `{"reference":"\ud800"}`},
		{"idempotency_key", with(object{"idempotency_key": strings.Repeat("k", 129)})},
		{"arguments", with(object{"arguments": []any{}})},
		{"arguments.force", with(object{"arguments": object{"force": true}})},
		{"arguments.reason", "{" + valid + "}"},
		{"arguments.reason", "{" + valid + `,"arguments":{"reason":"bored"}}`},
		{"arguments.reason", "{" + valid + `,"arguments":{"reason":1.5}}`},
		{"arguments.reason", "{" + valid + `,"arguments":{"reason":9007199254740993}}`},
		{"arguments.reason", "{" + valid + `,"arguments":{"reason":"remediated","reason":"remediated"}}`},
		{"claimed_context", with(object{"claimed_context": "urgent"})},
		{"claimed_context.verdict", with(object{"claimed_context": object{"verdict": "High"}})},
		{"claimed_context.criticality", with(object{"claimed_context": object{"criticality": 0.5}})},
		{"claimed_context.criticality", with(object{"claimed_context": object{"criticality": 1 << 60}})},
		{"claimed_context.incident_id", with(object{"claimed_context": object{"incident_id": "\x00"}})},
		{"claimed_context.justification", with(object{"claimed_context": object{"justification": strings.Repeat("x", 2001)}})},
		{"external_case.url", with(object{"external_case": object{"source": "s", "case_id": "1", "url": "javascript:alert(1)"}})},
		{"synthetic_demo", with(object{"synthetic_demo": true})},
	}
	answers := atOnce(len(cases)+20, func(i int) answer {
		if i < len(cases) {
			return s.execute(s.one, "a", cases[i].body)
		}
		return s.isolate(s.one, "a", fmt.Sprint("ws", i), "neighbour")
	})
	for i, c := range cases {
		if a := answers[i]; a.status != 400 || a.text("code") != "INVALID_REQUEST" || !strings.HasPrefix(a.text("detail"), c.field+": ") {
			t.Errorf("%s: got %d %s, want a 400 about %s", encode(c.body), a.status, a.raw, c.field)
		}
	}
	s.execute(s.one, "a", with(object{"run_id": strings.Repeat("x", 16<<10)})).is(413)
	s.execute(s.one, "a", with(nil), "Prefer", "wait=soon").is(400)
	if events := s.scalar("SELECT count(*) FROM audit_events WHERE kind ~ '^(execution|request)'"); events != "40" {
		t.Errorf("%s events, want the neighbours' 40", events)
	}
	s.wantProvider(20, 20)
}

func TestAnOptionalFieldMayBeNullOrEmpty(t *testing.T) {
	s := newSite(t)
	for i, blank := range []any{nil, ""} {
		body := request("isolate", "ws1", fmt.Sprint(i))
		for _, field := range []string{"arguments", "idempotency_key", "claimed_context", "external_case", "run_id", "synthetic_demo"} {
			body[field] = blank
		}
		s.execute(s.one, "a", body).is(200, "state", "EXECUTED")
		body["reference"], body["claimed_context"] = fmt.Sprint("inner", i), object{"incident_id": blank, "criticality": blank, "role": blank}
		s.execute(s.one, "a", body).is(200, "state", "EXECUTED")
	}
}

func TestACommandThatTheDatabaseRefusesFailsAlone(t *testing.T) {
	s := newSite(t)
	must(s.store.DB.Exec(t.Context(), "ALTER TABLE executions ADD CHECK (reference <> 'poison')"))
	answers := atOnce(60, func(i int) answer {
		return s.isolate(s.one, "a", fmt.Sprint("ws", i+1), []string{"poison", "fine", "fine"}[i%3])
	})
	if codes, states := tally(answers, "code"), tally(answers, "state"); codes["EXECUTION_UNAVAILABLE"] != 20 || states["EXECUTED"] != 20 || states["DENIED"] != 20 {
		t.Fatalf("codes %v, states %v", codes, states)
	}
	s.wantProvider(20, 20)
}
