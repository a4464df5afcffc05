package policy_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"interlock/server/fault"
	"interlock/server/policy"
)

func fleetFiles(t testing.TB) policy.Files {
	t.Helper()
	files, err := policy.ReadDir("testdata/fleet")
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// withRules returns the fleet's bundle.yaml with other rules.
func withRules(t testing.TB, rules string) policy.Files {
	t.Helper()
	files := fleetFiles(t)
	files["rules.cedar"] = rules
	return files
}

func compile(t testing.TB, files policy.Files) *policy.Bundle {
	t.Helper()
	bundle, err := policy.Compile(files)
	if err != nil {
		t.Fatal(err)
	}
	return bundle
}

// wantProblems checks that err is exactly these problems, each given as "file:line: part of its message".
func wantProblems(t *testing.T, err error, want ...string) {
	t.Helper()
	got, _ := errors.AsType[policy.Problems](err)
	if len(got) != len(want) || !fault.Is(err, fault.InvalidComponent) {
		t.Fatalf("got:\n%v\nwant an INVALID_COMPONENT with:\n%s", err, strings.Join(want, "\n"))
	}
	for i, p := range got {
		at, part, _ := strings.Cut(want[i], ": ")
		if at != fmt.Sprintf("%s:%d", p.File, p.Line) || !strings.Contains(p.Message, part) {
			t.Errorf("got  %s\nwant %s", p, want[i])
		}
	}
}

func TestManifestIsReadAsWrittenWithItsDefaults(t *testing.T) {
	t.Parallel()
	b := compile(t, fleetFiles(t))
	plain, corroborated := b.Operations["endpoint.isolate"], b.Operations["isolate.corroborated"]
	providerOperations := map[string]string{}
	for name, action := range b.Actions {
		providerOperations[name] = action.ProviderOperation
	}
	for _, c := range []struct{ got, want any }{
		{plain.Path, policy.PathExecute},
		{plain.Contract, &policy.Contract{}},
		{plain.Action.Inverse, "endpoint.lift_isolation"},
		{b.Operations["gate.endpoint.isolate"].Path, policy.PathGate},
		{corroborated.Accounts, []string{"endpoints", "servers"}},
		{corroborated.Contract.IncidentRequired && corroborated.Contract.ApprovalsOutliveFacts, true},
		{corroborated.Contract.Signal.MaxAge, 5 * time.Minute},
		{providerOperations, map[string]string{
			"endpoint.isolate": "contain", "endpoint.lift_isolation": "lift_containment", "endpoint.scan": "scan",
			"identity.disable": "disable", "identity.enable": "enable",
			"identity.revoke_sessions": "revoke_sessions", "identity.reset_password": "reset_password",
		}},
		{b.Limits[0].Window, policy.MaxWindow},
		{b.Limits[0].CountExecutions && b.Limits[0].Review, true},
		{b.Limits[1], &policy.Limit{
			ID: "fleet-isolation", Actions: []string{"endpoint.isolate"}, Scope: policy.ScopeTenant, Window: 15 * time.Minute, Max: 20,
			Hash: "6edfc4f70098285afda2acc6b200909c45ac5e2bd49a0cbc97032f10c55e8203", // Stored surges have it.
		}},
		{b.Rules["responders"], &policy.Rule{
			ID: "responders", File: "rules.cedar", Line: 2,
			Text: "@id(\"responders\")\npermit (principal in Group::\"responders\", action, resource);",
		}},
		{b.Rules["corroborate"].Approvers, "soc leads"},
		{b.Rules["never-domain-controllers"].Message, "Ask the on-call engineer; see https://wiki.example/dc."},
		{strings.Contains(b.Schema(), `arguments: {"depth": String, "minutes": Long, "notify": Bool}`), true},
	} {
		if !reflect.DeepEqual(c.got, c.want) {
			t.Errorf("got %+v, want %+v", c.got, c.want)
		}
	}
}

func TestManifestFaultsNameTheirLine(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ old, new, want string }{
		{"limits:", "limit:", `19: unknown key "limit"; did you mean "limits"?`},
		{"path: gate", "path: gated", `4: did you mean "gate"?`},
		{"action: endpoint.scan,", "action: endpoint.scna,", `6: did you mean "endpoint.scan"?`},
		{", account: directory", "", "7: operations.identity.disable.account: is required"},
		{"account: directory", "account: []", "7: must not be empty"},
		{"account: directory", "account: {a: b}", "7: must be a single value"},
		{"[endpoints, servers]", "[servers, servers]", "3: listed twice"},
		{"  endpoint.lift: ", "  Lift: ", "5: lower-case letters"},
		{"  endpoint.lift: ", "  endpoint.isolate: ", "5: already defined"},
		{", contract: corroborated.v2", "", "9: no operation uses this contract"},
		{"path: gate", "contract: corroborated.v1", `4: did you mean "corroborated.v2"?`},
		{"incident: required", "incident:", "10: needs a value"},
		{"facts: true", "facts: yes", "11: must be true or false"},
		{"High: compromised", "High: compromise", `18: did you mean "compromised"?`},
		{"min_confidence: 700, ", "", "17: min_confidence, which is missing"},
		{"700", "0.7", "17: whole number from 0 to 1000"},
		{"[MDE lab]", "[MDE lab]\n      max_age: 300", "14: written like 90s"},
		{"7d", "7d1s", "25: from 1s to 7d"},
		{"15m", "0m", "20: from 1s to 7d"},
		{"max: 20", "max: -1", "20: whole number"},
		{", max: 20", "", "20: limits.max: is required"},
		{"id: critical-servers", "id: fleet-isolation", "21: already the id of the limit on line 20"},
		{"actions: endpoint.isolate", "actions: isolate.corroborated", "22: is not known"},
		{"scope: agent", "scope: fleet", "23: the choices are tenant, space, agent, group, account"},
		{"[server, ", "[servers, ", `24: did you mean "server"?`},
		{"[3, 4]", "5", "24: from 0 to 4"},
		{"\nactions:\n", "\nactions:\n  identity.enable: {target: identity}\n", "30: is built in"},
		{"target: endpoint", "target: endpoint\n    inverse: identity.enable", "32: another type of target"},
		{"target: endpoint", "target: endpoint\n    provider_operation: ../cancel", "32: lower-case letters"},
		{"\nactions:\n", "\nactions:\n  scan.cancel: {target: endpoint}\n", `30: keeps "cancel" for itself`},
		{"minimum: 1,", "minimum: 61,", "33: above the maximum"},
		{"type: boolean", "type: boolean, values: [a]", "35: only for arguments of type string"},
		{"scope: agent", "scope: &a agent", "23: anchors"},
		{"scope: agent", "scope: " + strings.Repeat("[", 10_000), "23: nested too deeply"},
		{"scope: agent", "scope:\n      " + strings.Repeat("- ", 10_000), "24: nested too deeply"},
		{"limits:", "---\nlimits:", "20: second YAML document"},
		{"    scope: agent", "\tscope: agent", `23: invalid YAML: found character '\t'`},
		{"scope: agent", "scope:\u00a0agent", "23: no-break space"},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			files := withRules(t, "")
			files[policy.ManifestFile] = strings.Replace(files[policy.ManifestFile], c.old, c.new, 1)
			_, err := policy.Compile(files)
			wantProblems(t, err, "bundle.yaml:"+c.want)
		})
	}
}

