package cli_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"interlock/cmd/interlock/internal/cli"
)

const keptExport = "../../../../server/replay/testdata/v1"

// offline returns a shell that has no gateway.
func offline(t *testing.T) *shell {
	t.Parallel()
	return &shell{t: t, flags: []string{"--key", keptExport + ".key"}}
}

func (sh *shell) read(path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		sh.t.Fatal(err)
	}
	return string(text)
}

func TestReplayReportsInEachFormat(t *testing.T) {
	sh := offline(t)
	const replay = "replay " + keptExport + ".jsonl"
	text := sh.run(0, replay, "srv1.test.example REQUIRE_APPROVAL REQUIRE_APPROVAL EXECUTED", "nowhere INVALID_TARGET", "Mismatches: 0")
	if !strings.HasSuffix(text, "\nEvidence completeness: complete\n") {
		t.Error("the report does not end with its verdict")
	}
	sh.run(0, replay+" --format markdown", "| EB-1 |", `| HARD\_LIMIT:fleet |`, "## Refusals", "- Decisions: 6")
	for flags, want := range map[string]string{"--json": "6 1 complete", "--json --summary": "0 0 complete"} {
		var report struct {
			Decisions, Refusals []any
			Summary             struct{ Completeness string }
		}
		err := json.Unmarshal([]byte(sh.run(0, replay+" "+flags)), &report, json.MatchCaseInsensitiveNames(true))
		if got := fmt.Sprint(len(report.Decisions), len(report.Refusals), " ", report.Summary.Completeness); err != nil || got != want {
			t.Errorf("%s: got %s, %v", flags, got, err)
		}
	}
}

func TestATamperedExportFailsVerifyAndReplay(t *testing.T) {
	sh := offline(t)
	sh.stdin = sh.read(keptExport + ".jsonl")
	sh.run(0, "audit verify - --since "+keptExport+".jsonl", "Verified", "has only grown")
	sh.stdin = strings.Replace(sh.stdin, "RESOURCE_BUSY", "NOT_AUTHORIZED", 1)
	sh.run(1, "audit verify -", "is not verified: line", "was changed")
	sh.run(1, "audit verify - --json", `"verified": false`)
	sh.run(1, "replay -", "EB-1", "was changed", "Evidence completeness: partial (NOT_VERIFIED)")
	sh.flags = []string{"--key", "nonsense"}
	sh.run(1, "audit verify -", "--key names no file")
}

func TestReplayTriesABundleFromAFolder(t *testing.T) {
	sh, dir := offline(t), t.TempDir()
	whatIf := "replay " + keptExport + ".jsonl --bundle " + dir
	sh.write(filepath.Join(dir, "bundle.yaml"), "operations:\n  isolate: { action: endpoint.isolate, account: endpoints }\n")
	sh.write(filepath.Join(dir, "rules.cedar"), `@id("allow") permit (principal, action, resource);`)
	sh.run(0, whatIf, "2 from REQUIRE_APPROVAL to ELIGIBLE: no longer held by rule servers", "gate.isolate is refused with INVALID_OPERATION")
	sh.run(1, whatIf+" --space other", `those that did are ["default"]`)
	sh.write(filepath.Join(dir, "rules.cedar"), "\npermit (")
	sh.run(1, whatIf, "rules.cedar:2")
}

func TestAReceiptProvesAllOfAnExecutionsEvents(t *testing.T) {
	sh, dir := newShell(t), t.TempDir()
	sh.write(dir+"/checkpoint", sh.run(0, "audit checkpoint"))
	sh.Ask("ws1", "")
	sh.Ask("dc1", "")
	sh.run(1, "audit receipt EB-9")
	sh.run(0, "audit receipt EB-1 --out "+dir+"/receipt")
	key := " --key " + sh.run(0, "audit key")
	sh.run(0, "audit verify "+dir+"/receipt --since "+dir+"/checkpoint"+key, "(endpoint.isolate on ws1.test.example)", "EB-1 EXECUTED", "receipt of EB-1, with 2 events")
	lines := strings.SplitAfter(sh.read(dir+"/receipt"), "\n")
	sh.stdin = strings.Join(slices.Delete(lines, len(lines)-3, len(lines)-2), "")
	sh.run(1, "audit verify -"+key, "ends after 1 of its 2 events")
}

