package activity

import (
	"context"
	"time"

	"interlock/db"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/kernel"
	"interlock/server/names"
)

// Observation is what an agent's requests would have met since it began to observe.
type Observation struct {
	Since                              time.Time
	WouldExecute, WouldHold, WouldDeny int64
	Causes                             []db.TallySummaryRow // by effect and rule, largest first
}

// Observation sums up an observing agent's requests.
func (r Reader) Observation(ctx context.Context, by identity.Principal, ref string) (*Observation, error) {
	agent, err := names.Agent(ctx, r.Queries, by.TenantID, ref)
	if err != nil {
		return nil, err
	}
	if agent.ObservingSince == nil {
		return nil, fault.New(fault.InvalidState, "the agent %q is not in observe mode", agent.Name)
	}
	o, bucket := &Observation{Since: *agent.ObservingSince}, "MINUTE"
	if time.Since(o.Since) > buckets["DAY"] {
		bucket = "DAY"
	}
	filter := Filter{Agent: ref, States: []kernel.State{kernel.Observed}, Since: &o.Since}
	if o.Causes, err = r.Summary(ctx, by, filter, []string{"WOULD", "RULE"}, bucket); err != nil {
		return nil, err
	}
	totals := map[kernel.Effect]*int64{kernel.Eligible: &o.WouldExecute, kernel.RequireApproval: &o.WouldHold, kernel.Deny: &o.WouldDeny}
	for _, cause := range o.Causes {
		*totals[kernel.Effect(cause.Would)] += cause.Count
	}
	return o, nil
}
