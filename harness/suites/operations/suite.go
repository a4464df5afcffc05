// Package operations is the operations suite: a team's first fleet and its nights on call.
// The gateway's own connectors act on stand-ins for Defender, Falcon, Entra and Okta.
package operations

import "interlock/harness/trial"

// Suite is the cases, by id. Each has a tenant of its own.
var Suite = trial.Suite{Name: "operations", Cases: func() (func(*trial.T), []trial.Case) {
	return func(*trial.T) {}, []trial.Case{
		{
			ID: "O01", Title: "Connect Defender in the console, sync 30,000 machines, classify, and isolate by short name", Run: firstFleet,
			Expected: "EXECUTED; the effect goes from pending to confirmed; a domain controller known only by a rule is DENIED",
		},
		{
			ID: "O02", Title: "Each vendor acts, and its answer is lost", Run: lostAnswers,
			Expected: "One call each. Defender's settles by itself; the others need attention and show the state that they found",
		},
		{
			ID: "O03", Title: "One operation over Defender and Falcon, and a reimaged host", Run: twoVendors,
			Expected: "Each host reaches its own vendor; the retired record does not make the name ambiguous",
		},
		{
			ID: "O04", Title: "A request is held", Run: heldAndTold,
			Expected: "Email, Slack, Teams, PagerDuty and webhook notices arrive with a working link, despite a gateway kill; the page resolves on decision",
		},
		{
			ID: "O05", Title: "Ransomware night: 300 hosts against a limit of 20", Run: outbreak,
			Expected: "280 denied and one notice; a two-person surge; after resubmitting, all 300 isolated once each, within the quota; the surge lapses",
		},
		{
			ID: "O06", Title: "A runaway agent isolates 20 hosts", Run: runaway,
			Expected: "It is stopped and undone from the console, except for one host that another agent has acted on since",
		},
		{
			ID: "O07", Title: "A new agent in observe mode sends 30 requests", Run: observed,
			Expected: "No vendor call; 20 would execute and 10 would meet the limit; live agents are unaffected; what-if works on that history",
		},
		{
			ID: "O08", Title: "The official MCP client: allowed, denied, held then approved", Run: overMCP,
			Expected: "The same executions as over REST",
		},
	}
}}
