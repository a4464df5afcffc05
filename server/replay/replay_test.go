package replay_test

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"interlock/server/audit"
	"interlock/server/kernel"
	"interlock/server/kernel/kerneltest"
	"interlock/server/replay"
)

func TestAnyHistoryReplaysAsCompleteFromAnyStartingPoint(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		h := history(kerneltest.Run(t))
		log := sign(h.events())
		for _, skipped := range append(rapid.SliceOfN(rapid.IntRange(1, len(h)), 4, 4).Draw(t, "starts"), 0) {
			got := run(log.Export(int64(skipped+1), log.Size(), 0, h[:skipped].state()...), log.Key)
			if !got.Complete() {
				t.Fatalf("after %d events: %v", skipped, got.Problems)
			}
			checkReport(t, h[skipped:], got)
		}
	})
}

// checkReport wants each admission once, in order, in the state that the history left it.
func checkReport(t *rapid.T, h history, got *findings) {
	var want, listed []string
	states, refusals := map[string]kernel.State{}, 0
	for _, e := range h {
		if e.Refusal != nil {
			refusals++
		}
		if s := e.Step; s != nil {
			if states[s.After.Ref()] = s.After.State; s.Before == nil {
				want = append(want, fmt.Sprint(s.After.Ref(), s.After.Decision.Effect, s.After.Decision.Effect))
			}
		}
	}
	outcomes := map[string]replay.Outcome{}
	for _, d := range got.decisions {
		if d.Was != outcomes[d.Ref] || d.State != states[d.Ref] {
			t.Fatalf("%+v follows the outcome %q, and should be %s", d, outcomes[d.Ref], states[d.Ref])
		}
		if outcomes[d.Ref] = d.Outcome; d.Was == "" {
			listed = append(listed, fmt.Sprint(d.Ref, d.Recorded, d.Reproduced))
		}
	}
	for _, outcome := range outcomes {
		got.Outcomes[outcome]--
	}
	miscounted := slices.ContainsFunc(slices.Collect(maps.Values(got.Outcomes)), func(n int64) bool { return n != 0 })
	if !slices.Equal(listed, want) || len(got.refusals) != refusals || miscounted {
		t.Fatalf("listed %v and %d refusals, with totals off by %v; want %v and %d", listed, len(got.refusals), got.Outcomes, want, refusals)
	}
}

func TestReplayKnowsEveryKindThatIsNotInformational(t *testing.T) {
	t.Parallel()
	declared, checked := regexp.MustCompile(`Kind\s*=\s*"(\w+\.[\w.]+)"`), 0
	for _, path := range must(filepath.Glob("../*/*.go")) {
		for _, match := range declared.FindAllSubmatch(must(os.ReadFile(path)), -1) {
			if kind := audit.Kind(match[1]); !kind.Informational() {
				checked++
				if got := runSigned([][]byte{bare(kind, false, 1)}); slices.Contains(got.Gaps, replay.UnknownKind) {
					t.Errorf("%s declares %s, which replay does not know", path, kind)
				}
			}
		}
	}
	if checked < 9 {
		t.Errorf("only %d kinds were found in the source", checked)
	}
}

func bare(kind audit.Kind, informational bool, seq int) []byte {
	return fmt.Appendf(nil, `{"at":"2099-01-01T00:00:00Z","data":{},"informational":%t,"kind":%q,"seq":%d,"tenant":%q}`, informational, kind, seq, kerneltest.Tenant)
}

func TestAnUnknownKindSpoilsReplayOnlyIfItIsNotInformational(t *testing.T) {
	t.Parallel()
	events := slices.Clip(example(1).events())
	if got := runSigned(append(events, bare("weather.noted", true, len(events)+1))); !got.Complete() {
		t.Errorf("an informational kind gave %v", got.Problems)
	}
	if got := runSigned(append(events, bare("limit.raised", false, len(events)+1))); !slices.Equal(got.Gaps, []replay.Gap{replay.UnknownKind}) {
		t.Errorf("a kind that matters gave %v", got.Problems)
	}
}

