package local

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

const ownerVariable = "INTERLOCK_TEST_OWN_POSTGRES"

// TestMain doubles as another process that uses a data directory until its input ends.
func TestMain(m *testing.M) {
	dir := os.Getenv(ownerVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	server, err := Start(context.Background(), dir)
	if err == nil {
		fmt.Println(server.URL())
		_, _ = io.Copy(io.Discard, os.Stdin)
		err = server.Stop()
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func share(t *testing.T, dir string) *Server {
	t.Helper()
	server := must(Start(t.Context(), dir))(t)
	t.Cleanup(func() { check(t, server.Stop()) })
	return server
}

// startOwner runs cmd, a copy of this binary, on dir and returns its URL and its input.
func startOwner(t *testing.T, cmd *exec.Cmd, dir string) (string, io.Closer) {
	t.Helper()
	cmd.Env = append(os.Environ(), ownerVariable+"="+dir)
	stdin, stdout := must(cmd.StdinPipe())(t), must(cmd.StdoutPipe())(t)
	check(t, cmd.Start())
	t.Cleanup(func() { stdin.Close() })
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	if !strings.HasPrefix(line, "postgres://") {
		t.Fatalf("the owner said %q", line)
	}
	return strings.TrimSpace(line), stdin
}

func ask(t *testing.T, url, query string) string {
	t.Helper()
	conn := must(pgx.Connect(t.Context(), url))(t)
	defer conn.Close(t.Context())
	results := must(conn.PgConn().Exec(t.Context(), query).ReadAll())(t)
	return string(results[len(results)-1].Rows[0][0])
}

func TestDataSurvivesEveryWayOfEnding(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), strings.Repeat("a long 'name' [é] ", 8), "data")
	owner := exec.Command(must(os.Executable())(t))
	url, _ := startOwner(t, owner, dir)
	ask(t, url, `CREATE TABLE kept AS SELECT lower('É') AS word; SELECT 1`)
	check(t, owner.Process.Kill())
	_ = owner.Wait()

	resume := func(after string) *Server {
		server := share(t, dir)
		if got := ask(t, server.URL(), `SELECT word FROM kept`); got != "é" || server.URL() != url {
			t.Fatalf("after %s: read %q at %s, want é at %s", after, got, server.URL(), url)
		}
		return server
	}
	check(t, resume("its owner was killed").Stop())
	pid, _ := resume("a clean stop").cluster.postmaster()
	check(t, syscall.Kill(pid, syscall.SIGKILL))
	resume("the server was killed")
}

func TestTheLastToLeaveStopsTheServer(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first := share(t, dir)
	const started = `SELECT pg_postmaster_start_time()`
	since := ask(t, first.URL(), started)

	check(t, share(t, dir).Stop())
	third := share(t, dir)
	check(t, first.Stop())
	if now := ask(t, third.URL(), started); now != since {
		t.Fatalf("the server that started at %s was replaced at %s", since, now)
	}
	check(t, third.Stop())
	if third.cluster.answers(t.Context()) {
		t.Fatal("the server outlived its last user")
	}
}

func TestTheServerIsDurableAndPrivate(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "data")
	server := share(t, dir)
	psql := exec.Command(filepath.Join(server.cluster.programs, "psql"), "-XAt", server.URL(), "-c",
		`SELECT string_agg(current_setting(s), ',') FROM unnest('{fsync,synchronous_commit,jit,server_encoding,listen_addresses}'::text[]) s`)
	if got := string(must(psql.Output())(t)); got != "on,on,off,UTF8,\n" {
		t.Errorf("psql read the settings %q", got)
	}
	for _, folder := range []string{dir, server.cluster.dir, server.cluster.socketDir} {
		if mode := must(os.Stat(folder))(t).Mode().Perm(); mode != 0o700 {
			t.Errorf("%s has mode %o", folder, mode)
		}
	}

	check(t, server.Stop())
	check(t, os.Symlink(dir, server.cluster.socketDir))
	defer os.Remove(server.cluster.socketDir)
	if _, err := Start(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "not a private folder") {
		t.Errorf("with a link in the socket folder's place: %v", err)
	}
}

func TestAnOrdinaryUserCanRunIt(t *testing.T) {
	t.Parallel()
	user := must(serverAccount())(t)      // ourselves, unless we are root
	home := must(os.MkdirTemp("", ""))(t) //nolint:usetesting // t.TempDir's parent is closed to other users.
	defer os.RemoveAll(home)
	check(t, user.take(home))
	self := filepath.Join(home, "owner")
	check(t, exec.Command("install", "-m", "755", must(os.Executable())(t), self).Run())

	owner := exec.Command(self)
	owner.Dir, owner.SysProcAttr = home, &syscall.SysProcAttr{Credential: user.credential()}
	url, input := startOwner(t, owner, "relative data")
	if got := ask(t, url, `SELECT current_user`); got != superuser {
		t.Errorf("connected as %q", got)
	}
	check(t, input.Close())
	check(t, owner.Wait())
}

func TestAServerThatCannotStartSaysWhy(t *testing.T) {
	t.Parallel()
	if _, err := Start(t.Context(), t.TempDir(), "work_mem=plenty"); err == nil || !strings.Contains(err.Error(), "work_mem") {
		t.Fatalf("got %v, want the server's complaint", err)
	}
}

func TestAMissingPostgresSaysWhatToInstall(t *testing.T) {
	t.Parallel()
	if _, err := findPrograms(t.Context(), []string{t.TempDir()}, ""); err == nil || !strings.Contains(err.Error(), "apt-get install postgresql") {
		t.Errorf("with none installed: %v", err)
	}
	if _, err := findPrograms(t.Context(), programFolders(), "99"); err == nil || !strings.Contains(err.Error(), "postgresql-99") {
		t.Errorf("with data of another version: %v", err)
	}
}
