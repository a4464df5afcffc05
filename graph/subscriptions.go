package graph

import (
	"context"
	"net/http"
	"reflect"

	"github.com/99designs/gqlgen/graphql/handler/transport"

	"interlock/graph/model"
	"interlock/server/kernel"
)

// subscriptions streams only to a client that accepts nothing else. Many list
// text/event-stream among other types, and would get their queries as events.
type subscriptions struct{ transport.SSE }

func (s subscriptions) Supports(r *http.Request) bool {
	return r.Header.Get("Accept") == "text/event-stream" && s.SSE.Supports(r)
}

// followExecution reads an execution again whenever the log moves, and sends it if it differs.
func (r *Resolver) followExecution(ctx context.Context, first *kernel.Execution) (<-chan *model.Execution, error) {
	ctx, cancel := context.WithCancel(ctx)
	changes, err := r.Changes.Follow(ctx, caller(ctx))
	if err != nil {
		cancel()
		return nil, err
	}
	views := make(chan *model.Execution)
	go func() {
		defer func() { cancel(); close(views) }()
		var told *kernel.Status
		for range changes {
			e, err := r.activity().Execution(ctx, caller(ctx), first.Plan.ExecutionID.String())
			if err != nil {
				return
			}
			if !reflect.DeepEqual(told, &e.Status) {
				select {
				case views <- new(model.NewExecution(e)):
					told = &e.Status
				case <-ctx.Done():
				}
			}
		}
	}()
	return views, nil
}
