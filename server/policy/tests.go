package policy

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"interlock/server/fault"
	"interlock/server/wire"
)

const (
	maxTests       = 1000
	maxTestCharges = 100_000 // in one file
)

// Test is one case of tests.yaml.
type Test struct {
	Name string
	Line int
	Situation
	Arguments Arguments
	Incident  *Incident
	Signals   []TestSignal
	At        time.Time
	Earlier   []Earlier
	Expect    Expectation
}

// Situation is who asks for what, on which target.
type Situation struct {
	Operation *Operation
	Target    string // empty for earlier charges that are each on another target
	Account   string
	Facts     Facts
	Agent     string
	Space     string
	Groups    []string
	Paths     []Path
}

// TestSignal is a source's newest observation in a test.
type TestSignal struct {
	Source, Verdict string
	Confidence      int
	Age             time.Duration
}

// Earlier is charges that were made before a test's request.
type Earlier struct {
	Situation
	Count               int
	Ago                 time.Duration
	Approved, Unsettled bool
}

// Expectation is what a test wants. Only Effect is required.
type Expectation struct {
	Effect, Rule, Limit, Reason string
}

// Tests reads a bundle's tests.yaml. Its error is Problems.
func (b *Bundle) Tests(files Files) ([]Test, error) {
	text, ok := files.Normal()[TestsFile]
	if !ok {
		return nil, Problems{{File: TestsFile, Message: "is missing, so there is nothing to test; `interlock bundle init` writes an example"}}
	}
	var r report
	var tests []Test
	if root, ok := parseYAML(&r, TestsFile, text); ok {
		list, charges := root.fields("tests").required("tests"), 0
		for _, item := range list.items(maxTests) {
			tests = append(tests, b.readTest(item))
			for _, earlier := range tests[len(tests)-1].Earlier {
				charges += earlier.Count
			}
		}
		if list.given() && (len(tests) == 0 || charges > maxTestCharges) {
			list.fail("must hold at least one test, and at most %d earlier charges in all", maxTestCharges)
		}
	}
	return tests, r.err()
}

func (b *Bundle) readTest(item node) Test {
	f := item.fields("name", "request", "agent", "facts", "incident", "signals", "earlier", "at", "expect")
	request := f.required("request").fields("operation", "target", "account", "arguments")
	t := Test{Name: f.required("name").text(), Line: item.line, At: time.Date(2030, 1, 2, 12, 0, 0, 0, time.UTC)}
	t.Situation = b.readSituation(request.required("operation"), request, f, Situation{Agent: "agent", Space: "default", Paths: []Path{PathExecute, PathGate}})
	t.Target = cmp.Or(t.Target, "target.example")
	if t.Operation != nil {
		t.Arguments = readArguments(request.optional("arguments"), t.Operation.Action)
		t.Signals = readTestSignals(f.optional("signals"), t.Operation.Contract)
	}
	if incident := f.optional("incident"); incident.given() {
		i := incident.fields("id", "status", "severity")
		t.Incident = &Incident{
			ID:       cmp.Or(i.optional("id").text(), "INC-1"),
			Status:   cmp.Or(i.optional("status").oneOf(withUnknown(IncidentStatuses)...), "open"),
			Severity: cmp.Or(i.optional("severity").oneOf(withUnknown(IncidentSeverities)...), Unknown),
		}
	}
	if at := f.optional("at"); at.given() {
		var err error
		if t.At, err = time.Parse(time.RFC3339, at.text()); err != nil {
			at.fail("must be an RFC 3339 time, such as 2030-01-02T03:00:00Z")
		}
	}
	for _, item := range f.optional("earlier").items(maxListed) {
		t.Earlier = append(t.Earlier, b.readEarlier(item, t.Situation))
	}
	t.Expect = b.readExpectation(f.required("expect"))
	return t
}

