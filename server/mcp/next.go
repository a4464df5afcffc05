package mcp

import (
	"interlock/server/execute"
	"interlock/server/fault"
	"interlock/server/kernel"
)

const (
	noWayRound = "Do not retry it, rephrase it, change its reference or reach the same end another way."
	poll       = "Call execution_status with this execution_id and wait_seconds: 20."
	sameAgain  = "call again with exactly the same arguments, reference included, which can never act twice."
)

// afterExecution tells a model what to do about an execution. No caller's or vendor's text goes into it.
func afterExecution(v *execute.View) string {
	switch {
	case v.ReversedBy != nil:
		return "This was done, and a person has since had it undone. Do not ask for it again, with any reference, unless a person tells you to."
	case v.ResubmittedAs != nil:
		return "A person has sent this request again for you. Do not ask again yourself: call execution_status with resubmitted_as as the execution_id."
	}
	switch v.State {
	case kernel.Observed:
		return "Nothing was done: this agent is in observe mode, and observed.effect is only what would have been decided. Do not report it as done. " +
			noWayRound + " If it is needed, tell a person."
	case kernel.Executed:
		return afterEffect(v.Effect)
	case kernel.Denied:
		if v.Denial == "busy" {
			return "Nothing was done: another action on this target is unsettled. If this is still needed in a minute, ask once more with a new reference; then tell a person."
		}
		return "Denied, and nothing was done. This is final. " + noWayRound + " Tell a person the request_ref and the notice."
	case kernel.PendingApproval:
		if *v.ApprovalState == kernel.ApprovalApproved {
			return "Approved, and not yet done. Wait a few seconds, then " + sameAgain
		}
		return "Nothing has been done yet: a person must approve it, and you cannot. Pass on the approval_url. " + poll +
			" Do not ask again with a new reference."
	case kernel.DispatchCommitted:
		return afterCommit(v)
	case kernel.Indeterminate:
		return "It may or may not have happened, and the gateway is finding out. Do not ask again with a new reference. " + poll +
			" If it stays like this, tell a person the request_ref."
	case kernel.StaleAuthorization:
		return "Nothing was done: the approval ran out or the facts changed. Check that it is still needed, and if so ask once more with a new reference."
	case kernel.FailedNotExecuted:
		return "It failed, and nothing was done. The same reference will only return this answer. Tell a person the request_ref; do not retry in a loop."
	default:
		return "It failed, and may have had an effect all the same. Do not retry. Tell a person to check the target, and give the request_ref."
	}
}

func afterEffect(effect kernel.Progress) string {
	switch effect {
	case kernel.Pending:
		return "The provider took the command and is still carrying it out. Do not ask again. execution_status shows when the effect is confirmed."
	case kernel.Failed:
		return "The provider took the command and then failed to carry it out. Do not report it as done, and do not retry. Tell a person the request_ref."
	default:
		return "Done. Do not ask again. Quote the request_ref when you report it."
	}
}

func afterCommit(v *execute.View) string {
	if v.Checkpoint == nil {
		return "It is under way, and its outcome is not known yet. Do not ask again with a new reference. " + poll
	}
	return "This is a grant, and the gateway sends nothing. If it has a report_secret, act on it exactly once before act_expires_at, " +
		"and report to POST /v1/executions/" + v.ExecutionID.String() + "/outcome. If it has none, it was granted before: do not act, and tell a person."
}

func afterRefusal(e *fault.Error) string {
	switch kernel.RefusalReason(e.Reason) {
	case kernel.InvalidOperation:
		return "Nothing was done. Call list_actions, and use an operation and arguments exactly as it lists them. If none does what was asked, tell a person."
	case kernel.InvalidTarget:
		return "Nothing was done: the inventory has no single target of that name. If you have its full name or provider id, use that. Never guess or try similar names; tell a person."
	case kernel.InvalidContext:
		return "Nothing was done: a fact that this needs is missing or stale, and what you claim cannot supply it. Never invent an incident id. " +
			"It may yet arrive, so ask once more in a minute with the same reference; then tell a person."
	}
	switch e.Code {
	case fault.InvalidRequest, fault.TooLarge:
		return "Nothing was done. Correct what the detail names and call again, keeping the same reference."
	case fault.InvalidContinuation:
		return "Call execution_status again without the continuation."
	case fault.NotFound:
		return "Use an execution_id that execute returned to you. If it is lost, the same request with the same reference returns it."
	case fault.IdempotencyConflict:
		return "Nothing new was done: that reference or key already names another request. Send the first one unchanged to see its result. Use a new one only for an action that is really new."
	case fault.Stopped:
		return "Nothing was done: a person has stopped this on purpose. " + noWayRound + " Tell a person."
	case fault.Busy, fault.Unavailable:
		return "Wait a few seconds, or retry_after_seconds if that is given, then " + sameAgain + " After three tries, tell a person."
	default:
		return "Nothing was done, and asking again will not help until this is put right. Tell a person the detail."
	}
}

func afterListing(actions []execute.Action) string {
	if len(actions) == 0 {
		return "This agent has no operations. Tell a person."
	}
	return "Call execute with one of these as operation_ref. Being listed does not mean that it is allowed: each request is decided when it is made."
}