func TestEveryProblemIsFoundAtOnce(t *testing.T) {
	t.Parallel()
	files := withRules(t, "@id(\"a\") permit (principal action, resource);\n\npermit (principal, action, resource);")
	files["second.cedar"] = `@id("b") forbid (principal, action, resource) when { context.path == "gait" };`
	files[policy.ManifestFile] = strings.NewReplacer("15m", "soon", "7d", "8d").Replace(files[policy.ManifestFile])
	_, err := policy.Compile(files)
	wantProblems(t, err, "bundle.yaml:20: soon", "bundle.yaml:25: 8d",
		"rules.cedar:1: invalid Cedar", "rules.cedar:3: needs an id", "second.cedar:1: gait")
}

func TestFilesThatCannotBeStoredAreRefused(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, content, want string }{
		{"notes.txt", "", ":0: cannot be in a bundle"},
		{"a/../b.cedar", "", ":0: cannot be in a bundle"},
		{"\x1b[2J.cedar", "", `:0: "\x1b[2J.cedar"`},
		{"big.cedar", strings.Repeat(" ", policy.MaxFileBytes+1), "big.cedar:0: larger than 256 KiB"},
		{"latin.cedar", "\n// caf\xe9", "latin.cedar:2: UTF-8"},
		{"tests.yaml", "a\x00", "tests.yaml:1: UTF-8"},
	} {
		files := fleetFiles(t)
		files[c.name] = c.content
		wantProblems(t, files.Check(), c.want)
	}
	_, err := policy.ReadDir(t.TempDir())
	wantProblems(t, err, "bundle.yaml:0: is missing")
}

