package policy

import (
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/cedar-policy/cedar-go"
)

// Query is everything that a rule can see. A new field must be part of its likeness too.
type Query struct {
	Agent     string
	Groups    []string
	Space     string
	Operation *Operation
	Arguments Arguments
	Resource  string // its hostname or username, else its provider id
	Account   string
	Facts     Facts
	Incident  *Incident // nil unless a trusted incident covers the target
	// Compromise and CompromiseHighest are empty when the contract has no signal.
	Compromise, CompromiseHighest Compromise
	Time                          time.Time
}

// Incident is what a rule sees of a trusted incident.
type Incident struct {
	ID, Status, Severity string
}

// Verdict is the rules that matched a query, each list sorted by id. Like queries share the lists, so nothing may change them.
type Verdict struct {
	Permits   []*Rule
	Forbids   []*Rule // plain forbids
	Approvals []*Rule // forbids with @approval
	Errors    []*Rule // rules that could not be evaluated
}

// Evaluate returns the rules that match a query. Its arguments must have passed Action.Check.
func (b *Bundle) Evaluate(q Query) Verdict {
	rules := b.byAction[q.Operation.Action.Name]
	if rules == nil {
		return Verdict{}
	}
	like := b.likeness(&q)
	v, known := rules.verdicts.Get(like)
	if !known {
		v = b.evaluate(q, &rules.timeless)
		rules.verdicts.Add(like, v)
	}
	if len(rules.timed.rules) == 0 {
		return v
	}
	now := b.evaluate(q, &rules.timed)
	return Verdict{merge(v.Permits, now.Permits), merge(v.Forbids, now.Forbids), merge(v.Approvals, now.Approvals), merge(v.Errors, now.Errors)}
}

func merge(a, b []*Rule) []*Rule {
	if len(b) == 0 {
		return a
	}
	return slices.SortedFunc(slices.Values(slices.Concat(a, b)), func(x, y *Rule) int { return strings.Compare(x.ID, y.ID) })
}

func (b *Bundle) evaluate(q Query, set *ruleSet) (v Verdict) {
	e := &evaluation{Query: q, set: set}
	_, found := cedar.Authorize(e, e, e.request())
	for _, reason := range found.Reasons {
		switch rule := b.Rules[string(reason.PolicyID)]; {
		case !rule.Forbid:
			v.Permits = append(v.Permits, rule)
		case rule.Approvals > 0:
			v.Approvals = append(v.Approvals, rule)
		default:
			v.Forbids = append(v.Forbids, rule)
		}
	}
	for _, failure := range found.Errors {
		v.Errors = append(v.Errors, b.Rules[string(failure.PolicyID)])
	}
	return v
}

// evaluation is one query as Cedar sees it. It builds an entity only when a rule looks at it.
type evaluation struct {
	Query
	set                 *ruleSet
	principal, resource cedar.Entity
}

func entity(t cedar.EntityType, name string) cedar.EntityUID {
	return cedar.NewEntityUID(t, cedar.String(name))
}

func (e *evaluation) request() cedar.Request {
	e.principal.UID = entity(typeAgent, e.Agent)
	e.resource.UID = entity(e.Operation.Action.Target.entityType(), e.Resource)
	request := cedar.Request{Principal: e.principal.UID, Action: entity(typeAction, e.Operation.Action.Name), Resource: e.resource.UID}
	if e.set.readsContext {
		request.Context = e.context()
	}
	return request
}

// All yields, in order of id, the rules that may match.
func (e *evaluation) All() iter.Seq2[cedar.PolicyID, *cedar.Policy] {
	return func(yield func(cedar.PolicyID, *cedar.Policy) bool) {
		for _, rule := range e.set.rules {
			if rule.mayMatch(&e.Query) && !yield(rule.id, rule.policy) {
				return
			}
		}
	}
}

// Get returns the agent or the resource. A rule can see no other entity's facts.
func (e *evaluation) Get(uid cedar.EntityUID) (cedar.Entity, bool) {
	switch uid {
	case e.principal.UID:
		if e.principal.Parents.Len() == 0 {
			e.principal.Parents = e.memberships()
		}
		return e.principal, true
	case e.resource.UID:
		if e.resource.Attributes.Len() == 0 {
			e.resource.Attributes = e.facts()
		}
		return e.resource, true
	}
	return cedar.Entity{}, false
}

func (q *Query) memberships() cedar.EntityUIDSet {
	parents := append(make([]cedar.EntityUID, 0, len(q.Groups)+1), entity(typeSpace, q.Space))
	for _, group := range q.Groups {
		parents = append(parents, entity(typeGroup, group))
	}
	return cedar.NewEntityUIDSet(parents...)
}

func fact(value string) cedar.String { return cedar.String(orUnknown(value)) }

func (q *Query) facts() cedar.Record {
	tags := make([]cedar.Value, len(q.Facts.Tags))
	for i, tag := range q.Facts.Tags {
		tags[i] = cedar.String(tag)
	}
	facts := cedar.RecordMap{
		"account":     cedar.String(q.Account),
		"environment": fact(q.Facts.Environment),
		"criticality": cedar.Long(MaxCriticality),
		"tags":        cedar.NewSet(tags...),
	}
	if q.Facts.Criticality != nil {
		facts["criticality"] = cedar.Long(*q.Facts.Criticality)
	}
	if q.Operation.Action.Target == Identity {
		facts["privilege_class"] = fact(q.Facts.PrivilegeClass)
	} else {
		facts["role"] = fact(q.Facts.Role)
	}
	return cedar.NewRecord(facts)
}

func (q *Query) context() cedar.Record {
	context := cedar.RecordMap{
		"operation":          cedar.String(q.Operation.Name),
		"path":               cedar.String(q.Operation.Path),
		"arguments":          q.Arguments.record(),
		"compromise":         fact(string(q.Compromise)),
		"compromise_highest": fact(string(q.CompromiseHighest)),
		"time":               cedar.NewDatetime(q.Time),
	}
	if i := q.Incident; i != nil {
		context["incident"] = cedar.NewRecord(cedar.RecordMap{"id": cedar.String(i.ID), "status": fact(i.Status), "severity": fact(i.Severity)})
	}
	return cedar.NewRecord(context)
}

func (a Arguments) record() cedar.Record {
	if len(a) == 0 {
		return cedar.Record{}
	}
	values := make(cedar.RecordMap, len(a))
	for name, value := range a {
		switch value := value.(type) {
		case string:
			values[cedar.String(name)] = cedar.String(value)
		case int64:
			values[cedar.String(name)] = cedar.Long(value)
		case bool:
			values[cedar.String(name)] = cedar.Boolean(value)
		}
	}
	return cedar.NewRecord(values)
}
