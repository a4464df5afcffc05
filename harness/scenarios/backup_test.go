package scenarios_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"interlock/harness/rig"
)

func (d demo) postgres(program string, args ...string) {
	d.t.Helper()
	if out, err := exec.CommandContext(d.t.Context(), must(rig.PostgresProgram(program)), args...).CombinedOutput(); err != nil {
		d.t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

// These are the steps of docs/operations.md.
func TestADumpAndTheMasterKeyRestoreEverything(t *testing.T) {
	d := start(t, "--hosts", "3", "--limit", "3")
	done, held := d.isolate("ws1", "T", "EXECUTED"), d.isolate("srv1", "T", "PENDING_APPROVAL")
	before := d.write("before.txt", d.run("", "audit", "checkpoint"))
	d.postgres("pg_dump", "--format=custom", "--file", d.Path("interlock.dump"), d.DatabaseURL)
	d.isolate("dc1", "not in the backup", "DENIED")
	after := d.write("after.txt", d.run("", "audit", "checkpoint"))

	restored, folder := strings.Replace(d.DatabaseURL, "/postgres?", "/restored?", 1), t.TempDir()
	d.postgres("createdb", "--maintenance-db", d.DatabaseURL, "--template=template0", "--encoding=UTF8", "restored")
	d.postgres("pg_restore", "--single-transaction", "--no-owner", "--no-privileges", "--dbname", restored, d.Path("interlock.dump"))
	export := []string{"audit", "export", "--data-dir", folder, "--database-url", restored, "--out", d.Path("log.jsonl")}
	d.fail("has no master.key", export...)
	if err := os.WriteFile(filepath.Join(folder, "master.key"), must(os.ReadFile(filepath.Join(d.DataDir, "master.key"))), 0o600); err != nil {
		t.Fatal(err)
	}
	d.run("", export...)
	d.run("", "audit", "verify", d.Path("log.jsonl"), "--key", d.LogPublicKey, "--since", before)
	d.run("Evidence completeness: complete", "replay", d.Path("log.jsonl"), "--key", d.LogPublicKey)
	d.fail("checkpoint", "audit", "verify", d.Path("log.jsonl"), "--key", d.LogPublicKey, "--since", after)

	// Tokens, passwords, requests, approvals, the provider's secrets and the ledger have all come back.
	d.URL = must(d.Replica(t.Context(), "--data-dir", folder, "--database-url", restored)).URL
	if again := d.isolate("ws1", "T", "EXECUTED"); again.ExecutionID != done.ExecutionID {
		t.Errorf("got %s, want %s", again.Answer, done.Answer)
	}
	d.wantProvider("ws1", 1, 1)
	d.approve(held)
	d.wantProvider("srv1", 1, 1)
	if next := d.isolate("ws2", "T", "EXECUTED"); next.RequestRef != "EB-3" {
		t.Errorf("the restored gateway went on with %s", next.RequestRef)
	}
	d.isolate("ws3", "T", "DENIED")
}
