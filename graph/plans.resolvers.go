package graph

import (
	"context"

	"interlock/graph/generated"
	"interlock/server/facts"
	"interlock/server/kernel"
)

func (r *frozenSignalResolver) Capability(ctx context.Context, obj *kernel.Signal) (string, error) {
	return facts.SignalCapability, nil
}

func (r *Resolver) FrozenSignal() generated.FrozenSignalResolver { return &frozenSignalResolver{r} }

type frozenSignalResolver struct{ *Resolver }
