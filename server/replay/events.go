package replay

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"iter"
	"runtime"
	"slices"

	"github.com/go-json-experiment/json"

	"interlock/server/audit"
	"interlock/server/kernel"
	"interlock/server/wire"
)

// A batch is parsed by one goroutine, and is bounded so that memory stays flat.
const (
	batchEvents = 256
	batchBytes  = 512 << 10
)

// steps is the kinds of step that replay knows how to take again.
var steps = []kernel.CommandKind{kernel.Admit, kernel.Join, kernel.Decide, kernel.Use, kernel.Withdraw, kernel.Expire, kernel.Settle, kernel.Follow, kernel.Link}

// event is a proved event, decoded. At most one of record, activation, surge and refusal is set.
type event struct {
	audit.RawEvent
	place, line int64
	body        []byte
	invalid     error

	record     *kernel.Record
	command    kernel.Command
	status     []byte // the record's, encoded
	activation *audit.Activation
	surge      *kernel.Surge
	refusal    *kernel.Refusal
}

type batch struct {
	events []event
	end    error // what the reader said after these
	parsed chan struct{}
}

// events yields an export's events in order while later ones are parsed on
// other cores. It ends with the reader's last word, which is io.EOF if all is well.
func events(ctx context.Context, r *audit.Reader) iter.Seq2[*event, error] {
	return func(yield func(*event, error) bool) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		batches := make(chan *batch, min(2*runtime.GOMAXPROCS(0), 8))
		go readBatches(ctx, r, batches)
		for b := range batches {
			<-b.parsed
			for i := range b.events {
				if !yield(&b.events[i], nil) {
					return
				}
			}
			if err := cmp.Or(b.end, ctx.Err()); err != nil {
				yield(nil, err)
				return
			}
		}
		yield(nil, ctx.Err())
	}
}

func readBatches(ctx context.Context, r *audit.Reader, batches chan<- *batch) {
	defer close(batches)
	for ended := false; !ended; {
		b := &batch{events: make([]event, 0, batchEvents), parsed: make(chan struct{})}
		for size := 0; size < batchBytes && len(b.events) < batchEvents; {
			p, err := r.Next()
			if b.end, ended = err, err != nil; ended {
				break
			}
			b.events, size = append(b.events, event{place: p.Seq, line: p.Line, body: bytes.Clone(p.Body)}), size+len(p.Body)
		}
		go func() {
			defer close(b.parsed)
			for i := range b.events {
				b.events[i].invalid = b.events[i].parse()
			}
		}()
		select {
		case batches <- b:
		case <-ctx.Done():
			return
		}
	}
}

func (e *event) parse() error {
	// Nearly every event is a step, and decoding it as one at once saves a pass.
	var step audit.Event[*kernel.Record]
	err := json.Unmarshal(e.body, &step)
	if err == nil && isStep(step.Kind) && step.Data != nil {
		e.At, e.Kind, e.Seq, e.Tenant = step.At, step.Kind, step.Seq, step.Tenant
		return e.takeRecord(step.Data)
	}
	if err := json.Unmarshal(e.body, &e.RawEvent); err != nil {
		return err
	}
	switch {
	case isStep(e.Kind):
		return cmp.Or(err, errors.New("it has no data"))
	case e.Kind == audit.BundleActivated:
		e.activation = new(audit.Activation)
		return json.Unmarshal(e.Data, e.activation)
	case e.Kind == audit.SurgeConfirmed, e.Kind == audit.SurgeEnded:
		e.surge = new(kernel.Surge)
		return json.Unmarshal(e.Data, e.surge)
	case e.Kind == audit.RequestRefused:
		e.refusal = new(kernel.Refusal)
		if err := json.Unmarshal(e.Data, e.refusal); err != nil || e.refusal.Agent == nil || e.refusal.Request == nil {
			return cmp.Or(err, errors.New("it has no agent, or no request"))
		}
	}
	return nil
}

func isStep(kind audit.Kind) bool { return slices.Contains(steps, kernel.CommandKind(kind)) }

func (e *event) takeRecord(r *kernel.Record) (err error) {
	kind := kernel.CommandKind(e.Kind)
	if err := r.Check(kind); err != nil {
		return err
	}
	if e.command, err = r.Again(kind); err != nil {
		return err
	}
	e.record = r
	e.status, err = wire.Ordered(&r.Status)
	return err
}
