package trial

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"interlock/harness/rig"
)

// T is one case in progress. Its methods end the case when they fail, so call
// them from the case's own goroutine.
type T struct {
	Options
	Rig *rig.Rig
	ID  string // empty during set-up

	ctx      context.Context
	observed []string
	failure  string
	cleanups []func()

	secrets     *secrets  // the suite's
	admin       rig.Login // of the newest tenant
	screenshots []Screenshot
	traces      [][]byte
}

type stop struct{}

func (t *T) try(run func(*T)) {
	defer func() {
		if p := recover(); p != nil && p != (stop{}) && t.failure == "" {
			t.failure = fmt.Sprintf("%v\n%s", p, debug.Stack())
		}
	}()
	run(t)
}

func (t *T) cleanUp() {
	for _, cleanup := range slices.Backward(t.cleanups) {
		t.try(func(*T) { cleanup() })
	}
	t.cleanups = nil
}

// Context ends when the run is interrupted.
func (t *T) Context() context.Context { return t.ctx }

// Cleanup runs when the case ends, or, if called during set-up, when the suite does.
func (t *T) Cleanup(cleanup func()) { t.cleanups = append(t.cleanups, cleanup) }

// Failed reports whether the case has failed.
func (t *T) Failed() bool { return t.failure != "" }

// Fatalf ends the case as failed.
func (t *T) Fatalf(format string, args ...any) {
	if t.failure == "" {
		t.failure = fmt.Sprintf(format, args...)
	}
	panic(stop{})
}

// Must ends the case on an error.
func (t *T) Must(err error) {
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Observe keeps a line of evidence.
func (t *T) Observe(format string, args ...any) {
	t.observed = append(t.observed, fmt.Sprintf(format, args...))
}

// Want keeps a value as evidence, and fails unless it prints as want does.
func (t *T) Want(what string, got, want any) {
	if t.Observe("%s: %v", what, got); fmt.Sprint(got) != fmt.Sprint(want) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// Span returns a trial's own duration in real time, and otherwise a shrunk one.
func (t *T) Span(own, shrunk time.Duration) time.Duration {
	if t.RealTime {
		return own
	}
	return shrunk
}

// Eventually polls until done, for as long as it should take and a minute more.
func (t *T) Eventually(what string, takes time.Duration, done func() bool) {
	deadline := time.Now().Add(takes + time.Minute)
	for !done() {
		if time.Now().After(deadline) || t.ctx.Err() != nil {
			t.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(max(takes/100, 100*time.Millisecond))
	}
}