// readSituation reads what differs from base.
func (b *Bundle) readSituation(operation node, place, f fields, s Situation) Situation {
	if operation.given() {
		if s.Operation = b.Operations[operation.oneOf(slices.Sorted(maps.Keys(b.Operations))...)]; s.Operation != nil {
			s.Account = s.Operation.Accounts[0]
		}
	}
	if s.Target = lowerCase(place.optional("target")); s.Operation != nil {
		s.Account = cmp.Or(place.optional("account").oneOf(s.Operation.Accounts...), s.Account)
	}
	if facts := f.optional("facts"); facts.given() {
		s.Facts = readTestFacts(facts)
	}
	if agent := f.optional("agent"); agent.given() {
		a := agent.fields("name", "space", "groups", "paths")
		s.Agent, s.Space = cmp.Or(a.optional("name").text(), s.Agent), cmp.Or(a.optional("space").text(), s.Space)
		s.Groups = a.optional("groups").set(node.text)
		if paths := a.optional("paths"); paths.given() {
			s.Paths = nil
			for _, path := range paths.oneOrMore() {
				s.Paths = append(s.Paths, Path(path.oneOf(string(PathExecute), string(PathGate))))
			}
		}
	}
	return s
}

func readTestFacts(n node) Facts {
	f := n.fields("role", "privilege_class", "environment", "criticality", "tags")
	known := func(value string) string {
		if value == Unknown {
			return ""
		}
		return value
	}
	facts := Facts{
		Role:           known(f.optional("role").oneOf(withUnknown(Roles)...)),
		PrivilegeClass: known(f.optional("privilege_class").oneOf(withUnknown(PrivilegeClasses)...)),
		Environment:    known(lowerCase(f.optional("environment"))),
		Tags:           f.optional("tags").set(lowerCase),
	}
	if criticality := f.optional("criticality"); criticality.given() {
		facts.Criticality = new(int(criticality.integer(0, MaxCriticality)))
	}
	return facts
}

func readArguments(n node, action *Action) Arguments {
	arguments := Arguments{}
	for _, e := range n.entries(maxListed) {
		name := e.key.text()
		switch i := slices.IndexFunc(action.Parameters, func(p Parameter) bool { return p.Name == name }); {
		case i >= 0 && action.Parameters[i].Type == "integer":
			arguments[name] = e.value.integer(-wire.MaxInteger, wire.MaxInteger)
		case i >= 0 && action.Parameters[i].Type == "boolean":
			arguments[name] = e.value.boolean()
		default:
			arguments[name] = e.value.text()
		}
	}
	if refusal := fault.As(action.Check(arguments)); refusal != nil {
		n.report.add(n.place, "%s", refusal.Detail)
	}
	return arguments
}

func readTestSignals(n node, contract *Contract) (signals []TestSignal) {
	for _, item := range n.items(maxListed) {
		if contract.Signal == nil {
			n.fail("this operation's contract uses no signal")
			return nil
		}
		f := item.fields("source", "verdict", "confidence", "age")
		s := TestSignal{
			Source: f.required("source").oneOf(contract.Signal.Sources...), Verdict: f.required("verdict").text(),
			Confidence: 1000, Age: f.optional("age").duration(MaxWindow),
		}
		if confidence := f.optional("confidence"); confidence.given() {
			s.Confidence = int(confidence.integer(0, 1000))
		}
		signals = append(signals, s)
	}
	return signals
}

func (b *Bundle) readEarlier(item node, like Situation) Earlier {
	f := item.fields("count", "ago", "operation", "target", "account", "agent", "facts", "approved", "unsettled")
	e := Earlier{
		Situation: b.readSituation(f.optional("operation"), f, f, like), Count: 1, Ago: f.optional("ago").duration(4 * MaxWindow),
		Approved: f.optional("approved").boolean(), Unsettled: f.optional("unsettled").boolean(),
	}
	if count := f.optional("count"); count.given() {
		e.Count = int(count.integer(1, maxTestCharges))
	}
	return e
}

func (b *Bundle) readExpectation(n node) Expectation {
	f := n.fields("effect", "rule", "limit", "reason")
	var limits []string
	for _, limit := range b.Limits {
		limits = append(limits, limit.ID)
	}
	return Expectation{
		Effect: f.required("effect").oneOf("ELIGIBLE", "REQUIRE_APPROVAL", "DENY", "REFUSED"),
		Rule:   f.optional("rule").oneOf(slices.Sorted(maps.Keys(b.Rules))...),
		Limit:  f.optional("limit").oneOf(limits...),
		Reason: f.optional("reason").oneOf("NOT_AUTHORIZED", "HARD_LIMIT", "RESOURCE_BUSY", "POLICY_ERROR", "INVALID_CONTEXT"),
	}
}
