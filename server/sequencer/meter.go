package sequencer

import (
	"time"

	"interlock/server/kernel"
)

// Meter is told of the sequencer's work as it is done, so it must not block.
type Meter interface {
	// Ran reports a batch that has ended, from its wait for the lock to its commit or failure.
	Ran(commands int, took time.Duration, failed bool)
	// Admitted reports a new execution, once it is committed.
	Admitted(*kernel.Execution)
	// Shed reports a request that a full queue refused.
	Shed()
}

type unmetered struct{}

func (unmetered) Ran(int, time.Duration, bool) {}
func (unmetered) Admitted(*kernel.Execution)   {}
func (unmetered) Shed()                        {}

// SetMeter must come before the first command.
func (s *Sequencer) SetMeter(m Meter) { s.meter = m }

// Waiting returns how many commands are queued in this process, over all tenants.
func (s *Sequencer) Waiting() (n int) {
	for _, stored := range s.lanes.Range {
		l := stored.(*lane) // Nothing else is stored.
		l.mu.Lock()
		n += len(l.urgent) + len(l.requests)
		l.mu.Unlock()
	}
	return n
}

func (b *batch) meterAdmissions() {
	for _, r := range b.changed {
		if r.firstSeq != 0 {
			b.sequencer.meter.Admitted(r.Execution)
		}
	}
}
