package rig

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

const (
	readyTimeout = 2 * time.Minute
	stopTimeout  = time.Minute
	pollInterval = 20 * time.Millisecond
)

// Process is one running copy of the binary.
type Process struct {
	URL string

	cmd     *exec.Cmd
	logPath string
	exited  chan struct{}
	killed  bool
}

func launch(cmd *exec.Cmd, logDir string) (*Process, error) {
	log, err := os.CreateTemp(logDir, cmd.Args[1]+"-*.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = processAttributes()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, logPath: log.Name(), exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // the outcome is in cmd.ProcessState
		close(p.exited)
	}()
	return p, nil
}

// Log returns everything that the process has printed.
func (p *Process) Log() string {
	text, _ := os.ReadFile(p.logPath)
	return string(text)
}

// Kill ends the process as kill -9 does, and waits until it is gone.
func (p *Process) Kill() {
	p.killed = true
	_ = p.cmd.Process.Kill() // fails only if it has already ended
	<-p.exited
}

// Freeze suspends the process, with its connections open, until thaw is called.
func (p *Process) Freeze() (thaw func()) {
	_ = p.cmd.Process.Signal(syscall.SIGSTOP) // fails only if it has already ended
	return func() { _ = p.cmd.Process.Signal(syscall.SIGCONT) }
}

// Wait returns the exit code of a process that is expected to end by itself.
func (p *Process) Wait(ctx context.Context) (int, error) {
	select {
	case <-p.exited:
		p.killed = true // Its exit is no longer Stop's to report.
		return p.cmd.ProcessState.ExitCode(), nil
	case <-ctx.Done():
		return 0, p.failure(fmt.Errorf("it has not ended: %w", ctx.Err()))
	}
}

// Stop asks the process to shut down. It is an error if it will not, or if it
// failed at any time, unless it was killed on purpose.
func (p *Process) Stop() error {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // fails only if it has already ended
	select {
	case <-p.exited:
	case <-time.After(stopTimeout):
		p.Kill()
		return p.failure(errors.New("it would not shut down"))
	}
	if p.killed || p.cmd.ProcessState.Success() {
		return nil
	}
	return p.failure(errors.New(p.cmd.ProcessState.String()))
}

// await polls until ready holds, and gives up at once if the process ends.
func (p *Process) await(ctx context.Context, ready func(context.Context) bool) error {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	for !ready(ctx) {
		select {
		case <-p.exited:
			return p.failure(errors.New("it ended before it was ready"))
		case <-ctx.Done():
			return p.failure(fmt.Errorf("it is not ready: %w", ctx.Err()))
		case <-time.After(pollInterval):
		}
	}
	return nil
}

func (p *Process) failure(cause error) error {
	lines := strings.Split(strings.TrimSpace(p.Log()), "\n")
	return fmt.Errorf("interlock %s: %w; its log ends:\n%s", p.cmd.Args[1], cause, strings.Join(lines[max(0, len(lines)-20):], "\n"))
}
