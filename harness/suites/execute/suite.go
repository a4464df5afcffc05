// Package execute is the tines-execute suite: the governed action story and the
// AI caller ask, and the gateway holds the vendor's credential and acts.
package execute

import "interlock/harness/trial"

// Suite is the cases, by id.
var Suite = trial.Suite{Name: "tines-execute", Cases: func() (func(*trial.T), []trial.Case) {
	s := &site{}
	return func(t *trial.T) { *s = *newSite(t, "execute") }, []trial.Case{
		{ID: "E01", Title: "Invalid credential", Expected: "401; refused, code Invalid credentials; no execution", Run: s.invalidCredential},
		{ID: "E02", Title: "Domain controller", Expected: "DENIED; ATTEMPTED then DENIED; no journal; the console names the rule", Run: s.domainController},
		{ID: "E03", Title: "Workstation", Expected: "EXECUTED; one mutation", Run: s.workstation},
		{ID: "E04", Title: "The workstation again", Expected: "Same execution and operation; one dispatch; one RESERVED, one DISPATCH_COMMITTED", Needs: []string{"E03"}, Run: s.workstationAgain},
		{ID: "E05", Title: "Held, approved, re-sent", Expected: "No journal before the click; EXECUTED; PENDING_APPROVAL precedes RESERVED", Run: s.approved},
		{ID: "E06", Title: "Held, wait_seconds 90", Expected: "pending after three polls; one execution", Run: s.waits},
		{ID: "E07", Title: "Held, wait_seconds 0", Expected: "pending, attempts 0", Run: s.doesNotWait},
		{ID: "E08", Title: "Empty reference", Expected: "MISSING_REFERENCE; the gateway is never called", Run: s.emptyReference},
		{ID: "E09", Title: "Unknown hostname", Expected: "503 four times; uncertain, attempts 3, EXECUTION_UNAVAILABLE; no execution", Run: s.unknownHost},
		{ID: "E10", Title: "Pending outcome", Expected: "approval_state PENDING; approval_url opens that request after sign-in", Run: s.pendingLink},
		{ID: "E11", Title: "Reviewer denies; same reference", Expected: "DENIED, approval DENIED; no reservation, no journal", Run: s.refused},
		{ID: "E12", Title: "AI caller, allowed", Expected: "The ticket's reference is kept through Send to Story; EXECUTED", Run: s.triageAllowed},
		{ID: "E13", Title: "AI caller, domain controller", Expected: "DENIED", Run: s.triageDenied},
		{ID: "E14", Title: "AI caller, held", Expected: "Same pending execution; attempts 0; state and URL kept", Run: s.triageHeld},
		{
			ID: "E15", Title: "Administrator's view", Run: s.administrator,
			Expected: "Sees held requests and cannot decide, in the page or the API; they show under All spaces and Last hour, and not under another space; the drawer states the precondition class",
		},
		{
			ID: "E16", Title: "Journals and transitions", Needs: []string{"E02", "E04", "E05", "E11", "E12", "E13", "E14"}, Run: s.journals,
			Expected: "Each executed one has an authentic journal with one mutation; each denied one has none",
		},
		{ID: "E17", Title: "One limit of 20, filled by HTTP and by story", Expected: "All executed; the next from each is HARD_LIMIT; repeats charge nothing; the ledger shows 20", Run: sharedLimit},
		{ID: "E18", Title: "Undecided past the deadline", Expected: "expired; STALE_AUTHORIZATION, approval EXPIRED; no charge", Run: s.undecided},
		{ID: "E19", Title: "Malformed hostname", Expected: "refused, INVALID_REQUEST", Run: s.malformedHost},
		{ID: "E20", Title: "429 throughout", Expected: "Six identical requests; uncertain, RETRIES_EXHAUSTED", Run: s.throttled},
		{ID: "E21", Title: "Name resolution fails", Expected: "uncertain, TRANSPORT_UNCERTAIN", Run: s.unresolvable},
		{ID: "E22", Title: "Answer lost after the effect, then re-sent", Expected: "uncertain, then final EXECUTED; one dispatch, one charge", Run: s.answerLost},
		{ID: "E23", Title: "Frozen command sent straight to the provider", Expected: "401 with no token, and with the agent's", Needs: []string{"E03"}, Run: s.bypass},
		{ID: "E24", Title: "The provider acts, and its answer is lost", Expected: "INDETERMINATE; recovery settles EXECUTED; one dispatch", Run: s.providerAnswerLost},
		{ID: "E25", Title: "Approval from a signed-out 375 px phone", Expected: "Link, sign-in, approve; nothing overflows", Run: s.phone},
		{ID: "E26", Title: "Target changes between decision and send", Expected: "STALE_AUTHORIZATION; no mutation; refunded", Run: s.targetChanges},
	}
}}
