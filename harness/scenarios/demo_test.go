package scenarios_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"interlock/harness/rig"
)

func TestTheDemoDoesWhatItPrints(t *testing.T) {
	t.Parallel()
	d := demo{rig.StartFor(t), t}
	var line string
	d.eventually("the demo has printed its curl line", func() bool {
		line = regexp.MustCompile(`(?m)^\s*curl .*$`).FindString(d.Gateway.Log())
		return line != ""
	})
	if out := must(exec.CommandContext(t.Context(), "sh", "-c", line).Output()); !strings.Contains(string(out), `"state":"EXECUTED"`) {
		t.Fatalf("%s\n%s", line, out)
	}
	d.isolate("dc1", "T", "DENIED")
	d.approve(d.isolate("srv1", "T", "PENDING_APPROVAL"))
	d.isolate("srv1", "T", "EXECUTED")
	d.wantProvider("ws1", 1, 1)
	d.wantProvider("srv1", 1, 1)

	for _, state := range []string{"executed", "denied", "pending-approval"} {
		d.run("SAMPLE-", "execution", "list", "--state", state)
	}
	if mode := must(os.Stat(filepath.Join(d.DataDir, "demo.json"))).Mode(); mode != 0o600 {
		t.Errorf("demo.json has mode %s", mode)
	}
	d.fail("already running", "demo", "--data-dir", d.DataDir, "--listen", "127.0.0.1:0")
}

func TestTheDemoResumesWithItsTokensHistoryAndLedgerAfterKill9(t *testing.T) {
	d := start(t, "--hosts", "3", "--limit", "1")
	first, before := d.isolate("ws1", "T", "EXECUTED"), d.Demo
	d.Gateway.Kill()
	if err := d.Restart(t.Context()); err != nil {
		t.Fatal(err)
	}
	if d.Agents != before.Agents || d.Admin != before.Admin || d.isolate("ws1", "T", "EXECUTED").ExecutionID != first.ExecutionID {
		t.Fatal("it started afresh")
	}
	d.isolate("ws2", "T", "DENIED")
	d.isolate("ws4", "T", "INVALID_TARGET")
	d.isolate("ws1", "U", "EXECUTED")
	d.wantProvider("ws1", 2, 2)
}
