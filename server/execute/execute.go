package execute

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"time"

	"github.com/google/uuid"

	"interlock/server/fault"
	"interlock/server/kernel"
	"interlock/server/policy"
	"interlock/server/sequencer"
	"interlock/server/wire"
)

// MaxWait is the longest that a caller may ask to wait for a pending answer to change.
const MaxWait = time.Minute

// Execute decides a request and, if it may go ahead, sends it or grants it.
// The same request always returns the same execution.
func (g *Gateway) Execute(ctx context.Context, caller sequencer.Caller, request *kernel.Request, wait time.Duration) (*View, error) {
	secret := "ilr_" + rand.Text() // It is used only if the request leads to a grant.
	admit := func() (sequencer.Result, error) {
		return g.sequencer.Admit(caller, request, wire.Hash([]byte(secret)))
	}
	r, err := admit()
	if err != nil {
		return nil, err
	}

	if r.Plan.Path == policy.PathExecute {
		if r.Duty != nil {
			r, err = g.send(ctx, r)
		} else {
			r, err = g.awaitSend(ctx, r)
		}
		if err == nil {
			r, err = g.awaitChange(ctx, r, wait)
		}
		if err != nil {
			return nil, err
		}
		return g.View(r.Execution), nil
	}

	if r.State != kernel.DispatchCommitted {
		before := r.Seq
		if r, err = g.awaitChange(ctx, r, wait); err == nil && r.Seq != before && ctx.Err() == nil {
			r, err = admit() // A caller who is still here takes its grant.
		}
		if err != nil {
			return nil, err
		}
	}
	return g.viewWithGrant(r, secret)
}

// Status returns an agent's execution, never with a grant.
func (g *Gateway) Status(ctx context.Context, caller sequencer.Caller, id uuid.UUID, continuation string, wait time.Duration) (*View, error) {
	r, err := g.readOwn(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	if continuation != "" && !hmac.Equal([]byte(continuation), []byte(g.continuation(r.Execution))) {
		return nil, fault.New(fault.InvalidContinuation, "the continuation is not the one given for %s; send that one, or none", r.Ref())
	}
	if r, err = g.awaitChange(ctx, r, wait); err != nil {
		return nil, err
	}
	return g.View(r.Execution), nil
}

// Withdraw ends a request that is waiting for approval.
func (g *Gateway) Withdraw(caller sequencer.Caller, id uuid.UUID) (*View, error) {
	r, err := g.sequencer.Withdraw(caller, id)
	if err != nil {
		return nil, err
	}
	return g.View(r.Execution), nil
}
