package kernel

import (
	"fmt"
	"slices"
	"strings"

	"interlock/server/policy"
)

// Explain says, for people, why an execution is in its state. It names rules
// and limits, so an agent must not see it.
func (e *Execution) Explain() string {
	if doubt := e.doubt(); doubt != "" {
		return attention[doubt]
	}
	switch e.State {
	case Denied:
		return e.explainDenial()
	case Observed:
		return "Its agent was in observe mode, so nothing was done. " + e.explainObserved()
	case PendingApproval:
		return e.explainWait()
	case DispatchCommitted:
		if e.Plan.Path == policy.PathGate {
			return "The agent holds a grant and has not reported yet."
		}
		return "The command is being sent."
	case StaleAuthorization:
		return staleness[e.Stale]
	default:
		return e.explainOutcome()
	}
}

func (e *Execution) explainObserved() string {
	switch e.Decision.Effect {
	case Deny:
		return "It would have been denied. " + e.explainDenial()
	case RequireApproval:
		return "It would have been held: " + e.Decision.explainNeeds() + "."
	default:
		return "It would have gone ahead."
	}
}

func (e *Execution) explainWait() string {
	switch {
	case e.Approval.State != ApprovalApproved:
		return "It is held: " + e.Decision.explainNeeds() + "."
	case e.Plan.Path == policy.PathGate:
		return "It is approved, and the agent has yet to come for its grant."
	default:
		return "It is approved, and will be sent when the account's send rate has room."
	}
}

func (e *Execution) explainOutcome() string {
	switch {
	case e.Dispatch.Already:
		return "The target was already in that state, or on its way there."
	case e.Effect() == Pending:
		return "The vendor took the command, and has not finished yet."
	default:
		return outcomes[e.Dispatch.Outcome]
	}
}

// doubt returns why the state is not the whole story. Late evidence stays true
// after a person has acknowledged it, and so outlasts Attention.
func (e *Execution) doubt() Attention {
	disproves := func(h Heard) bool { return h.Refused && h.Tier == ProviderVerified }
	switch {
	case e.Charge == Confirmed && e.Dispatch.Outcome.refunds():
		return EffectAfterRefund
	case e.State == Executed && slices.ContainsFunc(e.Dispatch.Heard, disproves):
		return EffectDisproved
	case e.Effect() == Failed:
		return EffectFailed
	default:
		return e.Attention
	}
}

func (e *Execution) explainDenial() string {
	d := &e.Decision
	if id, ok := d.Reason.Limit(); ok {
		return fmt.Sprintf("The limit %s had no room.", id)
	}
	switch {
	case d.Reason == HumanDenied:
		return e.Approval.Votes[len(e.Approval.Votes)-1].Name + " refused it."
	case d.Reason == Withdrawn:
		return "The agent withdrew it."
	case d.Reason == ResourceBusy:
		return "Another action on the same target was still unsettled."
	case d.Reason == PolicyError:
		return fmt.Sprintf("A rule could not be evaluated: %s.", strings.Join(d.Blocking, ", "))
	case len(d.Blocking) > 0:
		return fmt.Sprintf("It is forbidden by %s.", strings.Join(d.Blocking, ", "))
	case d.WrongPath:
		return fmt.Sprintf("The agent %s may not use the %s path.", e.Plan.Agent.Name, e.Plan.Path)
	default:
		return "No rule permits it."
	}
}

func (d *Decision) explainNeeds() string {
	var parts []string
	for _, n := range d.Needs {
		people := "one approval"
		if n.Count > 1 {
			people = fmt.Sprintf("%d approvals", n.Count)
		}
		switch {
		case n.Limit != "":
			parts = append(parts, fmt.Sprintf("the limit %s is full, so it needs %s", n.Limit, people))
		case n.Group != "":
			parts = append(parts, fmt.Sprintf("%s needs %s from %s", n.Rule, people, n.Group))
		default:
			parts = append(parts, fmt.Sprintf("%s needs %s", n.Rule, people))
		}
	}
	return strings.Join(parts, "; ")
}

var staleness = map[Staleness]string{
	DeadlinePassed:   "Its approval deadline passed.",
	AgentNotEntitled: "While it was held, the agent was disabled, moved or put in observe mode, or its token revoked, or the person who asked for it removed.",
	FactsUnavailable: "A fact that it rested on went stale or was withdrawn while it was held.",
	FactsChanged:     "The facts about its target changed while it was held.",
	CommandChanged:   "Its operation changed, or its target was acted on, while it was held.",
	QuorumLost:       "Its approvals no longer satisfied the rules when it was used.",
	TargetChanged:    "The target had changed at the provider, which did nothing.",
}

var attention = map[Attention]string{
	OutcomeUnknown:    "Nothing proves yet whether the action happened. It still counts against limits and holds its target.",
	GrantUnreported:   "The agent took a grant and never reported. It still counts against limits and holds its target.",
	EffectAfterRefund: "It was settled as not executed, but later evidence shows that the action happened.",
	EffectDisproved:   "The agent reported the action as done, but the provider's journal says that it was not.",
	EffectFailed:      "The vendor took the command, but could not carry it out.",
	EffectOverdue:     "The vendor took the command over an hour ago, and has not finished. The target may be offline.",
}

var outcomes = map[Outcome]string{
	Done:            "The action was carried out.",
	TargetNotFound:  "The provider does not know the target, and did nothing.",
	Cancelled:       "The command was cancelled before it ran.",
	NotSent:         "The provider could not be reached, and nothing was sent.",
	Refused:         "The vendor refused the command, and did nothing.",
	ReportedFailure: "The agent reported a failure, and the effect is unknown.",
	WrittenOff:      "An administrator wrote it off, and the effect is unknown.",
}
