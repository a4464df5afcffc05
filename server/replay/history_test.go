package replay_test

import (
	"bytes"
	"context"
	"flag"
	"maps"
	"slices"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"interlock/server/audit"
	"interlock/server/audit/audittest"
	"interlock/server/kernel/kerneltest"
	"interlock/server/replay"
)

func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}

type history []kerneltest.Entry

// example returns the nth of a fixed series of histories.
func example(n int) history { return rapid.Custom(kerneltest.Run).Example(n) }

func activation(a *kerneltest.Activation) *audit.Activation {
	return &audit.Activation{SpaceID: a.Space, Space: a.Space.String(), Hash: a.Bundle.Hash, Files: a.Files}
}

// events encodes a history as the sequencer would.
func (h history) events() (events [][]byte) {
	for i, e := range h {
		entry := audit.Entry{Kind: audit.RequestRefused, Actor: audit.System, Data: e.Refusal}
		switch {
		case e.Activation != nil:
			entry.Kind, entry.Data = audit.BundleActivated, activation(e.Activation)
		case e.Raised != nil:
			entry.Kind, entry.Data = audit.SurgeConfirmed, e.Raised
		case e.Lowered != nil:
			entry.Kind, entry.Data = audit.SurgeEnded, e.Lowered
		case e.Step != nil:
			entry.Kind, entry.Data = audit.Kind(e.Step.Command.Kind), e.Step.Record()
		}
		events = append(events, must(entry.Encode(kerneltest.Tenant, int64(i+1), e.At)))
	}
	return events
}

// state returns what a range that follows the history opens with.
func (h history) state() (state []audit.Opening) {
	bundles, open := map[uuid.UUID]audit.Opening{}, map[uuid.UUID]audit.Opening{}
	for _, e := range h {
		if a := e.Activation; a != nil {
			bundles[a.Space] = audit.Opening{Bundle: activation(a)}
		}
		if e.Raised != nil {
			open[e.Raised.ID] = audit.Opening{Surge: e.Raised}
		}
		if e.Lowered != nil {
			delete(open, e.Lowered.ID)
		}
		if s := e.Step; s != nil {
			if open[s.After.Plan.ExecutionID] = (audit.Opening{Execution: s.After}); s.After.Closed() {
				delete(open, s.After.Plan.ExecutionID)
			}
			if c := s.Charge(); c != nil && !c.ConfirmedAt.IsZero() {
				state = append(state, audit.Opening{Charge: c})
			}
		}
	}
	return slices.Concat(slices.Collect(maps.Values(bundles)), state, slices.Collect(maps.Values(open)))
}

func sign(events [][]byte) *audittest.Log {
	log := audittest.New(kerneltest.Tenant, "key")
	log.Append(events...)
	return log
}

// findings is a replay's whole report.
type findings struct {
	*replay.Summary
	decisions []*replay.Decision
	refusals  []*replay.Refusal
}

func (f *findings) Decision(d *replay.Decision) error {
	f.decisions = append(f.decisions, d)
	return nil
}

func (f *findings) Refusal(r *replay.Refusal) error {
	f.refusals = append(f.refusals, r)
	return nil
}

func run(file []byte, key audit.Key) *findings {
	f := &findings{}
	f.Summary = must(replay.Run(context.Background(), bytes.NewReader(file), audit.Trust{Key: key}, f))
	return f
}

// runSigned replays events that a gateway with the right key has signed.
func runSigned(events [][]byte) *findings {
	log := sign(events)
	return run(log.Export(1, log.Size(), 0), log.Key)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
