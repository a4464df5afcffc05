package kernel

import (
	"cmp"
	"fmt"
	"slices"

	"interlock/server/fault"
	"interlock/server/policy"
)

// RefusalReason is why a request was turned away before it was decided.
type RefusalReason string

// The reasons for a refusal.
const (
	InvalidOperation RefusalReason = "INVALID_OPERATION"
	InvalidTarget    RefusalReason = "INVALID_TARGET"
	InvalidContext   RefusalReason = "INVALID_CONTEXT"
)

// Refusal is a request that cannot be decided yet. It is logged, and makes no execution.
type Refusal struct {
	Reason     RefusalReason `json:"reason"`
	Detail     string        `json:"detail"`
	Candidates []Candidate   `json:"candidates,omitempty"` // for people only
	// The sequencer fills in the rest for the log.
	Agent   *Agent   `json:"agent,omitzero"`
	Request *Request `json:"request,omitzero"`
}

// Candidate is one of several resources that a name fits.
type Candidate struct {
	Account    string `json:"account"`
	Name       string `json:"name"`
	ProviderID string `json:"provider_id"`
}

const maxCandidates = 20

func refuse(reason RefusalReason, format string, args ...any) *Refusal {
	return &Refusal{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

func (r *Refusal) Error() string { return r.Detail }

// Unwrap gives the refusal as the caller sees it.
func (r *Refusal) Unwrap() error {
	return &fault.Error{Code: fault.Unavailable, Reason: string(r.Reason), Detail: r.Detail}
}

// ErrNoBundle answers an agent whose space has nothing to decide with.
var ErrNoBundle = fault.New(fault.NoActiveBundle, "this agent's space has no active bundle; an administrator must activate one")

// Operation returns the operation that a request names, if the request fits it.
func Operation(bundle *policy.Bundle, r *Request) (*policy.Operation, error) {
	if bundle == nil {
		return nil, ErrNoBundle
	}
	op := bundle.Operations[r.Operation]
	if op == nil {
		return nil, refuse(InvalidOperation, "operation_ref: the active bundle has no operation %q; GET /v1/actions lists them", r.Operation)
	}
	if kinds := TargetKinds(op.Action.Target); !slices.Contains(kinds, r.Target.Kind) {
		return nil, fault.Invalid("target.kind", "%s takes %s, %s or %s", op.Name, kinds[0], kinds[1], kinds[2])
	}
	return op, op.Action.Check(r.Arguments)
}

// Resolve picks, from the live resources that a name fits, the one that an
// operation acts on: that of its first account to hold any. It never guesses.
func Resolve(op *policy.Operation, target Target, fitting []Facts) (Facts, error) {
	var first *Facts
	var held []Resource
	for _, account := range op.Accounts {
		for i := range fitting {
			if r := &fitting[i].Resource; r.Account.Name == account && r.Account.Type == op.Action.Target {
				first, held = cmp.Or(first, &fitting[i]), append(held, *r)
			}
		}
	}
	switch {
	case first == nil:
		return Facts{}, refuse(InvalidTarget, "target: no resource in the inventory for %s has the %s %q", op.Name, target.Kind, target.Value)
	case !OneThing(target, held):
		return Facts{}, ambiguous(target, held)
	default:
		return *first, nil
	}
}

// OneThing reports whether all the resources that a name fits are the same real
// thing: each in another account, and linked or with the same full name.
func OneThing(target Target, fitting []Resource) bool {
	for i := range fitting {
		for j := range i {
			a, b := &fitting[i], &fitting[j]
			alike := a.TargetID == b.TargetID || target.Kind != ByProviderID && a.Name == b.Name
			if a.Account.ID == b.Account.ID || !alike {
				return false
			}
		}
	}
	return true
}

func ambiguous(target Target, held []Resource) *Refusal {
	r := refuse(InvalidTarget, "target: the %s %q fits %d resources; give a full name or a provider id that fits one", target.Kind, target.Value, len(held))
	for i := range min(len(held), maxCandidates) {
		resource := &held[i]
		r.Candidates = append(r.Candidates, Candidate{Account: resource.Account.Name, Name: resource.Name, ProviderID: resource.ProviderID})
	}
	return r
}
