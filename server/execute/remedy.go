package execute

import (
	"context"

	"interlock/server/kernel"
)

// Remedy decides a request that a person makes from an original. If it may go
// ahead, its send is under way when this returns.
func (g *Gateway) Remedy(ctx context.Context, original *kernel.Plan, origin *kernel.Origin, request *kernel.Request) (*kernel.Execution, error) {
	r, err := g.sequencer.Remedy(original, origin, request)
	g.sendAside(ctx, r)
	return r.Execution, err
}
