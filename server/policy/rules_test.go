package policy_test

import (
	"slices"
	"strings"
	"testing"

	"interlock/server/policy"
)

// forbidWhen is a rule on some actions whose condition is on line 3.
func forbidWhen(scope, condition string) string {
	return "@id(\"r\")\nforbid (principal, " + scope + ", resource)\nwhen { " + condition + " };"
}

const (
	onIsolate = `action == Action::"endpoint.isolate"`
	onScan    = `action == Action::"endpoint.scan"`
	onAny     = "action"
)

func TestAConditionThatCouldNeverHoldIsRefused(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ scope, condition, want string }{
		{onIsolate, `resource.role == "domain_controler"`, `did you mean "domain_controller"?`},
		{onIsolate, `"Server" != resource["role"]`, `did you mean "server"?`},
		{onIsolate, `["server", "dc"].contains(resource.role)`, `resource.role is never "dc"`},
		{onIsolate, `[resource.role].containsAny(["server", "dc"])`, `never "dc"`},
		{onIsolate, `["dc"].containsAll([resource.role])`, `never "dc"`},
		{onIsolate, `resource.role == (if resource.criticality > 2 then "server" else "dc")`, `never "dc"`},
		{onIsolate, `(if resource.criticality > 2 then resource.role else "server") == "dc"`, `never "dc"`},
		{onIsolate, `resource.role like "dc*"`, `never like "dc*"`},
		{onIsolate, `resource.environment == "Production"`, `write "production"`},
		{onIsolate, `resource.tags.contains("PCI")`, `write "pci"`},
		{onIsolate, `resource.tags.containsAny(["sox", "PCI"])`, `write "pci"`},
		{onIsolate, `resource.environment like "Prod*"`, `lower case`},
		{onIsolate, `resource.criticality == 5`, "0 to 4"},
		{onIsolate, `resource.criticality > 4`, "0 to 4"},
		{onIsolate, `80 <= resource.criticality`, "0 to 4"},
		{onIsolate, `context.operation == "isolate.coroborated"`, `did you mean "isolate.corroborated"?`},
		{onIsolate, `context.operation == "identity.disable"`, "is never"},
		{onIsolate, `context.compromise_highest == "high"`, "the choices are"},
		{onIsolate, `context has incident && context.incident.severity == "hihg"`, `did you mean "high"?`},
		{onIsolate, `context.incident.status == "open"`, "test `context has incident` first"},
		{onIsolate, `context has incidnet`, `did you mean "incident"?`},
		{onIsolate, `resource.rol == "server"`, `did you mean "role"?`},
		{onIsolate, `resource has privilege_class`, "no attribute"},
		{onIsolate, `resource.hasTag("pci")`, "resource.tags.contains"},
		{onIsolate, `principal == Group::"responders"`, "which is `in` a Group"},
		{onIsolate, `resource in Group::"servers"`, "never in"},
		{onIsolate, `resource == Identity::"root"`, "acts on that type"},
		{onIsolate, `resource is Identity`, "is never"},
		{onIsolate, `principal in Gruop::"a"`, `did you mean "Group"?`},
		{onScan, `context.arguments.depth == "deep"`, "the choices are quick, full"},
		{onScan, `context.arguments == {depth: "deep", minutes: 1, notify: true}`, `never "deep"`},
		{onScan, `context.arguments has minuets`, `did you mean "minutes"?`},
		{onAny, `resource.role == "server"`, "narrow the scope"},
		{onAny, `resource is Identity && resource.privilege_class == "tier_0"`, `did you mean "tier0"?`},
		{onAny, `action == Action::"isolate.corroborated"`, "that is an operation"},
	} {
		t.Run(c.condition, func(t *testing.T) {
			t.Parallel()
			_, err := policy.Compile(withRules(t, forbidWhen(c.scope, c.condition)))
			wantProblems(t, err, "rules.cedar:3: "+c.want)
		})
	}
}

func TestSoundConditionsAreAccepted(t *testing.T) {
	t.Parallel()
	for _, c := range [][2]string{
		{onIsolate, `resource.role == "unknown" || resource.role like "*controller" || context.compromise == "unknown"`},
		{onIsolate, `[resource.role, resource.environment].contains("lab") && resource.tags.contains("pci")`},
		{onIsolate, `context.time.toTime() >= duration("18h") && resource.criticality >= 4 && resource.criticality < 5`},
		{onAny, `resource has role && resource.role == "server"`},
		{onAny, `context.arguments has reason && context.arguments.reason == "remediated"`},
		{onAny, `context.arguments has minutes && context.arguments.minutes > 10`},
	} {
		compile(t, withRules(t, forbidWhen(c[0], c[1])))
	}
}

