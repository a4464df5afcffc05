// Package rig runs the built interlock binary and talks to it as its users do:
// through demo.json, HTTP and the command line. It imports no product package.
package rig

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const anyPort = "127.0.0.1:0"

// Rig is one demo, its replicas, and the temporary folder that holds their data and logs.
type Rig struct {
	Demo
	Gateway      *Process // the first gateway
	MockProvider *Process // nil in the demo, which holds its own
	DataDir      string

	binary    string
	dir       string
	flags     []string
	processes []*Process
}

// Start runs `interlock demo` with these flags, in a new folder and on a free
// port, and returns once it is ready. An empty binary means Binary's.
func Start(ctx context.Context, binary string, flags ...string) (*Rig, error) {
	r, err := newRig(binary, flags)
	if err != nil {
		return nil, err
	}
	if err := r.startDemo(ctx, anyPort); err != nil {
		_ = r.Close() // it would only repeat err
		return nil, err
	}
	return r, nil
}

func newRig(binary string, flags []string) (_ *Rig, err error) {
	if binary == "" {
		if binary, err = Binary(); err != nil {
			return nil, err
		}
	}
	dir, err := os.MkdirTemp("", "interlock-rig-")
	if err != nil {
		return nil, err
	}
	return &Rig{DataDir: filepath.Join(dir, "data"), binary: binary, dir: dir, flags: flags}, nil
}

// Path returns a place in the rig's folder.
func (r *Rig) Path(name string) string { return filepath.Join(r.dir, name) }

// Restart stops the demo if it is still running, and starts it again on the same data and address.
func (r *Rig) Restart(ctx context.Context) error {
	if err := r.Gateway.Stop(); err != nil {
		return err
	}
	return r.startDemo(ctx, strings.TrimPrefix(r.URL, "http://"))
}

func (r *Rig) startDemo(ctx context.Context, address string) error {
	_, stale := readDemo(r.DataDir)
	p, err := r.Launch(nil, slices.Concat([]string{"demo", "--data-dir", r.DataDir, "--listen", address}, r.flags)...)
	if err != nil {
		return err
	}
	r.Gateway = p
	return p.await(ctx, func(ctx context.Context) bool {
		demo, written := readDemo(r.DataDir)
		if !written.After(stale) {
			return false
		}
		r.Demo, p.URL = demo, demo.URL
		return ready(ctx, p.URL)
	})
}

// Replica runs `interlock serve` beside the demo, and returns once it is ready.
func (r *Rig) Replica(ctx context.Context, flags ...string) (*Process, error) {
	return r.listen(ctx, nil, slices.Concat([]string{"serve", "--data-dir", r.DataDir, "--database-url", r.DatabaseURL, "--listen", anyPort}, flags)...)
}

// Command prepares a client command, to run with a token.
func (r *Rig) Command(ctx context.Context, token string, args ...string) *exec.Cmd {
	cmd := r.command(ctx, args)
	cmd.Env = append(cmd.Env, "INTERLOCK_URL="+r.URL, "INTERLOCK_TOKEN="+token)
	return cmd
}

// CLI runs a client command as the administrator, and returns its standard output.
func (r *Rig) CLI(ctx context.Context, args ...string) ([]byte, error) {
	return r.CLIAs(ctx, r.AdminToken, args...)
}

// CLIAs is CLI with another token.
func (r *Rig) CLIAs(ctx context.Context, token string, args ...string) ([]byte, error) {
	cmd := r.Command(ctx, token, args...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return out, fmt.Errorf("interlock %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
}

// Logs returns what every process has printed, oldest process first.
func (r *Rig) Logs() string {
	var all strings.Builder
	for _, p := range r.processes {
		fmt.Fprintf(&all, "--- interlock %s at %s\n%s", p.cmd.Args[1], p.URL, p.Log())
	}
	return all.String()
}

// Close stops every process, the private PostgreSQL included, and removes the folder.
func (r *Rig) Close() error {
	var failures []error
	for _, p := range slices.Backward(r.processes) {
		failures = append(failures, p.Stop())
	}
	// PostgreSQL outlives a killed demo, until the next command that uses its directory has ended.
	if _, err := os.Stat(filepath.Join(r.DataDir, "postgres", "postmaster.pid")); err == nil {
		_, err := r.CLI(context.Background(), "migrate", "--data-dir", r.DataDir)
		failures = append(failures, err)
	}
	return errors.Join(append(failures, os.RemoveAll(r.dir))...)
}

// Launch starts the binary in the background, with more environment variables. It ends with the rig.
func (r *Rig) Launch(env []string, args ...string) (*Process, error) {
	cmd := r.command(context.Background(), args)
	cmd.Env = append(cmd.Env, env...)
	p, err := launch(cmd, r.dir)
	if err == nil {
		r.processes = append(r.processes, p)
	}
	return p, err
}

// command leaves out the user's own settings, which may name a real gateway or database.
func (r *Rig) command(ctx context.Context, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, r.binary, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "INTERLOCK_") })
	return cmd
}

func ready(ctx context.Context, url string) bool {
	answer, err := Client{URL: url}.Do(ctx, http.MethodGet, "/health/ready", nil)
	return err == nil && answer.Status == http.StatusOK
}
