package bench

import (
	"context"
	"errors"
	"fmt"
	"time"

	"interlock/harness/trial"
)

const (
	callsPerRound = 10
	wakeTarget    = 100 * time.Millisecond
)

// call is one row of the report. Its run prepares whatever it needs, and returns the time of the call alone.
type call struct {
	name, inputs string
	run          func(*site) time.Duration
	slow         bool // once a round is enough
	target       time.Duration
}

const (
	requests = "minimal; 16 KiB"
	pages    = "page of 1; of 200"
	fleets   = "small fleet; large"
)

var calls = []call{
	{name: "REST: execute", inputs: requests, run: (*site).execute},
	{name: "REST: re-send", inputs: requests, run: (*site).resend},
	{name: "REST: status", inputs: requests, run: (*site).status},
	{name: "Gate: grant and bare report", inputs: requests, run: (*site).gateBare},
	{name: "Gate: grant and signed report", inputs: requests, run: (*site).gateSigned},
	{name: "MCP: tools/list", inputs: "8 operations; 200", run: (*site).listTools},
	{name: "MCP: execute", inputs: requests, run: (*site).callTool},
	{name: "GraphQL: executions", inputs: pages, run: func(s *site) time.Duration { return s.list("executions", executionRow) }},
	{name: "GraphQL: inventory", inputs: pages, run: func(s *site) time.Duration { return s.list("resources", resourceRow) }},
	{name: "GraphQL: search the inventory", inputs: fleets, run: (*site).search},
	{name: "GraphQL: one execution in detail", inputs: requests, run: (*site).detail},
	{name: "GraphQL: approve, and so execute", inputs: requests, run: func(s *site) time.Duration { return approve(s.T, s.reviewer, s.hold()) }},
	{name: "Approval to a waiting caller on another replica", inputs: requests, run: (*site).wake, target: wakeTarget},
	{name: "GraphQL: preview a resubmission", inputs: "a tenth of each fleet", run: (*site).preview, slow: true},
	{name: "GraphQL: resubmit, until all are executed", inputs: "a tenth of each fleet", run: (*site).resubmit, slow: true},
	{name: "CLI: execute", inputs: fleets, run: (*site).commandExecute},
	{name: "CLI: execution list", inputs: pages, run: (*site).commandList},
}

// interfaces times each way in, by one caller, on a small installation with small inputs and a large one with large inputs.
func interfaces(ctx context.Context, opts Options) (err error) {
	small, err := startSite(ctx, opts, smallFleet)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, small.rig.Close()) }()
	large, err := startSite(ctx, opts, opts.Hosts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, large.rig.Close()) }()
	large.large = true
	return trial.Attempt(ctx, large.rig, func(t *trial.T) {
		sites := [2]*site{small, large}
		for _, s := range sites {
			s.prepare(t)
		}
		times := make([][2][]time.Duration, len(calls))
		t.Must(opts.rounds(func() error {
			for i, c := range calls {
				for n, began := 0, time.Now(); n == 0 || n < callsPerRound && !c.slow && time.Since(began) < opts.Duration; n++ {
					for size, s := range sites {
						times[i][size] = append(times[i][size], c.run(s))
					}
				}
			}
			return nil
		}))
		loads := sampleConsole(t, opts, sites)
		crowd := []*measure{{
			name: deniedRate, load: mcpRoute.load(small.mcp, "DENIED", manyCallers, domainController),
			base: newLoad(small.agent, "DENIED", manyCallers, domainController).run,
		}}
		t.Must(takeSamples(ctx, opts, crowd))

		t.Must(printMachine(ctx, opts, large.rig))
		fmt.Fprintf(opts.Out, "Small     %d hosts, %d rules\nLarge     %d hosts, %d rules; a 16 KiB request has claims, an incident and, to be executed at once, a signal\n",
			small.hosts, demoRules, large.hosts, teamRules)
		fmt.Fprintf(opts.Out, "Samples   median of up to %d, or of %d for remedies and the console\n\n", callsPerRound*opts.Rounds, opts.Rounds)
		table := newTable(opts.Out, "Call", "Inputs", "Small", "Large", "Target")
		for i, c := range calls {
			a, b, target := median(times[i][0]), median(times[i][1]), ""
			if c.target > 0 {
				target = fmt.Sprintf("%s: %s", c.target, verdict(max(a, b) <= c.target))
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", c.name, c.inputs, millis(a), millis(b), target)
		}
		t.Must(table.Flush())
		fmt.Fprintln(opts.Out)
		printMeasures(opts.Out, "MCP", "REST", crowd)
		fmt.Fprintln(opts.Out)
		t.Must(printConsole(opts.Out, loads))
	})
}