func TestRuleFaultsNameTheirLine(t *testing.T) {
	t.Parallel()
	const permit, forbid = "permit (principal, action, resource);", "forbid (principal, action, resource);"
	for _, c := range []struct{ rules, want string }{
		{"// a; comment\n" + permit, "2: needs an id"},
		{`@id("a") ` + permit + "\n" + `@id("a") ` + forbid, "2: already the id of the rule at rules.cedar:1"},
		{forbidWhen(onIsolate, `resource.criticality == "4"`), "1: Long and String are not compatible"},
		{`@id("a b") ` + permit, "1: @id must be"},
		{"@id(\"a\")\n@approvals(\"1\")\n" + forbid, `2: did you mean "approval"?`},
		{"@id(\"a\")\n@approval(\"1\")\n" + permit, "2: belongs on a forbid"},
		{`@id("a") @approval("0") ` + forbid, "1: number of people"},
		{`@id("a") @approvers("leads") ` + forbid, "1: needs @approval"},
		{`@id("a") @message("\u{1b}[2J") ` + forbid, "1: one line"},
		{`@id("a") ` + permit + "\n\n@id(\"b\")\nforbid (principal, action, resource) when { 1 = 1 };", "4: invalid Cedar"},
		{"\n@id(\"a\") permit (principal, action, resource)\n\n// the end\n", "2: invalid Cedar"},
		{"\n@id(“a”) " + permit, "2: invalid Cedar"},
		{forbidWhen(`action == Action::"endpoint.isolat"`, "true"), `2: did you mean "endpoint.isolate"?`},
		{forbidWhen(onIsolate, "// not \"dc\"\nresource.role == \"dc\""), `4: never "dc"`},
		{`@id("a") forbid (principal == Group::"g", action, resource);`, "1: which is `in` a Group"},
		{"\n" + forbidWhen(onAny, strings.Repeat("(", 100_000)), "2: at most 16 KiB"},
		{forbidWhen(onAny, "context"+strings.Repeat(".a", 8000)), "1: nested more than 32 deep"},
		{forbidWhen(onAny, "context has a"+strings.Repeat(".a", 8000)), "3: nested as deeply"},
		{strings.Repeat("\n;", 1001), "0: at most 1000 rules"},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			_, err := policy.Compile(withRules(t, c.rules))
			wantProblems(t, err, "rules.cedar:"+c.want)
		})
	}
}

func TestNamesMustExistOnTheServer(t *testing.T) {
	t.Parallel()
	files := fleetFiles(t)
	files["z.cedar"] = forbidWhen(onIsolate,
		"principal in [Agent::\"triage\"] || principal in Space::\"emea\" ||\nresource == Endpoint::\"dc1\" ||\nresource.account == \"servers\"")
	b := compile(t, files)
	names := policy.Names{
		Agents: []string{"triage"}, Groups: []string{"responders"}, Spaces: []string{"emea"},
		Accounts:      map[string]policy.ResourceType{"endpoints": policy.Endpoint, "servers": policy.Endpoint, "directory": policy.Identity},
		SignalSources: []string{"MDE lab"}, ApproverGroups: []string{"soc leads"},
		Endpoints: b.Resources(policy.Endpoint), Identities: b.Resources(policy.Identity),
	}
	if err := b.CheckNames(names); err != nil || !slices.Equal(names.Endpoints, []string{"dc1"}) {
		t.Fatalf("%v; endpoints %q", err, names.Endpoints)
	}
	wantProblems(t, b.CheckNames(policy.Names{
		Groups:   []string{"Responders"},
		Accounts: map[string]policy.ResourceType{"endpoints": policy.Endpoint, "directory": policy.Endpoint},
	}),
		`bundle.yaml:3: no account named "servers"`, "bundle.yaml:7: holds endpoint resources", "bundle.yaml:13: no live signal source",
		`rules.cedar:3: did you mean "Responders"?`, "rules.cedar:11: no approver in the group", "rules.cedar:16: no identity",
		"z.cedar:3: no agent", "z.cedar:3: no space", "z.cedar:4: no endpoint", "z.cedar:5: no account")
}
