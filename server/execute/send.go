package execute

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"interlock/server/audit"
	"interlock/server/kernel"
	"interlock/server/protocol"
	"interlock/server/sequencer"
	"interlock/server/wire"
)

// send makes the one provider call of a dispatch that has just committed, and
// records what came of it. The caller hanging up stops neither.
func (g *Gateway) send(ctx context.Context, r sequencer.Result) (sequencer.Result, error) {
	ctx, cancel := context.WithDeadline(context.WithoutCancel(ctx), r.Duty.Until)
	defer cancel()
	finding := g.deliver(ctx, r)

	settled, err := g.sequencer.Settle(r.Execution, finding, audit.System)
	if errors.Is(err, sequencer.ErrInDoubt) {
		// The answer in hand may be the only proof. Until it commits, the
		// caller's true answer is that the dispatch is still open.
		g.settling.Go(func() { g.keepSettling(r.Execution, finding) })
		return r, nil
	}
	return settled, err
}

// sendAside makes the send, if the result has one, that no caller waits for.
func (g *Gateway) sendAside(ctx context.Context, r sequencer.Result) {
	if r.Duty == nil {
		return
	}
	g.settling.Go(func() {
		if _, err := g.send(ctx, r); err != nil {
			slog.ErrorContext(ctx, "an outcome was not recorded", "execution", r.Ref(), "tenant", r.Plan.TenantID, "error", err)
		}
	})
}

func (g *Gateway) deliver(ctx context.Context, r sequencer.Result) kernel.Finding {
	connector, connectorErr := g.connectors.Open(r.Duty.Account)
	command, commandErr := r.Command()
	result := Result{NotSent: true, Cause: "the send deadline passed before the send could start"}
	if err := errors.Join(connectorErr, commandErr); err != nil {
		result.Cause = err.Error()
	} else if time.Now().Before(r.Duty.Until) {
		result = connector.Send(ctx, command)
	}

	switch finding, proved := result.proof(kernel.Gateway); {
	case proved:
		return finding
	case result.NotSent:
		slog.WarnContext(ctx, "a command was not sent", "execution", r.Ref(), "tenant", r.Plan.TenantID, "cause", result.Cause)
		return kernel.Finding{Witness: kernel.Gateway, Outcome: kernel.NotSent, Note: wire.Storable(result.Cause)}
	default:
		slog.WarnContext(ctx, "the outcome of a send is unknown", "execution", r.Ref(), "tenant", r.Plan.TenantID, "cause", result.Cause)
		return kernel.Finding{Witness: kernel.Gateway, Outcome: kernel.Unknown, Note: wire.Storable(result.Cause)}
	}
}

func (g *Gateway) keepSettling(e *kernel.Execution, finding kernel.Finding) {
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		time.Sleep(pause)
		if _, err := g.sequencer.Settle(e, finding, audit.System); !errors.Is(err, sequencer.ErrInDoubt) {
			return
		}
	}
}

// journalFinding is what a verified journal proves.
func journalFinding(witness kernel.Witness, record *protocol.Record) kernel.Finding {
	f := kernel.Finding{Witness: witness, Outcome: kernel.Outcome(record.Outcome), Tier: kernel.ProviderVerified, Evidence: record.Journal}
	// A version that cannot be stored must not keep the outcome from being recorded.
	if v := record.ResultingVersion; v != nil && wire.Line("resulting_version", *v, 1000) == nil {
		f.Version = *v
	}
	return f
}
