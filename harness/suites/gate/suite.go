// Package gate is the tines-gate suite: a caller that holds its own vendor
// credential asks, acts and reports.
package gate

import "interlock/harness/trial"

// Suite is the cases, by id.
var Suite = trial.Suite{Name: "tines-gate", Cases: func() (func(*trial.T), []trial.Case) {
	s := &site{}
	return func(t *trial.T) { *s = *newSite(t, "gate") }, []trial.Case{
		{ID: "G01", Title: "JWT_SIGN shape", Expected: "Header alg and kid only, no iat, +00:00, a 64-byte signature; the gateway verifies it", Run: s.attestationShape},
		{ID: "G02", Title: "Allow", Expected: "One vendor call; EXECUTED at PROVIDER_VERIFIED; claim released", Run: s.allow},
		{ID: "G03", Title: "Deny", Expected: "DENIED; no vendor call; no charge", Run: s.deny},
		{ID: "G04", Title: "Review expires", Expected: "STALE_AUTHORIZATION; no vendor call", Run: s.reviewExpires},
		{ID: "G05", Title: "Review approved", Expected: "Approval CONSUMED; EXECUTED at PROVIDER_VERIFIED", Run: s.reviewApproved},
		{ID: "G06", Title: "Review refused", Expected: "DENIED; no vendor call", Run: s.reviewRefused},
		{ID: "G07", Title: "An allowed request again", Expected: "final, EXECUTED, already recorded; still one dispatch", Needs: []string{"G02"}, Run: s.allowAgain},
		{ID: "G08", Title: "Act window closed", Expected: "No vendor call; FAILED_NOT_EXECUTED at ATTESTED; refunded; claim released", Run: s.actWindowClosed},
		{ID: "G09", Title: "First answer lost", Expected: "REGRANTED_WITHOUT_SECRET; an administrator's statement settles it at ATTESTED", Run: s.firstAnswerLost},
		{ID: "G10", Title: "Vendor answer lost, emit_failure_event removed", Expected: "The run stops; an administrator settles it with the journal", Run: s.vendorAnswerLostUnguarded},
		{ID: "G11", Title: "Vendor answer lost", Expected: "Status 0, lookup, EXECUTED at PROVIDER_VERIFIED; one dispatch", Run: s.vendorAnswerLost},
		{ID: "G12", Title: "Another grant's secret and journal", Expected: "403 INVALID_REPORT; the grant is untouched", Run: s.anotherGrantsSecret},
		{ID: "G13", Title: "Another grant's journal", Expected: "400 INVALID_RECORD; then each settles from its own", Needs: []string{"G12"}, Run: s.anotherGrantsJournal},
		{ID: "G14", Title: "A token on the other path", Expected: "DENIED both ways, by default and by two forbids", Run: s.otherPath},
		{ID: "G15", Title: "Target outside the operation's account", Expected: "503; uncertain; no execution", Run: s.otherAccount},
		{ID: "G16", Title: "Bypass", Expected: "With the vendor token the provider acts and the gateway has no record; without it 401", Run: s.bypass},
		{ID: "G17", Title: "A new shared limit counts the past", Expected: "Two grants and three dispatches fit; then HARD_LIMIT on each path", Run: newLimit},
		{ID: "G18", Title: "One limit filled from both paths", Expected: "The 21st is denied; it frees as the window rolls", Run: sharedLimit},
		{ID: "G19", Title: "Report after its window", Expected: "409 REPORT_WINDOW_CLOSED", Run: s.lateReport},
		{ID: "G20", Title: "Bundles and seeding", Expected: "An unused contract is INVALID_COMPONENT; every shipped bundle validates; a seed that failed part-way can be run again", Run: s.seeding},
		{ID: "G21", Title: "The gateway never answers the report", Expected: "needs_administrator, REPORT_NOT_ACCEPTED", Run: s.reportUnanswered},
	}
}}
