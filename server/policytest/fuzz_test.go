package policytest_test

import (
	"errors"
	"reflect"
	"testing"

	"interlock/server/policy"
	"interlock/server/policytest"
)

func FuzzPolicyTestsGiveProblemsOrTheSameResultsTwice(f *testing.F) {
	run := func(tests string) ([]policytest.Result, error) {
		return policytest.Run(policy.Files{
			"bundle.yaml": "operations:\n  isolate: { action: endpoint.isolate, account: endpoints }\n" +
				"limits:\n  - { id: fleet, actions: [endpoint.isolate], scope: tenant, window: 15m, max: 2 }\n",
			"rules.cedar": `@id("all") permit (principal, action, resource);`,
			"tests.yaml":  tests,
		})
	}
	const valid = "tests:\n  - name: a\n    request: { operation: isolate }\n    facts: { role: server }\n    incident: { severity: high }\n    expect: { effect: ELIGIBLE }\n"
	if results, err := run(valid); err != nil || len(results) != 1 {
		f.Fatal(results, err)
	}
	f.Add(valid)
	f.Add("tests: [&a {name: x}, *a]")
	f.Fuzz(func(t *testing.T, tests string) {
		results, err := run(tests)
		if _, placed := errors.AsType[policy.Problems](err); err != nil && !placed {
			t.Fatalf("the error names no file: %v", err)
		}
		if again, _ := run(tests); !reflect.DeepEqual(results, again) {
			t.Fatalf("%v, and then %v", results, again)
		}
	})
}
