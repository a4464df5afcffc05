package kernel

import (
	"slices"
	"strings"

	"interlock/server/policy"
)

// Effect is what policy and limits make of a plan.
type Effect string

// The effects.
const (
	Deny            Effect = "DENY"
	RequireApproval Effect = "REQUIRE_APPROVAL"
	Eligible        Effect = "ELIGIBLE"
)

// Reason is why a request was denied.
type Reason string

// The reasons, besides HardLimit.
const (
	PolicyError   Reason = "POLICY_ERROR"
	NotAuthorized Reason = "NOT_AUTHORIZED"
	ResourceBusy  Reason = "RESOURCE_BUSY"
	HumanDenied   Reason = "HUMAN_DENIED"
	Withdrawn     Reason = "WITHDRAWN"
)

const hardLimitPrefix = "HARD_LIMIT:"

// HardLimit is the reason for a request that a limit had no room for.
func HardLimit(id string) Reason { return Reason(hardLimitPrefix + id) }

// Limit returns the id of the limit behind a HardLimit reason.
func (r Reason) Limit() (string, bool) { return strings.CutPrefix(string(r), hardLimitPrefix) }

// Decision is an effect, and what led to it.
type Decision struct {
	// Blocking is the rules that denied: those that failed, or else the plain forbids.
	Blocking []string `json:"blocking,omitempty"`
	Effect   Effect   `json:"effect"`
	Needs    []Need   `json:"needs,omitempty"`
	Notice   string   `json:"notice,omitempty"` // a blocking rule's @message
	Reason   Reason   `json:"reason,omitempty"`
	Rules    []string `json:"rules,omitempty"`  // every rule that matched, sorted
	Surged   []string `json:"surged,omitempty"` // the limits that had room only because of a surge
	// WrongPath says that the agent was not given the operation's path.
	WrongPath bool `json:"wrong_path,omitzero"`
}

// Chief returns the id of the one rule or limit that best accounts for the effect, if any does.
func (d *Decision) Chief() string {
	switch limit, limited := d.Reason.Limit(); {
	case limited:
		return limit
	case len(d.Blocking) > 0:
		return d.Blocking[0]
	case len(d.Needs) > 0:
		return d.Needs[0].Rule + d.Needs[0].Limit
	case d.Effect == Eligible:
		return d.Rules[0]
	default:
		return ""
	}
}

// Need is a demand for approval, by a rule or by a review limit.
type Need struct {
	Count int    `json:"count"`
	Group string `json:"group,omitempty"` // that the people must be in
	Limit string `json:"limit,omitempty"`
	Rule  string `json:"rule,omitempty"`
}

// judge decides a plan by the rules, the limits and the claims, in that order.
func (k *Kernel) judge(plan *Plan, op *policy.Operation) Decision {
	v := k.bundles[plan.Agent.SpaceID].Evaluate(plan.query(op))
	d := Decision{Effect: Deny, Rules: ruleIDs(v.Permits, v.Forbids, v.Approvals), WrongPath: !plan.Agent.MayUse(plan.Path)}
	if len(v.Errors) > 0 {
		d.Reason, d.Blocking = PolicyError, ruleIDs(v.Errors)
		return d
	}
	if d.WrongPath || len(v.Permits) == 0 || len(v.Forbids) > 0 {
		d.Reason, d.Blocking, d.Notice = NotAuthorized, ruleIDs(v.Forbids), firstMessage(v.Forbids)
		return d
	}

	var needs []Need
	var surged []string
	for _, rule := range v.Approvals {
		needs = append(needs, Need{Count: rule.Approvals, Group: rule.Approvers, Rule: rule.ID})
	}
	target, profile := plan.Facts.Resource.TargetID, plan.profile(plan.Agent.Groups, false)
	for _, limit := range k.limits[plan.Agent.SpaceID] {
		switch use := k.Ledger.useWith(gauge{limit, plan.Agent.Observing}, target, profile); {
		case use <= limit.Max:
		case use <= k.ceiling(plan.CreatedAt, limit, plan.Agent.SpaceID).Max():
			surged = append(surged, limit.ID)
		case limit.Review:
			needs = append(needs, Need{Count: 1, Limit: limit.ID})
		default:
			d.Reason = HardLimit(limit.ID)
			return d
		}
	}

	if k.Ledger.Claimed(target) {
		d.Reason = ResourceBusy
		return d
	}
	// Two spaces may declare the same limit.
	if d.Effect, d.Needs, d.Surged = Eligible, slices.Compact(needs), slices.Compact(surged); len(needs) > 0 {
		d.Effect = RequireApproval
	}
	return d
}

// query is what the rules see of a plan. The caller's claims are not in it.
func (p *Plan) query(op *policy.Operation) policy.Query {
	r := &p.Facts.Resource
	q := policy.Query{
		Agent: p.Agent.Name, Groups: p.Agent.Groups, Space: p.Agent.Space, Operation: op, Arguments: p.Request.Arguments,
		Resource: r.Name, Account: r.Account.Name, Facts: r.Facts,
		Compromise: p.Compromise, CompromiseHighest: p.CompromiseHighest, Time: p.CreatedAt,
	}
	if i := p.Facts.Incident; i != nil {
		q.Incident = &policy.Incident{ID: i.ID, Status: i.Status, Severity: i.Severity}
	}
	return q
}

func ruleIDs(lists ...[]*policy.Rule) []string {
	var ids []string
	for _, rules := range lists {
		for _, rule := range rules {
			ids = append(ids, rule.ID)
		}
	}
	slices.Sort(ids)
	return ids
}

func firstMessage(rules []*policy.Rule) string {
	for _, rule := range rules {
		if rule.Message != "" {
			return rule.Message
		}
	}
	return ""
}
