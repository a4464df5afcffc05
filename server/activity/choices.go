package activity

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"interlock/server/identity"
	"interlock/server/policy"
)

// Choices are the values that a Filter can usefully take.
type Choices struct {
	Agents  []string
	Actions []policy.Action
}

// Choices returns the agents, and the active bundles' actions, of the spaces that someone sees.
func (r Reader) Choices(ctx context.Context, by identity.Principal) (Choices, error) {
	spaces, err := r.VisibleSpaces(ctx, by)
	if err != nil {
		return Choices{}, err
	}
	row, err := r.Queries.ActivityChoices(ctx, by.TenantID, spaces)
	if err != nil {
		return Choices{}, fmt.Errorf("list agents and active bundles: %w", err)
	}
	bundles, err := r.Bundles(ctx, by.TenantID, row.Bundles)
	if err != nil {
		return Choices{}, err
	}
	actions := map[string]*policy.Action{}
	for _, hash := range row.Bundles {
		maps.Copy(actions, bundles[hash].Actions)
	}
	choices := Choices{Agents: row.Agents}
	for _, name := range slices.Sorted(maps.Keys(actions)) {
		choices.Actions = append(choices.Actions, *actions[name])
	}
	return choices, nil
}
