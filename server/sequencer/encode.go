package sequencer

import (
	"errors"
	"fmt"
	"sync"

	"interlock/server/audit"
	"interlock/server/kernel"
)

// helpAfter is how many steps a batch must have before a second goroutine is worth waking.
const helpAfter = 4

var errEncode = errors.New("a step cannot be logged")

// encoder makes the events of a batch's steps. That costs more than deciding
// them and needs no order, so it goes on beside the deciding.
type encoder struct {
	steps  []*unencoded
	queue  chan *unencoded
	helper sync.WaitGroup
}

type unencoded struct {
	*kernel.Step
	actor audit.Actor
	seq   int64
	body  []byte
	err   error
}

// record gives a step the next place in the log. Its body follows by the time of finishEncoding.
func (b *batch) record(s *kernel.Step, actor audit.Actor) {
	b.place(audit.Kind(s.Command.Kind), s.After.Plan.ExecutionID, nil)
	next := &unencoded{Step: s, actor: actor, seq: b.Seq}
	if b.steps = append(b.steps, next); len(b.steps) == helpAfter {
		b.helper.Go(b.drain)
	}
	select {
	case b.queue <- next:
	default:
		b.encode(next)
	}
}

func (b *batch) drain() {
	for next := range b.queue {
		b.encode(next)
	}
}

func (b *batch) encode(u *unencoded) {
	if u.err = u.Seal(); u.err == nil {
		u.body, u.err = audit.Entry{Kind: audit.Kind(u.Command.Kind), Actor: u.actor, Data: u.Record()}.Encode(b.tenant, u.seq, b.Now)
	}
}

func (b *batch) finishEncoding() error {
	close(b.queue)
	b.drain()
	b.helper.Wait()
	for _, u := range b.steps {
		if u.err != nil {
			return fmt.Errorf("%w: %w", errEncode, u.err)
		}
		b.events.Bodies[u.seq-b.events.Seqs[0]] = u.body
	}
	return nil
}
