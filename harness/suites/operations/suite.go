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
			ID: "O08", Title: "The official MCP client: allowed, denied, held then approved", Run: overMCP,
			Expected: "The same executions as over REST",
		},
	}
}}
