package kerneltest

import (
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"interlock/server/kernel"
	"interlock/server/policy"
)

// execution is the kernel's, with what the model remembers of it.
type execution struct {
	*kernel.Execution
	agent     *agent
	host      *kernel.Facts // as it is now
	frozen    kernel.Facts  // as it was when asked for
	operation string
	approvals []uuid.UUID
	charge    *charge
	// A remedy has these.
	origin              *kernel.Origin
	original            *execution
	resubmitted, undone bool
	askedAt             int // its place in the history
}

// charge is the model's ledger entry.
type charge struct {
	target, agent, space, account uuid.UUID
	groups                        []string
	role                          string
	approved, lifts, observed     bool
	changedAt                     int // its place in the history
	state                         kernel.ChargeState
	confirmedAt                   time.Time
}

func (e *execution) wouldCharge() *charge {
	r := &e.host.Resource
	return &charge{
		target: r.TargetID, agent: e.agent.ID, space: e.agent.SpaceID, account: r.Account.ID,
		groups: e.agent.Groups, role: r.Facts.Role, state: kernel.Unresolved,
		lifts: e.operation == "lift", observed: e.agent.Observing,
	}
}

func (e *execution) verdict(facts *kernel.Facts) string {
	if e.operation != "corroborated" {
		return ""
	}
	return facts.Signals[0].Verdict
}

func (w *world) inDoubt(e *execution) bool {
	r := &e.host.Resource
	return r.Sources[0].Revoked || !r.FreshUntil.IsZero() && !w.now.Before(r.FreshUntil) ||
		e.verdict(e.host) == "Unmapped" || e.verdict(e.host) != "" && w.now.Sub(e.host.Signals[0].ObservedAt) >= signalAge
}

// unchanged reports whether what a reviewer saw is still so.
func (w *world) unchanged(e *execution) bool {
	then, now := &e.frozen.Resource, &e.host.Resource
	return e.agent.entitled() && !w.overtaken(e) && !w.inDoubt(e) && then.Version == now.Version && then.Facts.Role == now.Facts.Role &&
		*then.Facts.Criticality == *now.Facts.Criticality && e.verdict(&e.frozen) == e.verdict(e.host)
}

// judge returns the reason to deny a request now, or else the approvals that it needs.
func (w *world) judge(e *execution) (reason kernel.Reason, needs []kernel.Need) {
	facts := e.host.Resource.Facts
	switch {
	case *facts.Criticality == 4:
		return kernel.PolicyError, nil
	case *facts.Criticality == 0, facts.Role == "domain_controller" && e.operation != "lift",
		strings.HasPrefix(e.operation, "gate.") && !slices.Contains(e.agent.Paths, policy.PathGate):
		return kernel.NotAuthorized, nil
	case e.operation == "lift":
		if facts.Role == "server" {
			needs = append(needs, kernel.Need{Count: 1})
		}
	case facts.Role == "server":
		needs = append(needs, kernel.Need{Count: 1})
	case facts.Role == "":
		needs = append(needs, kernel.Need{Count: 2, Group: "leads"})
	}
	if e.verdict(e.host) == "None" {
		needs = append(needs, kernel.Need{Count: 1})
	}

	next := e.wouldCharge()
	for owner, limits := range w.limits {
		for _, l := range limits {
			switch binds := owner == next.space || l.scope != "space" && l.scope != "agent"; {
			case !binds || !w.exceeds(l, next):
			case l.review:
				needs = append(needs, kernel.Need{Count: 1})
			case reason == "" || kernel.HardLimit(l.id) < reason:
				reason = kernel.HardLimit(l.id)
			}
		}
	}
	if reason == "" && w.claimed(next.target) {
		reason = kernel.ResourceBusy
	}
	return reason, needs
}

func (w *world) claimed(target uuid.UUID) bool {
	return slices.ContainsFunc(w.charges(), func(c *charge) bool { return c.target == target && c.state == kernel.Unresolved })
}

func (w *world) charges() (all []*charge) {
	for _, e := range w.executions {
		if e.charge != nil {
			all = append(all, e.charge)
		}
	}
	return all
}

// exceeds reports whether a limit would be over its maximum with one more charge.
func (w *world) exceeds(l limit, next *charge) bool {
	most := w.most(l, next.space)
	counts := func(c *charge) bool {
		live := c.state == kernel.Unresolved || c.state != kernel.Nonexecution && w.now.Sub(c.confirmedAt) < l.window
		return live && !c.lifts && (next.observed || !c.observed) && (l.role == "" || c.role == "" || c.role == l.role) && (!l.review || !c.approved)
	}
	over := func(shares func(*charge) bool) bool {
		executions, targets := 0, map[uuid.UUID]bool{}
		for _, c := range append(w.charges(), next) {
			if counts(c) && shares(c) {
				executions, targets[c.target] = executions+1, true
			}
		}
		return counts(next) && (len(targets) > most || l.executions && executions > most)
	}
	if l.scope == "group" {
		return slices.ContainsFunc(next.groups, func(group string) bool {
			return over(func(c *charge) bool { return slices.Contains(c.groups, group) })
		})
	}
	return over(func(c *charge) bool {
		return map[string]bool{"tenant": true, "space": c.space == next.space, "agent": c.agent == next.agent, "account": c.account == next.account}[l.scope]
	})
}

// quorum reports whether enough people who are still entitled have approved.
func (w *world) quorum(e *execution, needs []kernel.Need) bool {
	return !slices.ContainsFunc(append(needs, kernel.Need{Count: 1}), func(need kernel.Need) bool {
		count := 0
		for _, p := range w.people {
			if !p.removed && slices.Contains(e.approvals, p.ID) && (need.Group == "" || slices.Contains(p.Groups, need.Group)) {
				count++
			}
		}
		return count < need.Count
	})
}
