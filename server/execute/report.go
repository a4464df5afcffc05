package execute

import (
	"context"
	"crypto/hmac"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"interlock/server/attest"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/kernel"
	"interlock/server/sequencer"
	"interlock/server/wire"
)

// Report is what a Gate caller says it did with a grant.
type Report struct {
	secret    string
	outcome   kernel.Outcome
	journal   jsontext.Value
	statement jsontext.Value // a JWS as a JSON string, or a signed record
}

type reportBody struct {
	Secret      string                        `json:"report_secret"`
	Outcome     string                        `json:"outcome"`
	Reason      string                        `json:"reason"`
	Journal     wire.Optional[jsontext.Value] `json:"journal"`
	Attestation wire.Optional[jsontext.Value] `json:"attestation"`
	Record      wire.Optional[jsontext.Value] `json:"record"`
	ReportedAt  wire.Optional[time.Time]      `json:"reported_at"`
}

// ParseReport checks a report's shape. Its evidence is checked against the grant later.
func ParseReport(raw []byte) (*Report, error) {
	var body reportBody
	if err := wire.Decode(raw, &body); err != nil {
		return nil, err
	}
	if body.Secret == "" {
		return nil, fault.Invalid("report_secret", "is required; it came with the grant")
	}
	outcome, err := attest.ParseOutcome(body.Outcome, body.Reason)
	if err != nil {
		return nil, err
	}
	r := &Report{secret: body.Secret, outcome: outcome, journal: body.Journal.OrZero()}

	var given string
	for _, e := range []struct {
		field, shape string
		kind         jsontext.Kind
		value        *jsontext.Value
	}{
		{"journal", "an object", '{', body.Journal.Value},
		{"attestation", "a string", '"', body.Attestation.Value},
		{"record", "an object", '{', body.Record.Value},
	} {
		switch {
		case e.value == nil:
			continue
		case e.value.Kind() != e.kind:
			return nil, fault.Invalid(e.field, "must be %s", e.shape)
		case given != "":
			return nil, fault.Invalid(e.field, "cannot be given with %s; send one kind of evidence", given)
		case outcome == kernel.Unknown || outcome == kernel.ReportedFailure:
			return nil, fault.Invalid(e.field, "cannot support the outcome %s; send reported_at alone", body.Outcome)
		case e.field != "journal":
			r.statement = *e.value
		}
		given = e.field
	}
	if given == "" && body.ReportedAt.Value == nil {
		return nil, fault.Invalid("reported_at", "is required when there is no journal, attestation or record")
	}
	return r, nil
}

// Report settles a grant as far as its evidence allows. A report that is
// refused leaves the grant as it was.
func (g *Gateway) Report(ctx context.Context, caller sequencer.Caller, id uuid.UUID, report *Report) (*View, error) {
	r, err := g.readOwn(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	if r.Dispatch == nil || !hmac.Equal([]byte(wire.Hash([]byte(report.secret))), []byte(r.Dispatch.SecretDigest)) {
		return nil, fault.New(fault.InvalidReport, "report_secret: it is not the secret of a grant for %s", r.Ref())
	}
	if err := r.TakesReports(r.Now); err != nil {
		return nil, err
	}

	finding := kernel.Finding{Witness: kernel.Caller, Outcome: report.outcome, Tier: kernel.Asserted}
	switch {
	case report.journal != nil:
		finding, err = g.weighJournal(ctx, r.Execution, kernel.Caller, report.journal)
	case report.statement != nil:
		finding, err = g.weighStatement(ctx, r.Execution, kernel.Caller, caller.Agent, report.statement)
	}
	if err != nil {
		return nil, err
	}
	if finding.Outcome != report.outcome {
		return nil, fault.New(fault.InvalidRecord, "the evidence says %s, but the report says %s", finding.Outcome, report.outcome)
	}

	r, err = g.sequencer.Settle(r.Execution, finding, audit.Actor{Kind: audit.ByAgent, ID: caller.Agent, Name: r.Plan.Agent.Name})
	if err != nil {
		return nil, err
	}
	return g.View(r.Execution), nil
}
