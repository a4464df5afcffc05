// Package kernel decides. It holds the state machine of an execution and the
// arithmetic of the ledger, and is pure: no I/O, no clock, no randomness. Live
// admission, replay, what-if and policy tests all go through Apply.
package kernel

import (
	"fmt"
	"time"

	"github.com/google/uuid"

	"interlock/server/policy"
)

// Version is recorded with every step, and rises when the same inputs could
// give another result.
const Version = 1

// Kernel is one tenant's active bundles, surges and ledger. It is not safe for
// concurrent use, and the times given to it must never go back.
type Kernel struct {
	Ledger  *Ledger
	bundles map[uuid.UUID]*policy.Bundle // by space
	limits  map[uuid.UUID][]*policy.Limit
	surges  []*Surge
}

// New returns a kernel with no bundles. Its ledger forgets a confirmed charge
// after retention, which no limit's window may exceed.
func New(retention time.Duration) *Kernel {
	return &Kernel{Ledger: newLedger(retention), bundles: map[uuid.UUID]*policy.Bundle{}}
}

// Activate makes a bundle the one that decides in a space.
func (k *Kernel) Activate(space uuid.UUID, bundle *policy.Bundle) {
	if k.bundles[space] == bundle {
		return
	}
	k.bundles[space] = bundle
	k.limits = bindingLimits(k.bundles)
	k.Ledger.keepMeters(k.limits)
}

// Bundle returns a space's active bundle, or nil.
func (k *Kernel) Bundle(space uuid.UUID) *policy.Bundle { return k.bundles[space] }

// Apply works out what a command does to an execution, which is nil for Admit.
// It changes neither that execution nor the ledger: pass the step to Commit.
// A nil step with no error means that there is nothing to do.
func (k *Kernel) Apply(now time.Time, before *Execution, c Command) (*Step, error) {
	s, err := k.ApplyUnsealed(now, before, c)
	if s != nil {
		return s.unless(s.Seal())
	}
	return nil, err
}

// ApplyUnsealed is the part of Apply that must be done in order. The step has
// no record, and a new execution no plan hash, until it is sealed.
func (k *Kernel) ApplyUnsealed(now time.Time, before *Execution, c Command) (*Step, error) {
	k.Ledger.advance(now)
	s := &Step{Command: c, Before: before, now: now.UTC()}
	if c.Kind == Admit {
		return s.unless(k.admit(s))
	}
	s.After = before.clone()
	if c.Kind != Expire && before.Overdue(now) {
		return nil, fmt.Errorf("%s has a deadline that must be applied before %s", before.Ref(), c.Kind)
	}
	switch c.Kind {
	case Join:
		return s.unless(s.join())
	case Decide:
		return s.unless(k.decide(s))
	case Use:
		return s.unless(k.use(s))
	case Withdraw:
		return s.unless(s.withdraw())
	case Expire:
		return s.unless(s.expire())
	case Settle:
		return s.unless(s.settle())
	case Follow:
		return s.unless(s.follow())
	case Link:
		return s.unless(s.link())
	default:
		return nil, fmt.Errorf("unknown command %q", c.Kind)
	}
}

// Commit enters a step's charge in the ledger.
func (k *Kernel) Commit(s *Step) {
	if charge := s.Charge(); charge != nil {
		k.Ledger.Put(*charge)
	}
}
