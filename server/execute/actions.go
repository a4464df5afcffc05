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

// Actions lists the operations of the agent's space that lie on its paths.
func (g *Gateway) Actions(caller sequencer.Caller) ([]Action, error) {
	agent, bundle, err := g.sequencer.Standing(caller)
	if err != nil {
		return nil, err
	}
	if bundle == nil {
		return nil, kernel.ErrNoBundle
	}
	var actions []Action
	for _, name := range slices.Sorted(maps.Keys(bundle.Operations)) {
		if op := bundle.Operations[name]; agent.MayUse(op.Path) {
			actions = append(actions, Action{
				OperationRef: name, Action: op.Action.Name, Label: op.Action.Label, Arguments: op.Action.Parameters,
				TargetKinds: kernel.TargetKinds(op.Action.Target), IncidentRequired: op.Contract.IncidentRequired,
			})
		}
	}
	return actions, nil
}
