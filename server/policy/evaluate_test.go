package policy_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cedar-policy/cedar-go"
	"pgregory.net/rapid"

	"interlock/server/fault"
	"interlock/server/policy"
)

func TestMain(m *testing.M) {
	// The same cases on every run, unless -rapid.seed asks for others.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func summary(v policy.Verdict) string {
	var parts []string
	for i, rules := range [][]*policy.Rule{v.Permits, v.Forbids, v.Approvals, v.Errors} {
		for _, rule := range rules {
			parts = append(parts, []string{"permit", "forbid", "approval", "error"}[i]+":"+rule.ID)
		}
	}
	return strings.Join(parts, " ")
}

func TestPermitsForbidsAndApprovalsAreReportedIndependently(t *testing.T) {
	t.Parallel()
	b := compile(t, fleetFiles(t))
	for _, c := range []struct {
		operation, group, role string
		compromise             policy.Compromise
		want                   string
	}{
		{"endpoint.isolate", "responders", "workstation", "", "permit:responders"},
		{"endpoint.isolate", "responders", "", "", "permit:responders approval:only-workstations-unattended"},
		{"endpoint.isolate", "guests", "server", "", "approval:only-workstations-unattended"},
		{"endpoint.isolate", "responders", "domain_controller", "",
			"permit:responders forbid:never-domain-controllers approval:only-workstations-unattended"},
		{"isolate.corroborated", "responders", "workstation", policy.Compromised, "permit:responders"},
		{"isolate.corroborated", "responders", "server", policy.Suspect,
			"permit:responders approval:corroborate approval:only-workstations-unattended"},
		{"identity.disable", "responders", "", "", "permit:responders forbid:break-glass"},
	} {
		got := summary(b.Evaluate(policy.Query{
			Groups: []string{c.group}, Operation: b.Operations[c.operation], Resource: "break-glass@demo.example",
			Facts: policy.Facts{Role: c.role}, Compromise: c.compromise,
		}))
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestARuleSeesTheWholeQuery(t *testing.T) {
	t.Parallel()
	b := compile(t, withRules(t, forbidWhen(onScan, `
		principal == Agent::"triage" && principal in Space::"emea" && resource == Endpoint::"ws1" &&
		resource.account == "endpoints" && resource.criticality == 4 && resource.environment == "unknown" &&
		resource.tags == ["pci"] && context.path == "execute" && context.time == datetime("2030-01-02T03:00:00Z") &&
		context.arguments == {depth: "full", minutes: 5, notify: true} &&
		context.compromise == "clean" && context.compromise_highest == "suspect" &&
		context has incident && context.incident == {id: "INC-1", status: "open", severity: "unknown"}`)))
	got := summary(b.Evaluate(policy.Query{
		Agent: "triage", Space: "emea", Operation: b.Operations["endpoint.scan"], Resource: "ws1", Account: "endpoints",
		Arguments: policy.Arguments{"depth": "full", "minutes": int64(5), "notify": true}, Facts: policy.Facts{Tags: []string{"pci"}},
		Incident: &policy.Incident{ID: "INC-1", Status: "open"}, Compromise: policy.Clean, CompromiseHighest: policy.Suspect,
		Time: time.Date(2030, 1, 2, 3, 0, 0, 0, time.UTC),
	}))
	if got != "forbid:r" {
		t.Errorf("got %q", got)
	}
}

const overflows = "resource.criticality + 9223372036854775807 > 0"

func TestAForbidThatCannotBeEvaluatedIsAnError(t *testing.T) {
	t.Parallel()
	b := compile(t, withRules(t, forbidWhen(onAny, overflows)+`@id("all") permit (principal, action, resource);`))
	if got := summary(b.Evaluate(policy.Query{Operation: b.Operations["endpoint.isolate"]})); got != "permit:all error:r" {
		t.Errorf("got %q", got)
	}
}

func pick[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

func drawRule(t *rapid.T, id string) string {
	rule := fmt.Sprintf("@id(%q) %s (%s, %s, %s)", id, pick(t, "permit", "forbid", `@approval("1") forbid`),
		pick(t, "principal", "principal", `principal == Agent::"a"`, `principal in Group::"a"`, `principal is Agent in Space::"a"`),
		pick(t, onIsolate, onScan, `action in [Action::"endpoint.isolate", Action::"endpoint.scan"]`),
		pick(t, "resource", "resource is Endpoint", `resource == Endpoint::"a"`))
	test := func() string {
		return pick(t, `resource.role == "server"`, `resource.role == "unknown"`, `resource.account == "a"`,
			`resource.environment == "a"`, `resource.tags.contains("a")`, `context.path == "gate"`, `principal in Group::"b"`, overflows,
			`context.time > datetime("2030-01-01")`)
	}
	for range rapid.IntRange(0, 2).Draw(t, "conditions") {
		rule += fmt.Sprintf(" %s { %s %s %s }", pick(t, "when", "when", "unless"), test(), pick(t, "&&", "&&", "||"), test())
	}
	return rule + ";\n"
}

// askCedar evaluates each rule alone and as written, with none of the bundle's shortcuts.
func askCedar(t *rapid.T, b *policy.Bundle, q policy.Query) policy.Verdict {
	var entities cedar.EntityMap
	if err := entities.UnmarshalJSON(fmt.Appendf(nil, `[
		{"uid": {"type": "Agent", "id": %q}, "attrs": {}, "parents": [{"type": "Group", "id": %q}, {"type": "Space", "id": %q}]},
		{"uid": {"type": "Endpoint", "id": %q}, "parents": [],
		 "attrs": {"role": %q, "account": %q, "environment": %q, "tags": %q, "criticality": %d}}]`,
		q.Agent, q.Groups[0], q.Space, q.Resource, cmp.Or(q.Facts.Role, "unknown"), q.Account, q.Facts.Environment, q.Facts.Tags, *q.Facts.Criticality,
	)); err != nil {
		t.Fatal(err)
	}
	request := cedar.Request{
		Principal: cedar.NewEntityUID("Agent", cedar.String(q.Agent)),
		Action:    cedar.NewEntityUID("Action", cedar.String(q.Operation.Action.Name)),
		Resource:  cedar.NewEntityUID("Endpoint", cedar.String(q.Resource)),
		Context:   cedar.NewRecord(cedar.RecordMap{"path": cedar.String(q.Operation.Path), "time": cedar.NewDatetime(q.Time)}),
	}
	var v policy.Verdict
	for _, id := range slices.Sorted(maps.Keys(b.Rules)) {
		rule := b.Rules[id]
		set, err := cedar.NewPolicySetFromBytes(rule.File, []byte(rule.Text))
		if err != nil {
			t.Fatal(err)
		}
		switch decision, found := cedar.Authorize(set, entities, request); {
		case len(found.Errors) > 0:
			v.Errors = append(v.Errors, rule)
		case decision == cedar.Allow:
			v.Permits = append(v.Permits, rule)
		case len(found.Reasons) > 0 && rule.Approvals > 0:
			v.Approvals = append(v.Approvals, rule)
		case len(found.Reasons) > 0:
			v.Forbids = append(v.Forbids, rule)
		}
	}
	return v
}

func TestEvaluateAgreesWithPlainCedar(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(r *rapid.T) {
		var rules strings.Builder
		for i := 12; i > 0; i-- {
			rules.WriteString(drawRule(r, fmt.Sprint("r", i)))
		}
		b := compile(t, withRules(t, rules.String()))
		name := func() string { return pick(r, "a", "b") }
		for range 5 {
			q := policy.Query{
				Agent: name(), Groups: []string{name()}, Space: name(), Resource: name(), Account: name(), Time: time.Unix(pick[int64](r, 1e9, 3e9), 0),
				Operation: b.Operations[pick(r, "endpoint.isolate", "gate.endpoint.isolate", "endpoint.scan")],
				Facts: policy.Facts{
					Role: pick(r, "", "server", "workstation"), Environment: name(), Tags: []string{name()}, Criticality: new(pick(r, 0, 1)),
				},
			}
			if got, want := summary(b.Evaluate(q)), summary(askCedar(r, b, q)); got != want {
				r.Fatalf("got %s\nwant %s\nfor %+v under\n%s", got, want, q, &rules)
			}
		}
	})
}

func TestARequestIsNeverGivenTheVerdictOfOneThatARuleCanTellFromIt(t *testing.T) {
	t.Parallel()
	changes := map[string]func(*policy.Bundle, *policy.Query){
		`principal == Agent::"b"`:                                       func(_ *policy.Bundle, q *policy.Query) { q.Agent = "b" },
		`principal in Group::"b"`:                                       func(_ *policy.Bundle, q *policy.Query) { q.Groups = []string{"b"} },
		`principal in Space::"b"`:                                       func(_ *policy.Bundle, q *policy.Query) { q.Space = "b" },
		`context.operation == "endpoint.scan"`:                          func(b *policy.Bundle, q *policy.Query) { q.Operation = b.Operations["endpoint.scan"] },
		`context.arguments.minutes == 2`:                                func(_ *policy.Bundle, q *policy.Query) { q.Arguments = policy.Arguments{"minutes": int64(2)} },
		`[Endpoint::"b"].contains(resource)`:                            func(_ *policy.Bundle, q *policy.Query) { q.Resource = "b" },
		`resource.account == "b"`:                                       func(_ *policy.Bundle, q *policy.Query) { q.Account = "b" },
		`resource.role == "server"`:                                     func(_ *policy.Bundle, q *policy.Query) { q.Facts.Role = "server" },
		`resource.environment == "b"`:                                   func(_ *policy.Bundle, q *policy.Query) { q.Facts.Environment = "b" },
		`resource.criticality == 0`:                                     func(_ *policy.Bundle, q *policy.Query) { q.Facts.Criticality = new(0) },
		`resource.tags.contains("b")`:                                   func(_ *policy.Bundle, q *policy.Query) { q.Facts.Tags = []string{"b"} },
		`context has incident`:                                          func(_ *policy.Bundle, q *policy.Query) { q.Incident = &policy.Incident{} },
		`context.compromise == "suspect"`:                               func(_ *policy.Bundle, q *policy.Query) { q.Compromise = "suspect" },
		`context.compromise_highest == "suspect"`:                       func(_ *policy.Bundle, q *policy.Query) { q.CompromiseHighest = "suspect" },
		`context has incident || context.time > datetime("2030-01-01")`: func(_ *policy.Bundle, q *policy.Query) { q.Time = time.Unix(3e9, 0) },
		`{c: context}.c.time > datetime("2030-01-01")`:                  func(_ *policy.Bundle, q *policy.Query) { q.Time = time.Unix(3e9, 0) },
	}
	if fields := reflect.TypeFor[policy.Query]().NumField() + reflect.TypeFor[policy.Facts]().NumField(); fields != 17 {
		t.Errorf("a query has %d fields: add the new one to its likeness, and here", fields)
	}
	for test, change := range changes {
		b := compile(t, withRules(t, `@id("r") permit (principal, `+onScan+`, resource) when { `+test+` };`))
		other := *b.Operations["endpoint.scan"]
		other.Name = "another"
		q := policy.Query{Agent: "a", Space: "a", Resource: "a", Operation: &other, Arguments: policy.Arguments{"minutes": int64(1)}}
		before := b.Evaluate(q)
		if change(b, &q); len(before.Permits)+len(before.Errors) != 0 || len(b.Evaluate(q).Permits) != 1 {
			t.Errorf("%s: %s, and then %s", test, summary(before), summary(b.Evaluate(q)))
		}
	}
}

func TestArgumentsMustBeExactlyTheDeclaredSet(t *testing.T) {
	t.Parallel()
	scan := compile(t, fleetFiles(t)).Actions["endpoint.scan"]
	good := policy.Arguments{"depth": "full", "minutes": int64(60), "notify": false}
	if err := scan.Check(good); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name  string
		value any
		want  string
	}{
		{"depth", nil, "is required"}, {"depth", "deep", "one of quick, full"}, {"depth", true, "a string"},
		{"minutes", int64(0), "at least 1"}, {"minutes", int64(61), "at most 60"}, {"minutes", "5", "an integer"},
		{"notify", "true", "true or false"}, {"notfy", true, `did you mean "notify"?`},
	} {
		arguments := maps.Clone(good)
		if arguments[c.name] = c.value; c.value == nil {
			delete(arguments, c.name)
		}
		if got := fault.As(scan.Check(arguments)); got == nil || got.Field != "arguments."+c.name || !strings.Contains(got.Detail, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestALimitCoversMatchingAndUnknownFacts(t *testing.T) {
	t.Parallel()
	limit := compile(t, fleetFiles(t)).Limits[0]
	tags := []string{"eu", "sox"}
	for _, c := range []struct {
		action string
		facts  policy.Facts
		want   bool
	}{
		{"endpoint.isolate", policy.Facts{Role: "server", Environment: "production", Criticality: new(3), Tags: tags}, true},
		{"endpoint.isolate", policy.Facts{Tags: tags}, true},
		{"endpoint.scan", policy.Facts{Tags: tags}, false},
		{"endpoint.isolate", policy.Facts{Role: "workstation", Tags: tags}, false},
		{"endpoint.isolate", policy.Facts{Environment: "lab", Tags: tags}, false},
		{"endpoint.isolate", policy.Facts{Criticality: new(0), Tags: tags}, false},
		{"endpoint.isolate", policy.Facts{Tags: []string{"eu"}}, false},
		{"endpoint.isolate", policy.Facts{}, false},
	} {
		if limit.Covers(c.action, c.facts) != c.want {
			t.Errorf("wrong for %+v", c)
		}
	}
}

func TestVerdictsAreClassifiedByWordAndConfidence(t *testing.T) {
	t.Parallel()
	signal := compile(t, fleetFiles(t)).Operations["isolate.corroborated"].Contract.Signal
	for _, c := range []struct {
		verdict    string
		confidence int
		want       policy.Compromise
	}{
		{"High", 0, policy.Compromised}, {"None", 1000, policy.NoDetection}, {"Medium", 700, policy.Compromised},
		{"Medium", 699, policy.Suspect}, {"Low", 199, ""}, {"high", 1000, ""},
	} {
		if got, mapped := signal.Classify(c.verdict, c.confidence); got != c.want || mapped != (c.want != "") {
			t.Errorf("%+v: got %q, %v", c, got, mapped)
		}
	}
}

// BenchmarkEvaluate adds rules on the same action to a small bundle: rules
// that their first test settles, and rules that only Cedar can evaluate.
func BenchmarkEvaluate(b *testing.B) {
	for _, c := range []struct {
		name, condition string
		rules           int
	}{
		{"small", "", 0},
		{"200 guarded", `resource.tags.contains("site-%d") && resource.criticality > 2`, 200},
		{"200 unguarded", `resource.criticality > 2 || resource.environment == "site-%d"`, 200},
	} {
		b.Run(c.name, func(b *testing.B) {
			files := fleetFiles(b)
			for i := range c.rules {
				files["more.cedar"] += fmt.Sprintf(`@id("r%d") forbid (principal, `+onIsolate+`, resource) when { `+c.condition+" };\n", i, i)
			}
			bundle := compile(b, files)
			q := policy.Query{
				Agent: "triage", Groups: []string{"responders"}, Space: "default", Operation: bundle.Operations["endpoint.isolate"],
				Resource: "ws1.demo.example", Facts: policy.Facts{Role: "workstation", Criticality: new(1), Tags: []string{"eu"}},
			}
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				q.Facts.Environment = strconv.Itoa(i) // No two are alike.
				bundle.Evaluate(q)
			}
		})
	}
}
