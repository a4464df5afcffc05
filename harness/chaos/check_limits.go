package chaos

import (
	"maps"
	"slices"
	"time"
)

type charge struct {
	agent, host string
	confirmed   time.Time // zero while it is unresolved
}

func (c *charge) counts(now time.Time, window time.Duration) bool {
	return c.confirmed.IsZero() || now.Sub(c.confirmed) < window
}

// checkCharges keeps a ledger of its own. Use rises only when a charge is made, so it counts afresh at each.
func (c *checker) checkCharges() {
	var active limits
	ledger, charged := map[string]*charge{}, map[string]bool{}
	for _, e := range c.events {
		id, state := e.Data.Execution, e.Data.Status.Charge
		switch h := c.logged[id]; {
		case e.Kind == activated:
			active = c.bundles[e.Data.Bundle]
		case h != nil && state != "" && !charged[id]:
			maps.DeleteFunc(ledger, func(_ string, old *charge) bool { return !old.counts(e.At, max(fleetWindow, agentWindow)) })
			charged[id], ledger[id] = true, &charge{agent: h.Agent.ID, host: h.host()}
			c.checkCharge(id, e.At, ledger, active)
		case state == "NONEXECUTION":
			delete(ledger, id)
		case state == "CONFIRMED" && ledger[id] != nil && ledger[id].confirmed.IsZero():
			ledger[id].confirmed = e.At
		}
	}
}

func (c *checker) checkCharge(id string, now time.Time, ledger map[string]*charge, active limits) {
	made, executions, hosts := ledger[id], 0, map[string]bool{}
	for _, other := range ledger {
		if other.counts(now, fleetWindow) {
			executions++
		}
		if other.agent == made.agent && other.counts(now, agentWindow) {
			hosts[other.host] = true
		}
		if other != made && other.host == made.host && other.confirmed.IsZero() {
			c.fail(WithinLimits, "%s was dispatched while %s was claimed", id, made.host)
		}
	}
	if executions > active.fleet {
		c.fail(WithinLimits, "%s made %d executions for the tenant, of %d", id, executions, active.fleet)
	}
	if len(hosts) > active.agent {
		c.fail(WithinLimits, "%s made %d targets for its agent, of %d", id, len(hosts), active.agent)
	}
}

// checkEffectRate trusts nothing of the gateway's: by the provider's own clock, no window has more effects than any bundle allows.
func (c *checker) checkEffectRate() {
	most := 0
	for _, l := range c.bundles {
		most = max(most, l.fleet)
	}
	var times []time.Time
	for _, effect := range c.effects {
		times = append(times, effect.Journal.Record.At)
	}
	slices.SortFunc(times, time.Time.Compare)
	for i := most; i < len(times); i++ {
		if times[i].Sub(times[i-most]) < fleetWindow {
			c.fail(WithinLimits, "the provider made %d effects in the %s to %s", most+1, fleetWindow, times[i].Format(time.RFC3339Nano))
		}
	}
}
