package bench

import (
	"context"
	"fmt"
	"io"
	"time"

	"interlock/harness/rig"
)

// history is made through the gateway: a quarter of the callers isolate workstations, and the rest are denied.
type history struct {
	rig              *rig.Rig
	load             *load
	denied, executed int
}

func newHistory(r *rig.Rig) *history {
	agent, few := r.Agent(r.Agents.A), manyCallers/4
	mixed := newLoad(agent, "EXECUTED", few, ownWorkstations)
	mixed.callers = append(mixed.callers, newLoad(agent, "DENIED", manyCallers-few, domainController).callers...)
	return &history{rig: r, load: mixed}
}

func (h *history) size() int { return h.denied + h.executed }

func (h *history) growTo(ctx context.Context, decisions int, progress io.Writer) error {
	for spell := 50 * time.Millisecond; h.size() < decisions; {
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
		fmt.Fprintf(progress, "%d of %d decisions made, at %.0f a second.\n", h.size(), decisions, got.perSecond)
		spell = min(10*time.Second, 2*spell, time.Duration(float64(decisions-h.size())/got.perSecond*float64(time.Second)))
	}
	return nil
}
