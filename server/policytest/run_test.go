package policytest_test

import (
	"strings"
	"testing"

	"interlock/server/policy"
	"interlock/server/policytest"
)

func failures(t *testing.T, files policy.Files) (failed []string) {
	t.Helper()
	results, err := policytest.Run(files)
	if err != nil || len(results) == 0 {
		t.Fatalf("%d results: %v", len(results), err)
	}
	for _, r := range results {
		if !r.Passed {
			failed = append(failed, r.Name+": "+r.Effect+". "+r.Explanation)
		}
	}
	return failed
}

func TestEveryShippedBundlePassesItsOwnTests(t *testing.T) {
	t.Parallel()
	demo, err := policy.ReadDir("../../cmd/interlock/internal/demo/bundle")
	if err != nil {
		t.Fatal(err)
	}
	shipped := []policy.Files{demo}
	for _, accounts := range []policytest.Accounts{{Endpoints: "true"}, {Identities: "Entra ID"}, {Endpoints: "a", Identities: "b"}} {
		files, err := policytest.Starter(accounts)
		if err != nil {
			t.Fatal(err)
		}
		shipped = append(shipped, files)
	}
	for _, files := range shipped {
		if failed := failures(t, files); failed != nil {
			t.Error(failed)
		}
	}
}

func TestAChangeToThePolicyFailsTheTestThatCoversIt(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ file, from, to, want string }{
		{"bundle.yaml", "max: 20", "max: 21", "Another agent's twenty hosts fill the fleet's limit: ELIGIBLE"},
		{"bundle.yaml", "window: 1h", "window: 30m", "An agent's eleventh host in an hour needs a person: ELIGIBLE"},
		{"endpoints.cedar", `unless { resource.role == "workstation" }`, `when { resource.role == "server" }`, "So does a host that nobody has classified: ELIGIBLE"},
		{"tests.yaml", "DENY, rule: never-domain-controllers", "DENY, rule: manage-endpoints", "It is forbidden by never-domain-controllers."},
	} {
		files, _ := policytest.Starter(policytest.Accounts{Endpoints: "endpoints"})
		files[c.file] = strings.Replace(files[c.file], c.from, c.to, 1)
		if failed := failures(t, files); len(failed) != 1 || !strings.Contains(failed[0], c.want) {
			t.Errorf("with %s: %q", c.to, failed)
		}
	}
}

var corroborated = policy.Files{
	"bundle.yaml": `
operations:
  isolate: { action: endpoint.isolate, account: [first, second], contract: c }
  reset: { action: identity.reset_password, account: people }
contracts:
  c: { incident: required, signal: { sources: [edr], verdicts: { High: { as: compromised, min_confidence: 500, otherwise: suspect } } } }
limits:
  - { id: each-account, actions: [endpoint.isolate], scope: account, window: 1h, max: 1 }
`,
	"rules.cedar": `
@id("soc") permit (principal in Group::"soc", action == Action::"endpoint.isolate", resource) when { context.compromise == "compromised" };
@id("daytime") permit (principal, action == Action::"identity.reset_password", resource)
when { context.arguments.require_change_at_next_sign_in && context.time.toTime() > duration("8h") };`,
}

func withTests(tests string) policy.Files {
	return policy.Files{"bundle.yaml": corroborated["bundle.yaml"], "rules.cedar": corroborated["rules.cedar"], "tests.yaml": "tests:\n" + tests}
}

func TestATestCanSetEverythingThatADecisionDependsOn(t *testing.T) {
	t.Parallel()
	const ask, known = "request: { operation: isolate, target: ws1 }, ", "agent: { groups: soc }, incident: {}, signals: [{ source: edr, verdict: High }], "
	const reset = "request: { operation: reset, arguments: { require_change_at_next_sign_in: true } }, "
	var tests strings.Builder
	for _, body := range []string{
		ask + known + "expect: { effect: ELIGIBLE, rule: soc }",
		ask + strings.Replace(known, "groups: soc", "groups: soc, paths: gate", 1) + "expect: { effect: DENY, reason: NOT_AUTHORIZED }",
		ask + strings.Replace(known, "High", "High, confidence: 499", 1) + "expect: { effect: DENY }",
		ask + strings.Replace(known, "High", "High, age: 5m", 1) + "expect: { effect: REFUSED, reason: INVALID_CONTEXT }",
		ask + strings.Replace(known, "incident: {}, ", "", 1) + "expect: { effect: REFUSED }",
		ask + known + "earlier: [{ ago: 59m }], expect: { effect: DENY, limit: each-account }",
		ask + known + "earlier: [{ ago: 1h }, { account: second }, { target: ws1, count: 3 }], expect: { effect: ELIGIBLE }",
		ask + known + "earlier: [{ target: ws1, unsettled: true, ago: 9d }], expect: { effect: DENY, reason: RESOURCE_BUSY }",
		reset + "expect: { effect: ELIGIBLE }",
		reset + "at: \"2030-01-02T03:00:00Z\", expect: { effect: DENY }",
	} {
		tests.WriteString("  - { name: '" + body[len(body)-40:] + "', " + body + " }\n")
	}
	if failed := failures(t, withTests(tests.String())); failed != nil {
		t.Fatal(failed)
	}
}

func TestAFaultInATestGivesItsFileAndLine(t *testing.T) {
	t.Parallel()
	const test = "  - name: one\n    request: { operation: isolate }\n    facts: { role: server }\n    expect: { effect: DENY }\n"
	for want, text := range map[string]string{
		`tests.yaml:3: tests.request.operation: "isolat" is not known; did you mean "isolate"?`: strings.Replace(test, "isolate", "isolat", 1),
		`tests.yaml:4: tests.facts.role: "sever"`:                                               strings.Replace(test, "server", "sever", 1),
		`tests.yaml:4: tests: unknown key "fact"`:                                               strings.Replace(test, "facts", "fact", 1),
		`tests.yaml:5: tests.expect.rule: "gone"`:                                               strings.Replace(test, "DENY", "DENY, rule: gone", 1),
		`tests.yaml:2: tests.expect: is required`:                                               strings.Split(test, "    expect")[0],
		`tests.yaml:3: arguments.require_change`:                                                strings.Replace(test, "isolate", "reset", 1),
		`tests.yaml:1: tests: must hold at least one test`:                                      "",
	} {
		if _, err := policytest.Run(withTests(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := policytest.Run(corroborated); err == nil || !strings.Contains(err.Error(), "tests.yaml: is missing") {
		t.Error(err)
	}
}
