package replay

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/google/uuid"

	"interlock/server/audit"
	"interlock/server/kernel"
	"interlock/server/policy"
)

// history is a tenant's state, rebuilt event by event. It holds only what the
// gateway itself would: bundles, the ledger, and executions that are still open.
type history struct {
	coverage *Coverage
	kernel   *kernel.Kernel
	open     map[uuid.UUID]*kernel.Execution
	spaces   map[uuid.UUID]string // those that have a bundle
	number   int64                // of the last admission, or -1 if that was before the range
	// instead, if set, may give a bundle to take the place of one that is activated.
	instead func(*audit.Activation) *policy.Bundle
}

// visitor is what to do with a history's requests.
type visitor interface {
	refused(*event) error
	step(e *event, before *kernel.Execution) error
}

func newHistory(c *Coverage) *history {
	return &history{coverage: c, kernel: kernel.New(policy.MaxWindow), open: map[uuid.UUID]*kernel.Execution{}, spaces: map[uuid.UUID]string{}}
}

func (h *history) walk(ctx context.Context, export io.Reader, trust audit.Trust, v visitor) error {
	r, err := audit.NewReader(export, trust, h.begin)
	if err != nil {
		return err
	}
	if r.Header.Format != audit.ExportFormat {
		return errors.New("this is a receipt, which lacks the bundles and the ledger: check it with `interlock audit verify`")
	}
	*h.coverage = Coverage{Tenant: trust.Key.Tenant, First: r.Header.First, Last: r.Header.Last, LogSize: r.Checkpoint.Size, Completeness: "complete"}
	if r.Header.First > 1 {
		h.number = -1
	}
	for e, err := range events(ctx, r) {
		if err == nil {
			err = h.take(e, v)
		}
		if flaw, ok := errors.AsType[*audit.Flaw](err); ok {
			h.coverage.add(Problem{Gap: NotVerified, Line: flaw.Line, Detail: flaw.Detail})
		} else if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
	return nil
}

func (h *history) begin(o audit.Opening) error {
	switch {
	case o.Bundle != nil:
		return h.activate(o.Bundle)
	case o.Charge != nil:
		h.kernel.Ledger.Put(*o.Charge)
	case o.Surge != nil:
		return h.kernel.Raise(*o.Surge)
	default:
		h.open[o.Execution.Plan.ExecutionID] = o.Execution
		h.kernel.Resume(o.Execution)
	}
	return nil
}

func (h *history) take(e *event, v visitor) error {
	c := h.coverage
	c.Events++
	if err := h.check(e); err != nil {
		c.problem(InvalidEvent, e, "%v", err)
		return nil
	}
	c.Through = e.At
	switch {
	case e.record != nil:
		if before, ok := h.before(e); ok {
			return v.step(e, before)
		}
	case e.refusal != nil:
		return v.refused(e)
	case e.activation != nil:
		if err := h.activate(e.activation); err != nil {
			c.problem(InvalidEvent, e, "%v", err)
		}
	case e.surge != nil:
		if err := h.surge(e); err != nil {
			c.problem(InvalidEvent, e, "%v", err)
		}
	case !e.Informational:
		c.problem(UnknownKind, e, "this interlock does not know %.100q, which bears on decisions; use a newer one", e.Kind)
	}
	return nil
}

func (h *history) check(e *event) error {
	switch p := e.command.Proposal; {
	case e.invalid != nil:
		return e.invalid
	case e.Seq != e.place:
		return fmt.Errorf("it says that it is event %d", e.Seq)
	case e.Tenant != h.coverage.Tenant, p != nil && p.TenantID != e.Tenant:
		return errors.New("it is another tenant's")
	case e.At.Before(h.coverage.Through):
		return errors.New("it is dated before the event that it follows")
	}
	return nil
}

// before returns the execution that a step applies to, which is nil for an
// admission, or reports why the step cannot be taken.
func (h *history) before(e *event) (_ *kernel.Execution, ok bool) {
	c, r := h.coverage, e.record
	known := h.open[r.Execution]
	switch admits := e.command.Kind == kernel.Admit; {
	case known != nil && (admits || r.Reopened != nil):
		c.problem(InvalidEvent, e, "%s is already open", kernel.Ref(r.Number))
	case admits:
		if h.number >= 0 && r.Number != h.number+1 {
			c.problem(PriorHistory, e, "%s is admitted where %s should be", kernel.Ref(r.Number), kernel.Ref(h.number+1))
		}
		h.number = r.Number
		if agent := &e.command.Proposal.Agent; h.kernel.Bundle(agent.SpaceID) == nil {
			c.problem(PriorHistory, e, "%s was decided in space %.100q, for which the file has no bundle", kernel.Ref(r.Number), agent.Space)
		}
		return nil, true
	case known != nil:
		return known, true
	case r.Reopened != nil:
		return r.Reopened, true
	default:
		c.problem(PriorHistory, e, "%s takes a step, and the file has no open execution of that name", kernel.Ref(r.Number))
	}
	return nil, false
}

func (h *history) keep(e *event, after *kernel.Execution) {
	if after.Closed() {
		delete(h.open, e.record.Execution)
	} else {
		h.open[e.record.Execution] = after
	}
}

func (h *history) activate(a *audit.Activation) error {
	if err := a.Check(); err != nil {
		return err
	}
	bundle, err := h.bundleFor(a)
	if err != nil {
		return fmt.Errorf("bundle %.12s does not compile: %w", a.Hash, err)
	}
	h.spaces[a.SpaceID] = a.Space
	h.kernel.Activate(a.SpaceID, bundle)
	return nil
}

func (h *history) surge(e *event) error {
	h.kernel.Lower(func(s *kernel.Surge) bool { return s.ID == e.surge.ID || !e.At.Before(s.Until()) })
	switch {
	case e.Kind == audit.SurgeEnded:
		return nil
	case !e.surge.ConfirmedAt.Equal(e.At):
		return errors.New("the surge does not start when it was confirmed")
	default:
		return h.kernel.Raise(*e.surge)
	}
}

func (h *history) bundleFor(a *audit.Activation) (*policy.Bundle, error) {
	if h.instead != nil {
		if candidate := h.instead(a); candidate != nil {
			return candidate, nil
		}
	}
	return policy.Compile(a.Files)
}
