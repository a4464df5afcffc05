package bench

import (
	"context"
	"errors"
	"fmt"
	"text/tabwriter"
	"time"

	"interlock/harness/rig"
)

const (
	smallHistory = 10_000
	asksPerRound = 3
	viewTarget   = 50 * time.Millisecond
	// Below this, the difference between two times is noise that nobody can see.
	instant = 10 * time.Millisecond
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
	{"One execution with its timeline", `{ execution(id: "EB-5000") { ref timeline { seq kind actor transitions } limits { used } } }`},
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
	{"by execution", page("auditEvents", `filter: {execution: "EB-5000"}`, `{ seq }`)},
	{"Receipt", `{ receipt(execution: "EB-5000") }`},
}

// console times what the console asks of GraphQL, on a small history and then on a large one.
func console(ctx context.Context, opts Options) (err error) {
	fmt.Fprintln(opts.Progress, "Starting the demo.")
	r, err := startLoaded(ctx, opts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	made := newHistory(r)
	var sizes [2]int
	var times [2][]time.Duration
	for i, size := range []int{smallHistory, opts.Decisions} {
		if err := made.growTo(ctx, size, opts.Progress); err != nil {
			return err
		}
		sizes[i] = made.size()
		if times[i], err = timeViews(ctx, rig.Client{URL: r.URL, Token: r.AdminToken}, asksPerRound*opts.Rounds); err != nil {
			return err
		}
	}
	if err := printMachine(ctx, opts, r); err != nil {
		return err
	}
	fmt.Fprintf(opts.Out, "Samples   median of %d\n\n", asksPerRound*opts.Rounds)
	table := tabwriter.NewWriter(opts.Out, 0, 0, 3, ' ', 0)
	fmt.Fprintf(table, "View\t%d executions\t%d executions\tWithin 2× or %s, and under %s\n", sizes[0], sizes[1], instant, viewTarget)
	for i, view := range views {
		small, large, verdict := times[0][i], times[1][i], "MISSED"
		if large <= min(max(2*small, instant), viewTarget) {
			verdict = "met"
		}
		fmt.Fprintf(table, "%s\t%.1f ms\t%.1f ms\t%s\n", view.name, small.Seconds()*1000, large.Seconds()*1000, verdict)
	}
	return table.Flush()
}

func timeViews(ctx context.Context, admin rig.Client, asks int) (medians []time.Duration, err error) {
	for _, view := range views {
		times := make([]time.Duration, asks)
		for i := range times {
			start := time.Now()
			if err := admin.GraphQL(ctx, view.query, nil, nil); err != nil {
				return nil, fmt.Errorf("%s: %w", view.name, err)
			}
			times[i] = time.Since(start)
		}
		medians = append(medians, median(times))
	}
	return medians, nil
}
