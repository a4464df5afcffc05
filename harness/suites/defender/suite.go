// Package defender is the defender suite: the real producer reads a stand-in
// for Defender, and its signals decide what an agent may isolate unattended.
package defender

import "interlock/harness/trial"

// Suite is the cases, by id. Those up to D12 build one history, and count its requests.
var Suite = trial.Suite{Name: "defender", Cases: func() (func(*trial.T), []trial.Case) {
	s := &site{}
	return func(t *trial.T) { s.prepare(t, "defender", "") }, []trial.Case{
		{ID: "D01", Title: "Provider id not in inventory", Expected: "503; audit INVALID_TARGET", Run: s.unknownTarget},
		{ID: "D02", Title: "Isolation with no signal policy", Expected: "200 EXECUTED, EB-1", Run: s.withoutSignals},
		{ID: "D03", Title: "Before the producer runs", Expected: "503; audit INVALID_CONTEXT; no approval", Run: s.noSignal},
		{ID: "D04", Title: "Verdict None", Expected: "202 PENDING_APPROVAL, EB-2", Needs: []string{"D02"}, Run: s.quiet},
		{ID: "D05", Title: "Verdict Medium", Expected: "200 EXECUTED, EB-3; no approval", Needs: []string{"D04"}, Run: s.compromised},
		{ID: "D06", Title: "Medium on the domain controller", Expected: "200 DENIED, EB-4", Needs: []string{"D05"}, Run: s.compromisedController},
		{
			ID: "D07", Title: "Signals in the console", Needs: []string{"D06"}, Run: s.inTheConsole,
			Expected: "The approver sees no_detection, MDE lab and resource_compromise.v1; the drawer shows Medium, 1000 of 1000, the producer and both times; neither shows mde_machine_id",
		},
		{ID: "D08", Title: "A held request outlives its signal", Expected: "The signal bounds the deadline; both references get STALE_AUTHORIZATION, EXPIRED; no Approve button", Needs: []string{"D06"}, Run: s.signalBoundsDeadline},
		{ID: "D09", Title: "Producer stopped past freshness", Expected: "503; audit INVALID_CONTEXT", Needs: []string{"D08"}, Run: s.producerStopped},
		{ID: "D10", Title: "Page open, source revoked, Approve clicked", Expected: "EB-5; STALE_AUTHORIZATION, INVALIDATED; no dispatch", Needs: []string{"D09"}, Run: s.revokedWhileHeld},
		{ID: "D11", Title: "Request after revocation", Expected: "503, INVALID_CONTEXT; the producer logs INVALID_SOURCE and exits 2", Needs: []string{"D10"}, Run: s.afterRevocation},
		{ID: "D12", Title: "Mutations", Expected: "workstation-01 1, workstation-02 1, domain controller 0", Needs: []string{"D11"}, Run: s.mutations},
		{ID: "D14", Title: "Medium, then None, on one host", Expected: "EXECUTED, then PENDING_APPROVAL; replay reproduces both, the second as pending", Run: verdictFalls},
		{ID: "D15", Title: "Through the Execute story, with signals over HTTPS", Expected: "final, pending, final; no signal is refused; the signal bundle returns to VALIDATED", Run: throughTheStory},
		{ID: "D17", Title: "Verdict High; a verdict with no mapping", Expected: "EXECUTED; 503 INVALID_CONTEXT", Run: otherVerdicts},
		{ID: "D16", Title: "Replay past informational events", Expected: "Complete, with label events and a kind that replay does not know", Run: replayInformational},
		// This one stops the gateway, so it comes last.
		{
			ID: "D13", Title: "Export from the database, and replay", Needs: []string{"D01", "D03", "D12"}, Run: s.replayFromTheDatabase,
			Expected: "Complete; two ELIGIBLE and executed, two REQUIRE_APPROVAL and one DENY, not executed; four refusals apart",
		},
	}
}}
