package kernel

import (
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"interlock/server/policy"
	"interlock/server/protocol"
	"interlock/server/wire"
)

// Plan is one request, frozen. An approval covers exactly one plan, by its hash.
type Plan struct {
	Action            string            `json:"action"`
	Agent             Agent             `json:"agent"`
	Bundle            string            `json:"bundle"`
	Compromise        policy.Compromise `json:"compromise,omitempty"`
	CompromiseHighest policy.Compromise `json:"compromise_highest,omitempty"`
	CreatedAt         time.Time         `json:"created_at"`
	ExecutionID       uuid.UUID         `json:"execution_id"`
	Facts             Facts             `json:"facts"`
	FreshUntil        time.Time         `json:"fresh_until,omitzero"` // when its first fact goes stale
	Number            int64             `json:"number"`
	Origin            *Origin           `json:"origin,omitzero"`
	Path              policy.Path       `json:"path"`
	ProviderOperation string            `json:"provider_operation"`
	Request           Request           `json:"request"`
	TenantID          uuid.UUID         `json:"tenant_id"`
}

// freeze makes the plan for a proposal, if its facts meet the operation's contract.
func freeze(now time.Time, bundle *policy.Bundle, p *Proposal) (*Plan, *policy.Operation, error) {
	op, err := Operation(bundle, &p.Request)
	if err != nil {
		return nil, nil, err
	}
	if _, err := Resolve(op, p.Request.Target, []Facts{p.Facts}); err != nil {
		return nil, nil, err
	}
	plan := &Plan{
		Action: op.Action.Name, Agent: p.Agent, Bundle: bundle.Hash, CreatedAt: now, ExecutionID: p.ExecutionID,
		Number: p.Number, Origin: p.Origin, Path: op.Path, ProviderOperation: op.Action.ProviderOperation, Request: p.Request, TenantID: p.TenantID,
	}
	if refusal := plan.takeFacts(op.Contract, &p.Facts); refusal != nil {
		return nil, nil, refusal
	}
	return plan, op, nil
}

// Intends reports whether a request from this agent, resolved to this
// resource, asks for the same thing as the plan.
func (p *Plan) Intends(agent uuid.UUID, r *Request, resource uuid.UUID) bool {
	return p.Agent.ID == agent && p.Request.Operation == r.Operation &&
		p.Facts.Resource.ID == resource && maps.Equal(p.Request.Arguments, r.Arguments)
}

// OperationID returns the id under which the provider records the command.
func (p *Plan) OperationID() uuid.UUID { return uuid.NewSHA1(p.ExecutionID, []byte("operation")) }

// Command returns the frozen command.
func (e *Execution) Command() (protocol.Command, error) {
	p, r := e.Plan, &e.Plan.Facts.Resource
	arguments := p.Request.Arguments
	if arguments == nil {
		arguments = policy.Arguments{}
	}
	intent, err := wire.Ordered([]any{p.Agent.ID, p.Request.Operation, r.ID, arguments})
	return protocol.Command{
		Version: 1, TenantID: p.TenantID, AccountID: r.Account.ID, CanonicalTargetID: r.TargetID,
		Provider: r.Account.Provider, Action: p.Action, ProviderOperation: p.ProviderOperation, Arguments: arguments,
		ResourceProviderID: r.ProviderID, ExpectedVersion: r.ExpectedVersion(),
		OperationID: p.OperationID(), ExecutionID: p.ExecutionID, IntentHash: wire.Hash(intent), PlanHash: e.PlanHash,
	}, err
}

func (p *Plan) profile(groups []string, approved bool) *Profile {
	return &Profile{
		Account: p.Facts.Resource.Account.ID, Action: p.Action, Agent: p.Agent.ID, Approved: approved,
		Facts: p.Facts.Resource.Facts, Groups: groups, Path: p.Path, Space: p.Agent.SpaceID,
	}
}

// sameCommand reports whether two plans would send the same thing to the same place.
func (p *Plan) sameCommand(q *Plan) bool {
	a, b := &p.Facts.Resource, &q.Facts.Resource
	return p.Action == q.Action && p.Path == q.Path && p.ProviderOperation == q.ProviderOperation &&
		a.ID == b.ID && a.TargetID == b.TargetID && a.ProviderID == b.ProviderID &&
		a.Account.ID == b.Account.ID && a.Account.Provider == b.Account.Provider &&
		samePointee(a.ExpectedVersion(), b.ExpectedVersion())
}

// sameFacts compares values and sources. When they were observed does not matter.
func (p *Plan) sameFacts(q *Plan) bool {
	a, b := &p.Facts.Resource, &q.Facts.Resource
	return a.Name == b.Name && sameValues(&a.Facts, &b.Facts) &&
		slices.EqualFunc(a.Sources, b.Sources, func(x, y Source) bool { return x.ID == y.ID }) &&
		sameIncident(p.Facts.Incident, q.Facts.Incident) &&
		p.Compromise == q.Compromise && p.CompromiseHighest == q.CompromiseHighest &&
		slices.EqualFunc(p.Facts.Signals, q.Facts.Signals, func(x, y Signal) bool { return x.Source.ID == y.Source.ID })
}

func sameValues(a, b *policy.Facts) bool {
	return a.Role == b.Role && a.PrivilegeClass == b.PrivilegeClass && a.Environment == b.Environment &&
		samePointee(a.Criticality, b.Criticality) && slices.Equal(a.Tags, b.Tags)
}

func sameIncident(a, b *Incident) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.ID == b.ID && a.Status == b.Status && a.Severity == b.Severity && a.Source.ID == b.Source.ID
}

func samePointee[T comparable](a, b *T) bool { return a == b || a != nil && b != nil && *a == *b }
