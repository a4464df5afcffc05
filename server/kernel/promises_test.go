package kernel_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"interlock/server/kernel"
	"interlock/server/kernel/kerneltest"
)

// The seed is fixed so that a run is repeatable. Pass -rapid.seed and -rapid.checks to look further.
func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "1500")
	_ = flag.Set("rapid.nofailfile", "true")
}

func TestRandomCommandsKeepEveryPromise(t *testing.T) {
	t.Parallel()
	reached := map[string]bool{}
	rapid.Check(t, func(t *rapid.T) {
		for _, entry := range kerneltest.Run(t) {
			if s := entry.Step; s != nil {
				reason, _, _ := strings.Cut(string(s.After.Decision.Reason), ":")
				for _, seen := range []any{s.After.State, s.After.Stale, s.After.Attention, reason, fmt.Sprint(s.Command.Kind, s.Dispatches())} {
					reached[fmt.Sprint(seen)] = true
				}
				for name, seen := range map[string]bool{
					"surged": len(s.After.Decision.Surged) > 0, "resubmitted": s.After.ResubmittedAs != nil, "undone": s.After.ReversedBy != nil,
					"an approved remedy": s.After.Plan.Origin != nil && s.After.Approval != nil && s.Dispatches(),
					"an observed limit":  s.After.State == kernel.Observed && reason == "HARD_LIMIT",
				} {
					reached[name] = reached[name] || seen
				}
			}
		}
	})

	// The promises mean little unless the histories come near breaking them.
	for _, want := range []any{
		kernel.Executed, kernel.FailedNotExecuted, kernel.FailedEffectUnknown, kernel.Indeterminate,
		kernel.PolicyError, kernel.NotAuthorized, "HARD_LIMIT", kernel.ResourceBusy, kernel.HumanDenied, kernel.Withdrawn,
		kernel.DeadlinePassed, kernel.AgentNotEntitled, kernel.FactsUnavailable, kernel.FactsChanged, kernel.CommandChanged,
		kernel.QuorumLost, kernel.TargetChanged, kernel.GrantUnreported, kernel.EffectAfterRefund, kernel.EffectDisproved,
		fmt.Sprint(kernel.Decide, true), fmt.Sprint(kernel.Use, true), fmt.Sprint(kernel.Join, false),
		"surged", "resubmitted", "undone", "an approved remedy", "an observed limit",
	} {
		if !reached[fmt.Sprint(want)] && !t.Failed() {
			t.Errorf("no history reached %v", want)
		}
	}
}
