package replay

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"interlock/server/fault"
	"interlock/server/kernel"
	"interlock/server/policy"
)

// Verdict is what a candidate makes of a request: a kernel.Effect, or one of these.
type Verdict string

// The verdicts that are not effects.
const (
	Refused     Verdict = "REFUSED"            // it would be turned away before any rule
	NotRecorded Verdict = "FACTS_NOT_RECORDED" // the log lacks facts that the candidate needs
)

// Change is a decision that a candidate would make otherwise, or cannot make.
type Change struct {
	Admission
	From   kernel.Effect `json:"from"`
	To     Verdict       `json:"to"`
	Rules  []string      `json:"rules"`  // responsible
	Limits []string      `json:"limits"` // responsible
	Cause  string        `json:"cause"`  // in words, the same for all decisions that change alike
	Detail string        `json:"detail,omitempty"`
}

// difference returns nil if two decisions come to the same for the caller and for approvers.
func difference(was, now *kernel.Decision) *Change {
	if was.Effect == now.Effect && maps.Equal(quorum(was), quorum(now)) {
		return nil
	}
	c := &Change{To: Verdict(now.Effect)}
	switch {
	case now.Effect == kernel.Eligible && unpermitted(was):
		c.Rules = now.Rules
		c.Cause = "permitted by " + c.names()
	case now.Effect == kernel.Eligible:
		c.Cause = "no longer " + c.blame(was)
	case unpermitted(now):
		c.Rules = slices.DeleteFunc(slices.Clone(was.Rules), func(id string) bool { return slices.Contains(now.Rules, id) })
		c.Cause = "no rule permits it"
		if len(c.Rules) > 0 {
			c.Cause += "; no longer matches " + c.names()
		}
	case was.Effect == now.Effect:
		c.Cause = c.blame(now) + ", for other approvals than before"
	default:
		c.Cause = c.blame(now)
	}
	return c
}

// quorum returns how many approvals a decision needs from each group.
func quorum(d *kernel.Decision) map[string]int {
	if len(d.Needs) == 0 {
		return nil
	}
	most := map[string]int{}
	for _, need := range d.Needs {
		most[need.Group] = max(most[need.Group], need.Count)
	}
	return most
}

func unpermitted(d *kernel.Decision) bool {
	return d.Reason == kernel.NotAuthorized && len(d.Blocking) == 0 && !d.WrongPath
}

// blame takes the rules and limits that stopped a request, and says how they did.
func (c *Change) blame(d *kernel.Decision) string {
	c.Rules = d.Blocking
	if limit, ok := d.Reason.Limit(); ok {
		c.Limits = []string{limit}
	}
	for _, need := range d.Needs {
		if need.Rule != "" {
			c.Rules = append(c.Rules, need.Rule)
		} else {
			c.Limits = append(c.Limits, need.Limit)
		}
	}
	switch {
	case d.Effect == kernel.RequireApproval:
		return "held by " + c.names()
	case d.Reason == kernel.PolicyError:
		return "denied by an error in " + c.names()
	case d.Reason == kernel.ResourceBusy:
		return "denied because its target is busy"
	case d.WrongPath && len(c.Rules) == 0:
		return "denied because the agent may not use the operation's path"
	default:
		return "denied by " + c.names()
	}
}

func (c *Change) names() string {
	var names []string
	for _, id := range c.Rules {
		names = append(names, "rule "+id)
	}
	for _, id := range c.Limits {
		names = append(names, "limit "+id)
	}
	return strings.Join(names, ", ")
}

// undecided explains a request that the candidate would not decide. A plan
// keeps only the facts that its own contract used, so a want of others says
// nothing of what was known at the time.
func undecided(recorded *kernel.Execution, bundle *policy.Bundle, err error) *Change {
	plan, reason := recorded.Plan, string(fault.InvalidRequest)
	if refusal, ok := errors.AsType[*kernel.Refusal](err); ok {
		reason = string(refusal.Reason)
	}
	if op, err := kernel.Operation(bundle, &plan.Request); err == nil {
		if !slices.Contains(op.Accounts, plan.Facts.Resource.Account.Name) {
			return &Change{To: NotRecorded, Cause: fmt.Sprintf("%s now acts in %s, whose inventory was not recorded", op.Name, strings.Join(op.Accounts, " or "))}
		}
		if source := unheard(op.Contract, plan.Facts.Signals); source != "" {
			return &Change{To: NotRecorded, Cause: fmt.Sprintf("contract %s needs a signal from %q, and none was recorded", op.Contract.Name, source)}
		}
	}
	return &Change{To: Refused, Cause: fmt.Sprintf("%s is refused with %s", plan.Request.Operation, reason), Detail: err.Error()}
}

// unheard returns a source that a contract needs and that is not among signals.
func unheard(contract *policy.Contract, signals []kernel.Signal) string {
	if contract.Signal == nil {
		return ""
	}
	for _, source := range contract.Signal.Sources {
		if !slices.ContainsFunc(signals, func(s kernel.Signal) bool { return s.Source.Name == source }) {
			return source
		}
	}
	return ""
}