// A gateway with another rule would sign records that this kernel does not make.
func TestAHistoryFromAKernelWithOtherRulesIsAMismatch(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ ours, theirs string }{
		"it gives limits another reason": {`"reason":"HARD_LIMIT:limit0"`, `"reason":"RESOURCE_BUSY"`},
		"it lets one person do for two":  {`"count":2`, `"count":1`},
		"it passes over a reservation":   {`"RESERVED",`, ``},
		"it refunds what was done":       {`"charge":"CONFIRMED"`, `"charge":"NONEXECUTION"`},
		"it ignores a forbid":            {`"role":"workstation"},"id"`, `"role":"domain_controller"},"id"`},
	} {
		events, at := [][]byte(nil), -1
		for n := 0; at < 0; n++ {
			events = example(n).events()
			at = slices.IndexFunc(events, func(e []byte) bool {
				return bytes.Contains(e, []byte(c.ours)) && !bytes.Contains(e, []byte(`"recheck"`)) && !bytes.Contains(e, []byte(`"reopened"`))
			})
		}
		events[at] = bytes.Replace(events[at], []byte(c.ours), []byte(c.theirs), 1)
		got := runSigned(events)
		flagged := slices.ContainsFunc(got.decisions, func(d *replay.Decision) bool { return !d.Matches })
		if got.Mismatches == 0 || !flagged || got.Problems[0].Gap != replay.Mismatch || got.Problems[0].Seq != int64(at+1) {
			t.Errorf("%s, in event %d: got %v", name, at+1, got.Problems)
		}
	}
}

func TestARangeWithoutItsOpeningStateIsPartial(t *testing.T) {
	t.Parallel()
	log := sign(example(1).events())
	if got := run(log.Export(3, log.Size(), 0), log.Key); got.Completeness != "partial" || got.Gaps[0] != replay.PriorHistory {
		t.Errorf("got %v", got.Problems)
	}
}

func TestASignedActivationWithOtherFilesIsRefused(t *testing.T) {
	t.Parallel()
	events := example(1).events()
	events[1] = bytes.Replace(events[1], []byte("domain_controller"), []byte("server"), 1)
	if got := runSigned(events); got.Complete() || !strings.Contains(got.Problems[0].String(), "INVALID_EVENT at line 5, event 2: the files given") {
		t.Errorf("got %v", got.Problems)
	}
}

func TestASignedRecordThatLacksAnyPartNeverPanics(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		h := history(kerneltest.Run(t))
		events := h.events()
		at := rapid.IntRange(0, len(events)-1).Draw(t, "event")
		var event map[string]any
		_ = json.Unmarshal(events[at], &event)
		for part, depth := event["data"].(map[string]any), rapid.IntRange(1, 3).Draw(t, "depth"); len(part) > 0; depth-- {
			key := rapid.SampledFrom(slices.Sorted(maps.Keys(part))).Draw(t, "key")
			inner, _ := part[key].(map[string]any)
			if depth == 1 || len(inner) == 0 {
				delete(part, key)
				break
			}
			part = inner
		}
		events[at] = must(json.Marshal(event, json.Deterministic(true)))
		if got := runSigned(events); !got.Complete() && got.Problems[0].Seq <= int64(at) {
			t.Fatalf("event %d was forged, and the first problem is %v", at+1, got.Problems[0])
		}
		whatIf(sign(events), h[0].Activation.Space.String(), h[0].Activation.Files)
	})
}

// The file came from a real gateway. Once a version is released its file is
// never made again: every later version must read it as it is.
func TestTheKeptExportStillVerifiesAndReplays(t *testing.T) {
	t.Parallel()
	got := run(must(os.ReadFile("testdata/v1.jsonl")), must(audit.ParseKey(string(must(os.ReadFile("testdata/v1.key"))))))
	want := map[replay.Outcome]int64{replay.Executed: 2, replay.NotExecuted: 2, replay.Pending: 1, replay.Unresolved: 1}
	if !got.Complete() || got.Refusals != 1 || !maps.Equal(got.Outcomes, want) {
		t.Errorf("got %+v", got.Summary)
	}
}

func TestASurgeByOnePersonOrOneThatIsMissingSpoilsTheReplay(t *testing.T) {
	t.Parallel()
	for n := 0; ; n++ {
		h := example(n)
		if !slices.ContainsFunc(h, func(e kerneltest.Entry) bool { return e.Step != nil && len(e.Step.After.Decision.Surged) > 0 }) {
			continue
		}
		if got := runSigned(slices.DeleteFunc(slices.Clone(h), func(e kerneltest.Entry) bool { return e.Raised != nil }).events()); got.Mismatches == 0 {
			t.Errorf("with no surges: %+v", got.Summary)
		}
		for _, e := range h {
			if e.Raised != nil {
				e.Raised.ConfirmedBy = e.Raised.ProposedBy
			}
		}
		if got := runSigned(h.events()); got.Complete() || got.Mismatches == 0 {
			t.Errorf("with one person: %+v", got.Summary)
		}
		return
	}
}
