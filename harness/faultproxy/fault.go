package faultproxy

import (
	"cmp"
	"strings"
	"sync"
)

// Stage is the point in a call at which a fault strikes.
type Stage int

// The stages.
const (
	BeforeForward Stage = iota // the target has not heard of the request
	AfterEffect                // the target has answered, and the caller has not heard
)

// Always is the Times of a rule that strikes every request it matches.
const Always = -1

// Rule describes a fault. At its stage the call is first held, if Hold is set,
// and then dropped, answered with Status, or left to go on.
type Rule struct {
	Path   string // strike requests whose path ends with this; empty means any
	Times  int    // how many of them; 0 means one
	Stage  Stage
	Hold   bool // wait for Release, even if the caller hangs up
	Drop   bool // close the connection without answering
	Status int  // answer with this status and Body
	Body   string
}

// Fault is a rule in force.
type Fault struct {
	rule     Rule
	left     int // guarded by the proxy's mutex
	struck   signal
	released signal
	done     signal
}

func newFault(rule Rule) *Fault {
	return &Fault{rule: rule, left: cmp.Or(rule.Times, 1), struck: newSignal(), released: newSignal(), done: newSignal()}
}

// Struck is closed once a request has reached the rule's stage.
func (f *Fault) Struck() <-chan struct{} { return f.struck.fired }

// Done is closed once the proxy has finished with a request that the rule struck.
func (f *Fault) Done() <-chan struct{} { return f.done.fired }

// Release lets go of what is held, and of what would be held later.
func (f *Fault) Release() { f.released.fire() }

func (f *Fault) takes(path string) bool {
	if f.left == 0 || !strings.HasSuffix(path, f.rule.Path) {
		return false
	}
	if f.left != Always {
		f.left--
	}
	return true
}

type signal struct {
	fired chan struct{}
	fire  func()
}

func newSignal() signal {
	fired := make(chan struct{})
	return signal{fired, sync.OnceFunc(func() { close(fired) })}
}
