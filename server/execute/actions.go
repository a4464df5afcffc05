package execute

import (
	"maps"
	"slices"

	"interlock/server/kernel"
	"interlock/server/policy"
	"interlock/server/sequencer"
)

// Action describes an operation to an agent that may ask for it.
type Action struct {
	OperationRef     string              `json:"operation_ref"`
	Action           string              `json:"action"`
	Label            string              `json:"label"`
	Arguments        []policy.Parameter  `json:"arguments"`
	TargetKinds      []kernel.TargetKind `json:"target_kinds"`
	IncidentRequired bool                `json:"incident_required"`
}

// Offer is all that an agent's list of operations depends on. Equal offers have equal lists.
type Offer struct {
	bundle        *policy.Bundle // nil if its space has none
	execute, gate bool
}

// Offer returns what is on offer to an agent now.
func (g *Gateway) Offer(caller sequencer.Caller) (Offer, error) {
	agent, bundle, err := g.sequencer.Standing(caller)
	if err != nil {
		return Offer{}, err
	}
	return Offer{bundle, agent.MayUse(policy.PathExecute), agent.MayUse(policy.PathGate)}, nil
}

// Actions lists the operations of the agent's space that lie on its paths.
func (o Offer) Actions() (actions []Action) {
	if o.bundle == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(o.bundle.Operations)) {
		if op := o.bundle.Operations[name]; op.Path == policy.PathExecute && o.execute || op.Path == policy.PathGate && o.gate {
			actions = append(actions, Action{
				OperationRef: name, Action: op.Action.Name, Label: op.Action.Label, Arguments: op.Action.Parameters,
				TargetKinds: kernel.TargetKinds(op.Action.Target), IncidentRequired: op.Contract.IncidentRequired,
			})
		}
	}
	return actions
}

// Actions lists an agent's operations, or says why it has no list.
func (g *Gateway) Actions(caller sequencer.Caller) ([]Action, error) {
	offer, err := g.Offer(caller)
	if err == nil && offer.bundle == nil {
		err = kernel.ErrNoBundle
	}
	return offer.Actions(), err
}
