package replay_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"interlock/server/audit"
	"interlock/server/audit/audittest"
	"interlock/server/kernel"
	"interlock/server/kernel/kerneltest"
	"interlock/server/policy"
	"interlock/server/replay"
)

func whatIf(log *audittest.Log, space string, files policy.Files) *replay.Impact {
	candidate := replay.Candidate{Space: space, Bundle: must(policy.Compile(files))}
	export := bytes.NewReader(log.Export(1, log.Size(), 0))
	return must(replay.WhatIf(context.Background(), export, audit.Trust{Key: log.Key}, candidate, func(*replay.Change) error { return nil }))
}

func TestAnUnchangedBundleChangesNothing(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		h := history(kerneltest.Run(t))
		first := h[rapid.IntRange(0, 1).Draw(t, "space")].Activation
		replaced := func(e kerneltest.Entry) bool {
			return e.Activation != nil && e.Activation.Space == first.Space && e.Activation.Bundle.Hash != first.Bundle.Hash
		}
		if i := slices.IndexFunc(h, replaced); i >= 0 {
			h = h[:i]
		}
		if got := whatIf(sign(h.events()), first.Space.String(), first.Files); !got.Complete() || len(got.Totals) > 0 {
			t.Fatalf("got %+v", got)
		}
	})
}

const (
	operation = "operations:\n  isolate: { action: endpoint.isolate, account: endpoints }\n"
	permit    = `@id("allow") permit (principal, action, resource);`
	onIsolate = ` forbid (principal, action == Action::"endpoint.isolate", resource) when { resource.role == "server" };`
)

func limited(most int, more string) string {
	return fmt.Sprintf("%slimits:\n  - { id: fleet, actions: [endpoint.isolate], scope: tenant, window: 1h, max: %d %s }\n", operation, most, more)
}

func bundle(yaml, cedar string) policy.Files {
	return policy.Files{"bundle.yaml": yaml, "rules.cedar": cedar}
}

// burst isolates two servers and then eight workstations, under a limit of five.
func burst() history {
	files, k, now := bundle(limited(5, ""), permit), kernel.New(policy.MaxWindow), time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	k.Activate(uuid.Max, must(policy.Compile(files)))
	h := history{{At: now, Activation: &kerneltest.Activation{Space: uuid.Max, Files: files, Bundle: k.Bundle(uuid.Max)}}}
	take := func(before *kernel.Execution, c kernel.Command) *kernel.Execution {
		step := must(k.Apply(now, before, c))
		k.Commit(step)
		h = append(h, kerneltest.Entry{At: now, Step: step})
		return step.After
	}
	for i, role := range append([]string{"server", "server"}, slices.Repeat([]string{"workstation"}, 8)...) {
		e := take(nil, kernel.Command{Kind: kernel.Admit, Timing: kernel.Timing{Send: 30}, Proposal: &kernel.Proposal{
			TenantID: kerneltest.Tenant, ExecutionID: uuid.New(), Number: int64(i + 1),
			Agent:   kernel.Agent{SpaceID: uuid.Max, Paths: []policy.Path{policy.PathExecute}},
			Request: kernel.Request{Operation: "isolate", Target: kernel.Target{Kind: kernel.ByHostname, Value: "host"}},
			Facts: kernel.Facts{Resource: kernel.Resource{
				TargetID: uuid.New(), Account: kernel.Account{Name: "endpoints", Type: policy.Endpoint}, Facts: policy.Facts{Role: role},
			}},
		}})
		if e.Dispatch != nil {
			take(e, kernel.Command{Kind: kernel.Settle, Finding: &kernel.Finding{Witness: kernel.Gateway, Outcome: kernel.Done, Tier: kernel.ProviderVerified}})
		}
	}
	return h
}

func TestWhatIfNamesTheCauseAndKeepsTheCandidatesOwnLedger(t *testing.T) {
	t.Parallel()
	log := sign(burst().events())
	const freed = "2 DENY>ELIGIBLE no longer denied by limit fleet"
	under := func(contract string) string {
		return strings.Replace(limited(5, ""), "endpoints }", "endpoints, contract: c }", 1) + "contracts:\n  c:\n    " + contract + "\n"
	}
	for name, c := range map[string]struct {
		files policy.Files
		want  string
	}{
		"a lower limit":     {bundle(limited(2, ""), permit), "3 ELIGIBLE>DENY denied by limit fleet"},
		"a higher limit":    {bundle(limited(7, ""), permit), freed},
		"a review limit":    {bundle(limited(5, ", on_exceed: review"), permit), "5 DENY>REQUIRE_APPROVAL held by limit fleet"},
		"a new forbid":      {bundle(limited(5, ""), permit+`@id("servers")`+onIsolate), "2 ELIGIBLE>DENY denied by rule servers; " + freed},
		"a new approval":    {bundle(limited(5, ""), permit+`@id("servers") @approval("1")`+onIsolate), "2 ELIGIBLE>REQUIRE_APPROVAL held by rule servers; " + freed},
		"a narrower permit": {bundle(limited(5, ""), strings.Replace(permit, ";", " when { resource.criticality == 0 };", 1)), "5 ELIGIBLE>DENY no rule permits it; no longer matches rule allow"},
		"a renamed rule":    {bundle(limited(5, ""), strings.Replace(permit, "allow", "let", 1)), ""},
		"a lost operation":  {bundle(strings.Replace(operation, "isolate:", "contain:", 1), permit), "5 ELIGIBLE>REFUSED isolate is refused with INVALID_OPERATION"},
		"a needed incident": {bundle(under("incident: required"), permit), "5 ELIGIBLE>REFUSED isolate is refused with INVALID_CONTEXT"},
		"an unheard source": {bundle(under("signal: { sources: [edr], verdicts: { High: compromised } }"), permit), `5 ELIGIBLE>FACTS_NOT_RECORDED contract c needs a signal from "edr"`},
		"another inventory": {bundle(strings.Replace(operation, "endpoints", "servers", 1), permit), "5 ELIGIBLE>FACTS_NOT_RECORDED isolate now acts in servers"},
	} {
		var totals []string
		for _, total := range whatIf(log, uuid.Max.String(), c.files).Totals {
			totals = append(totals, fmt.Sprintf("%d %s>%s %s", total.Count, total.From, total.To, total.Cause))
		}
		// A candidate that decides nothing says the same of the five that were denied.
		if got := strings.Join(totals, "; "); got != c.want && (!strings.Contains(c.want, "_") || !strings.HasPrefix(got, c.want)) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
	if whatIf(log, "typo", bundle(operation, permit)).CheckSpace() == nil {
		t.Error("a space that never had a bundle was accepted")
	}
}