func TestAWindowsCheckoutAmongOtherFilesIsTheSameBundle(t *testing.T) {
	t.Parallel()
	unix, windows, dir := fleetFiles(t), policy.Files{}, t.TempDir()
	for name, content := range unix {
		windows[name] = "\uFEFF" + strings.ReplaceAll(content, "\n", "\r\n")
	}
	if got, want := compile(t, windows), compile(t, unix); got.Hash != want.Hash || !reflect.DeepEqual(got.Rules, want.Rules) {
		t.Errorf("got %s %v, want %s %v", got.Hash, got.Rules, want.Hash, want.Rules)
	}
	windows["README.md"], windows["._rules.cedar"], windows["tests.yaml"] = "words", "\x00", "[]"
	for name, content := range windows {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	read, err := policy.ReadDir(dir)
	if err != nil || !slices.Equal(read.Names(), []string{"bundle.yaml", "rules.cedar", "tests.yaml"}) || read["rules.cedar"] != unix["rules.cedar"] {
		t.Errorf("read %q, %v", read, err)
	}
}

// Exports name bundles by hash, so the way it is taken can never change.
func TestHashIsOverNamesAndContentInOrder(t *testing.T) {
	t.Parallel()
	const want = "d4652798fa190e6ad66466fb7d997dc7e1573bbc5f0458cacee19cc5565d0ebd" // printf 'a.cedar\0x\0bundle.yaml\0y\0' | sha256sum
	if got := (policy.Files{"bundle.yaml": "y", "a.cedar": "x"}).Hash(); got != want {
		t.Errorf("got %s", got)
	}
}

func FuzzCompileGivesAUsableBundleOrProblems(f *testing.F) {
	fleet := fleetFiles(f)
	f.Add(fleet[policy.ManifestFile], fleet["rules.cedar"])
	f.Add("operations: {a: , ? b}\nlimits: [~, |\n x]", `@id("\u{0}") /* ; */ permit (principal, action in [], resource) when { {a: 1}.a };"`)
	f.Fuzz(func(t *testing.T, manifest, rules string) {
		b, err := policy.Compile(policy.Files{policy.ManifestFile: manifest, "rules.cedar": rules})
		if err != nil {
			if problems, _ := errors.AsType[policy.Problems](err); len(problems) == 0 {
				t.Fatalf("not Problems: %v", err)
			}
			return
		}
		for _, op := range b.Operations {
			if op.Action == nil || op.Contract == nil || len(op.Accounts) == 0 {
				t.Fatalf("incomplete operation %+v", op)
			}
			b.Evaluate(policy.Query{Operation: op})
		}
	})
}
