package execute

import (
	"context"
	"time"

	"interlock/server/kernel"
	"interlock/server/policy"
	"interlock/server/sequencer"
)

// awaitChange holds a pending answer until the caller would see another one.
// An approval that has just dispatched is followed to the end of its send.
func (g *Gateway) awaitChange(ctx context.Context, from sequencer.Result, wait time.Duration) (sequencer.Result, error) {
	r, err := g.await(ctx, from, min(wait, MaxWait), func(e *kernel.Execution) bool {
		return !e.State.Final() && e.State == from.State && (e.Approval == nil || e.Approval.State == from.Approval.State)
	})
	if err != nil || r.State == from.State {
		return r, err
	}
	return g.awaitSend(ctx, r)
}

// awaitSend waits for a send that someone else is making. If they have died,
// the sweep ends the wait just after the deadline.
func (g *Gateway) awaitSend(ctx context.Context, r sequencer.Result) (sequencer.Result, error) {
	return g.await(ctx, r, r.DueAt().Sub(r.Now)+time.Second, func(e *kernel.Execution) bool {
		return e.State == kernel.DispatchCommitted && e.Plan.Path == policy.PathExecute
	})
}

// await follows an execution while it is pending, for up to limit.
func (g *Gateway) await(ctx context.Context, r sequencer.Result, limit time.Duration, pending func(*kernel.Execution) bool) (sequencer.Result, error) {
	if limit <= 0 || !pending(r.Execution) {
		return r, nil
	}
	waiting, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	defer context.AfterFunc(g.closing, cancel)()

	var err error
	for err == nil && pending(r.Execution) && g.sequencer.Await(waiting, r.Plan.ExecutionID, r.Seq) {
		r, err = g.Read(ctx, r.Plan.TenantID, r.Plan.ExecutionID)
	}
	return r, err
}
