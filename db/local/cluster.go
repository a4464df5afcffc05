package local

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

const superuser = "interlock"

// cluster is PostgreSQL's directory, and what it takes to run a server on it.
type cluster struct {
	dir       string
	socketDir string
	programs  string // the folder that holds initdb and postgres
	owner     account
}

// openCluster finds the cluster in dir, or makes one.
func openCluster(ctx context.Context, dir string) (*cluster, error) {
	version, err := os.ReadFile(filepath.Join(dir, "PG_VERSION"))
	fresh := errors.Is(err, fs.ErrNotExist)
	if err != nil && !fresh {
		return nil, err
	}
	c := &cluster{dir: dir}
	if c.programs, err = findPrograms(ctx, programFolders(), strings.TrimSpace(string(version))); err != nil {
		return nil, err
	}
	if c.owner, err = serverAccount(); err != nil {
		return nil, err
	}
	if fresh {
		if err := c.create(ctx); err != nil {
			return nil, err
		}
	}
	info, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	if !c.owner.owns(info) {
		return nil, fmt.Errorf("%s belongs to another user: run as the user who made it, or choose another data directory", dir)
	}
	// A socket's path is limited to about 100 bytes, so it cannot live in dir.
	// Naming it by inode keeps a copied or re-created cluster off this one's socket.
	stat := info.Sys().(*syscall.Stat_t)
	id := sha256.Sum256(fmt.Append(nil, c.owner.uid, stat.Dev, stat.Ino))
	c.socketDir = fmt.Sprintf("/tmp/interlock-pg-%x", id[:8])
	return c, nil
}

func (c *cluster) url() string {
	return fmt.Sprintf("postgres://%s@/postgres?host=%s&port=5432", superuser, c.socketDir)
}

// create runs initdb beside the cluster's place and then renames, so that an
// interrupted run leaves nothing that looks like a cluster.
func (c *cluster) create(ctx context.Context) error {
	abandoned, _ := filepath.Glob(filepath.Join(globQuoter.Replace(filepath.Dir(c.dir)), "postgres.new-*"))
	for _, dir := range abandoned {
		_ = os.RemoveAll(dir) // its initdb may still be writing; it is in nobody's way
	}
	draft, err := os.MkdirTemp(filepath.Dir(c.dir), "postgres.new-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	if err := c.owner.take(draft); err != nil {
		return err
	}
	dir, err := os.Open(draft)
	if err != nil {
		return err
	}
	defer dir.Close()

	ctype := "C.UTF-8"
	if runtime.GOOS == "darwin" {
		ctype = "en_US.UTF-8"
	}
	// Trust is safe here: there is no TCP listener, and only the owner can reach the socket.
	initdb := c.command(ctx, "initdb", dir, "--username="+superuser, "--auth-local=trust", "--auth-host=reject",
		"--encoding=UTF8", "--locale=C", "--lc-ctype="+ctype, "--no-instructions")
	if out, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, lastLines(out))
	}
	return os.Rename(draft, c.dir)
}

var globQuoter = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// makeSocketDir leaves a folder that only the server's account can enter.
func (c *cluster) makeSocketDir() error {
	err := os.Mkdir(c.socketDir, 0o700)
	if err == nil {
		return c.owner.take(c.socketDir)
	}
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	info, err := os.Lstat(c.socketDir)
	if err != nil {
		return err
	}
	if info.Mode() != fs.ModeDir|0o700 || !c.owner.owns(info) {
		return fmt.Errorf("%s is not a private folder of this server's: remove it and start again", c.socketDir)
	}
	return nil
}

func lastLines(text []byte) string {
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return strings.Join(lines[max(0, len(lines)-8):], "\n")
}
