package execute

import (
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"interlock/server/attest"
	"interlock/server/fault"
	"interlock/server/kernel"
	"interlock/server/wire"
)

// clockSkew is how far before its dispatch a piece of evidence may be dated.
const clockSkew = time.Minute

// weighJournal checks a provider's journal that someone else brought.
func (g *Gateway) weighJournal(ctx context.Context, e *kernel.Execution, witness kernel.Witness, journal jsontext.Value) (kernel.Finding, error) {
	connector, err := g.connectorOf(ctx, e.Plan)
	if err != nil && !fault.Is(err, fault.ConnectorUnavailable) {
		return kernel.Finding{}, err
	}
	verifier, ok := connector.(Verifier)
	if !ok {
		return kernel.Finding{}, fault.New(fault.InvalidRecord, "journal: the account %q has no journal key, so send a signed statement instead", e.Plan.Facts.Resource.Account.Name)
	}
	command, err := e.Command()
	if err != nil {
		return kernel.Finding{}, err
	}
	record, err := verifier.Verify(command, journal)
	if err != nil {
		return kernel.Finding{}, err
	}
	return journalFinding(witness, &record), notBefore(e, record.OccurredAt)
}

// weighStatement checks a statement, which must be signed by one of owner's keys.
func (g *Gateway) weighStatement(ctx context.Context, e *kernel.Execution, witness kernel.Witness, owner uuid.UUID, signed jsontext.Value) (kernel.Finding, error) {
	command, err := e.Command()
	if err != nil {
		return kernel.Finding{}, err
	}
	v, err := attest.Verify(ctx, g.queries, e.Plan.TenantID, owner, signed)
	if err != nil {
		return kernel.Finding{}, err
	}
	if v.Binding != attest.BindingOf(&command) {
		return kernel.Finding{}, fault.New(fault.InvalidRecord, "the statement is about another grant, not %s; sign the four fields of this grant's binding", e.Ref())
	}
	if signed, err = wire.Canonicalize(signed); err != nil {
		return kernel.Finding{}, fault.New(fault.InvalidRecord, "the statement cannot be logged: %v", err)
	}
	return kernel.Finding{
		Witness: witness, Outcome: v.Outcome, Tier: kernel.Attested, Key: v.Key, MayRefund: v.MayRefund, Evidence: signed,
	}, notBefore(e, v.ReportedAt)
}

func notBefore(e *kernel.Execution, dated time.Time) error {
	if dated.Before(e.Dispatch.At.Add(-clockSkew)) {
		return fault.New(fault.InvalidRecord, "the evidence is dated %s, before %s was committed at %s; check the signer's clock",
			dated.UTC().Format(time.RFC3339), e.Ref(), e.Dispatch.At.Format(time.RFC3339))
	}
	return nil
}
