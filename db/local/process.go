package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// startTimeout leaves room for recovery after a crash.
const startTimeout = 5 * time.Minute

var settings = []string{
	"listen_addresses=", "port=5432", "unix_socket_permissions=0700",
	"fsync=on", "synchronous_commit=on", "jit=off", "timezone=UTC", "log_timezone=UTC",
	"max_connections=300", "shared_buffers=256MB", "work_mem=16MB", "random_page_cost=1.1",
	"wal_buffers=16MB", "min_wal_size=256MB", "max_wal_size=2GB", "checkpoint_timeout=15min",
	// A failed statement's text and values can hold secrets.
	"log_checkpoints=off", "log_error_verbosity=terse", "log_min_error_statement=panic",
}

// command prepares one of PostgreSQL's programs to work in dir, which it
// inherits as descriptor 3 along with any lock on it.
func (c *cluster) command(ctx context.Context, program string, dir *os.File, args ...string) *exec.Cmd {
	path := dir.Name()
	if c.owner.borrowed && runtime.GOOS == "linux" {
		// The account may not be able to walk down to dir, and root's folders
		// are not ours to open up. Through the descriptor it need not.
		path = "/proc/self/fd/3"
	}
	cmd := exec.CommandContext(ctx, filepath.Join(c.programs, program), append([]string{"-D", path}, args...)...)
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=/usr/bin:/bin", "LC_ALL=C"}
	cmd.ExtraFiles = []*os.File{dir}
	// A session of its own keeps Ctrl-C from reaching the server before the gateway has drained.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: c.owner.credential()}
	return cmd
}

// claim returns the cluster's directory, locked, or nil if a server is running on it.
func (c *cluster) claim() (*os.File, error) {
	dir, err := os.Open(c.dir)
	if err != nil {
		return nil, err
	}
	if free, err := tryLock(dir, syscall.LOCK_EX); !free {
		dir.Close()
		return nil, err
	}
	return dir, nil
}

// ensureRunning waits until a server answers. One that is found running may be
// on its way up or down, so the question is asked afresh each time round.
func (c *cluster) ensureRunning(ctx context.Context, overrides []string) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := c.makeSocketDir(); err != nil {
		return err
	}
	launched := false
	return poll(ctx, func() (bool, error) {
		dir, err := c.claim()
		if err != nil {
			return false, err
		}
		if dir == nil {
			return c.answers(ctx), nil
		}
		defer dir.Close()
		if launched {
			log, _ := os.ReadFile(c.logPath())
			return false, fmt.Errorf("postgres exited; %s ends:\n%s", c.logPath(), lastLines(log))
		}
		launched = true
		return false, c.launch(context.WithoutCancel(ctx), dir, overrides)
	})
}

func (c *cluster) logPath() string { return c.dir + ".log" }

func (c *cluster) launch(ctx context.Context, dir *os.File, overrides []string) error {
	// The lock proves that our last server is gone. PostgreSQL would judge by
	// its process id, which a zombie or another program may have by now.
	if _, ours := c.postmaster(); ours {
		_ = os.Remove(filepath.Join(c.dir, "postmaster.pid")) // postgres reports what is left in its way
	}
	_ = os.Remove(filepath.Join(c.socketDir, ".s.PGSQL.5432.lock"))

	log, err := os.OpenFile(c.logPath(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	args := []string{"-k", c.socketDir}
	for _, setting := range slices.Concat(settings, overrides) {
		args = append(args, "-c", setting)
	}
	cmd := c.command(ctx, "postgres", dir, args...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	go cmd.Wait() //nolint:errcheck // Only reaps it: the lock tells when it has ended, and the log why.
	return nil
}

func (c *cluster) answers(ctx context.Context) bool {
	conn, err := pgconn.Connect(ctx, c.url())
	return err == nil && conn.Close(ctx) == nil
}

// postmaster returns the process id that the cluster's last server wrote down,
// and whether that server was started by this package.
func (c *cluster) postmaster() (pid int, ours bool) {
	text, _ := os.ReadFile(filepath.Join(c.dir, "postmaster.pid"))
	lines := strings.Split(string(text), "\n")
	pid, err := strconv.Atoi(lines[0])
	return pid, err == nil && pid > 0 && slices.Contains(lines, c.socketDir)
}

// shutDown asks for PostgreSQL's fast shutdown, and waits for its last process to end.
func (c *cluster) shutDown(ctx context.Context) error {
	asked := false
	return poll(ctx, func() (bool, error) {
		dir, err := c.claim()
		if err != nil {
			return false, err
		}
		if dir != nil {
			_ = os.Remove(c.socketDir) // an empty folder, made again at the next start
			return true, dir.Close()
		}
		if pid, ours := c.postmaster(); ours && !asked {
			asked = true
			if err := syscall.Kill(pid, syscall.SIGINT); err != nil && !errors.Is(err, syscall.ESRCH) {
				return false, err
			}
		}
		return false, nil
	})
}
