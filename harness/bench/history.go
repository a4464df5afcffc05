package bench

import (
	"context"
	"fmt"
	"time"

	"interlock/harness/rig"
)

// leastHistory has the execution that the console's views name.
const leastHistory = 100

// history is made through the gateway: a quarter of the callers isolate workstations, and the rest are denied.
type history struct {
	rig              *rig.Rig
	load             *load
	denied, executed int
}

func (h *history) start(ctx context.Context, opts Options) (err error) {
	if h.rig, err = startLoaded(ctx, opts); err != nil {
		return err
	}
	agent, few := h.rig.Agent(h.rig.Agents.A), manyCallers/4
	h.load = newLoad(agent, "EXECUTED", few, ownWorkstations)
	h.load.callers = append(h.load.callers, newLoad(agent, "DENIED", manyCallers-few, domainController).callers...)
	return nil
}

func (h *history) close() error {
	r := h.rig
	if *h = (history{}); r == nil {
		return nil
	}
	return r.Close()
}

func (h *history) size() int { return h.denied + h.executed }

// growTo starts a demo if there is none, and goes on until it has this many decisions, a tenth or more of them executed.
func (h *history) growTo(ctx context.Context, opts Options, decisions int) error {
	if h.rig == nil {
		if err := h.start(ctx, opts); err != nil {
			return err
		}
	}
	for spell := 50 * time.Millisecond; h.size() < decisions || h.executed < decisions/10; {
		got, err := h.load.run(ctx, spell)
		if err != nil {
			return err
		}
		answered := h.load.answered()
		h.denied = answered["dc1"]
		delete(answered, "dc1")
		if h.executed, err = checkProvider(ctx, h.rig.Provider(), answered); err != nil {
			return err
		}
		fmt.Fprintf(opts.Progress, "%d of %d decisions made, at %.0f a second.\n", h.size(), decisions, got.perSecond)
		left := time.Duration(float64(max(decisions-h.size(), decisions-10*h.executed)) / got.perSecond * float64(time.Second))
		spell = min(10*time.Second, 2*spell, max(left, time.Millisecond))
	}
	return nil
}
