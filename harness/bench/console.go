package bench

import (
	"context"
	"errors"
	"fmt"
	"text/tabwriter"
	"time"
)

const (
	smallHistory = 10_000
	asksPerRound = 3
	viewTarget   = 50 * time.Millisecond
)

const executionRow = `{ id ref state explanation attention createdAt agent { name } action target reference decision { reason blocking } approval { state } }`

func page(field, arguments, row string) string {
	return fmt.Sprintf(`{ %s(%s) { edges { node %s } pageInfo { hasNextPage endCursor } } }`, field, arguments, row)
}

func activity(filter string) string { return page("executions", "filter: {"+filter+"}", executionRow) }

// views has a query for each list, filter and chart. A filter that matches little is the hard case, since it cannot stop early.
var views = []struct{ name, query string }{
	{"Activity", activity(``)},
	{"by a common state", activity(`states: [EXECUTED]`)},
	{"by a state that none has", activity(`states: [INDETERMINATE]`)},
	{"by a busy agent", activity(`agent: "a"`)},
	{"by an idle agent", activity(`agent: "b"`)},
	{"by an unused action", activity(`action: "identity.disable"`)},
	{"by space, agent, action and state", activity(`space: "default", agent: "a", action: "endpoint.isolate", states: [FAILED_NOT_EXECUTED]`)},
	{"by a time before any", activity(`until: "2020-01-01T00:00:00Z"`)},
	{"needing attention", activity(`needsAttention: true`)},
	{"search for a busy host", activity(`search: "dc1"`)},
	{"search for a quiet host", activity(`search: "ws7.demo.example"`)},
	{"search for what is not there", activity(`search: "case-4711"`)},
	{"search with a state that excludes it", activity(`search: "dc1", states: [EXECUTED]`)},
	{"One execution with its timeline", `{ execution(id: "EB-100") { ref timeline { seq kind actor transitions } limits { used } } }`},
	{"Approvals", page("approvals", `filter: {state: PENDING}`, `{ id state }`)},
	{"Counts in the navigation", `{ waiting { approvals attention } }`},
	{"Chart by hour and state", `{ activitySummary(by: [TIME, STATE]) { at state count } }`},
	{"Chart by agent and rule", `{ activitySummary(by: [AGENT, RULE]) { agent rule count } }`},
	{"Limit gauges and history", `{ limits { used shares { holder used freesAt } history { at used } } }`},
	{"Ledger", page("impactLedger", `filter: {}`, `{ ref state target agent }`)},
	{"of one limit", page("impactLedger", `filter: {limit: "fleet-isolation"}`, `{ ref stopsCountingAt }`)},
	{"open claims", page("impactLedger", `filter: {state: UNRESOLVED}`, `{ ref }`)},
	{"refunds", page("impactLedger", `filter: {state: NONEXECUTION}`, `{ ref }`)},
	{"Refusals", page("refusals", `first: 50`, `{ seq reason }`)},
	{"Audit log", page("auditEvents", `filter: {}`, `{ seq at kind actor { name } data }`)},
	{"by a rare kind", page("auditEvents", `filter: {kind: "bundle.activated"}`, `{ seq }`)},
	{"by execution", page("auditEvents", `filter: {execution: "EB-100"}`, `{ seq }`)},
	{"Receipt", `{ receipt(execution: "EB-100") }`},
}

// console times what the console asks of GraphQL. The two histories are asked
// in turn, so that a slow spell of the machine touches both.
func console(ctx context.Context, opts Options) (err error) {
	histories := [2]*history{{}, opts.history}
	defer func() { err = errors.Join(err, histories[0].close()) }()
	for i, size := range []int{min(smallHistory, opts.Decisions), opts.Decisions} {
		if err := histories[i].growTo(ctx, opts, size); err != nil {
			return err
		}
	}
	time.Sleep(opts.Duration) // Only the large history would still have sweeps to share the machine with.
	if err := printMachine(ctx, opts, histories[0].rig); err != nil {
		return err
	}
	fmt.Fprintf(opts.Out, "Samples   median of %d\n\n", asksPerRound*opts.Rounds)
	table := tabwriter.NewWriter(opts.Out, 0, 0, 3, ' ', 0)
	fmt.Fprintf(table, "View\t%d executions\t%d executions\tRatio\tAt most 2×, and %s\n", histories[0].size(), histories[1].size(), viewTarget)
	for _, view := range views {
		small, large, err := timeView(ctx, histories, view.query, asksPerRound*opts.Rounds)
		if err != nil {
			return fmt.Errorf("%s: %w", view.name, err)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%.1f×\t%s\n", view.name, millis(small), millis(large), large.Seconds()/small.Seconds(), verdict(large <= min(2*small, viewTarget)))
	}
	return table.Flush()
}

func timeView(ctx context.Context, histories [2]*history, query string, asks int) (small, large time.Duration, err error) {
	var times [2][]time.Duration
	for range asks {
		for i, h := range histories {
			start := time.Now()
			if err := administrator(h.rig).GraphQL(ctx, query, nil, nil); err != nil {
				return 0, 0, err
			}
			times[i] = append(times[i], time.Since(start))
		}
	}
	return median(times[0]), median(times[1]), nil
}