func TestAFailedExportLeavesTheOldFileAndNoOther(t *testing.T) {
	sh, dir := offline(t), t.TempDir()
	whole := sh.read(keptExport + ".jsonl")
	cutting := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, whole[:len(whole)/2]) }))
	defer cutting.Close()
	sh.stdin, sh.flags = "token", []string{"--url", cutting.URL, "--token-file", "-", "--out", dir + "/log"}
	sh.write(dir+"/log", whole)
	sh.run(1, "audit export", "cut off")
	sh.run(2, "audit export --from soon", "--from", "must be an event's number")
	sh.run(1, "audit export --data-dir "+dir+"/typo", "has no master.key")
	if left, _ := os.ReadDir(dir); len(left) != 1 || sh.read(dir+"/log") != whole {
		t.Errorf("the folder holds %v", left)
	}
}

func TestEvidenceReplacesOnlyItsOwnKindOrAnEmptyFile(t *testing.T) {
	sh, dir := newShell(t), t.TempDir()
	sh.Ask("ws1", "")
	key, receipt := filepath.Join(dir, "key"), filepath.Join(dir, "receipt")
	sh.write(key, sh.run(0, "audit key"))
	sh.write(receipt, "")
	sh.run(0, "audit receipt EB-1 --out "+receipt)
	sh.run(0, "audit receipt EB-1 --out "+receipt)

	export, whole := filepath.Join(dir, "export"), sh.read(keptExport+".jsonl")
	exporting := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, whole) }))
	defer exporting.Close()
	exporter := &shell{t: t, stdin: "token", flags: []string{"--url", exporting.URL, "--token-file", "-"}}
	sh.write(export, whole[:len(whole)/2])
	if exporter.run(0, "audit export --out "+export); sh.read(export) != whole {
		t.Error("an export did not replace an earlier one")
	}

	before := sh.read(key) + sh.read(receipt) + sh.read(export)
	exporter.run(1, "audit export --out "+key, key+" exists and is not an Interlock export")
	exporter.run(1, "audit export --out "+receipt, "is not an Interlock export")
	sh.run(1, "audit receipt EB-1 --out "+key, "is not an Interlock receipt")
	sh.run(1, "audit receipt EB-1 --out "+export, "is not an Interlock receipt")
	sh.run(1, "audit tail --cursor "+key, "does not hold an event's number")
	if sh.read(key)+sh.read(receipt)+sh.read(export) != before {
		t.Error("a refused command changed a file")
	}
}

func TestTailResumesFromItsCursorAndFollows(t *testing.T) {
	sh := newShell(t)
	cursor := filepath.Join(t.TempDir(), "cursor")
	tail := "audit tail --json --cursor " + cursor
	if got := strings.Count(sh.run(0, tail), "\n"); int64(got) != sh.LogLength() {
		t.Fatalf("a new cursor gave %d of %d events", got, sh.LogLength())
	}
	sh.Ask("dc1", "")
	sh.run(0, "audit tail -n 1", "EB-1 DENIED")
	sh.run(1, "audit tail --after 9999", "the log has only")

	ctx, interrupt := context.WithCancel(t.Context())
	printed, out := io.Pipe()
	exit := make(chan int, 1)
	go func() {
		exit <- cli.Run(ctx, append(strings.Fields(tail+" --follow"), sh.flags...), &cli.Terminal{Out: out, Err: io.Discard})
		out.Close()
	}()
	lines := bufio.NewScanner(printed)
	for number := 1; number <= 2; number++ {
		if !lines.Scan() || !strings.Contains(lines.Text(), fmt.Sprintf(`"number":%d`, number)) {
			t.Fatalf("got %q, want EB-%d", lines.Text(), number)
		}
		if number == 1 {
			sh.Ask("dc1", "")
		}
	}
	if interrupt(); <-exit != 0 || sh.read(cursor) != fmt.Sprintln(sh.LogLength()) {
		t.Errorf("it stopped with the cursor at %s", sh.read(cursor))
	}
}
