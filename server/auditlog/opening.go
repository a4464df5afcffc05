package auditlog

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/kernel"
	"interlock/server/policy"
	"interlock/server/sequencer"
)

const (
	chargePage = 5000
	// executionSpan is how many executions one query looks through for the few that were open.
	executionSpan = 20_000
)

// writeOpening writes the state as it was just before the range. Each query
// asks about the past in a way that later commits cannot change.
func (x *Export) writeOpening(ctx context.Context, w *audit.Writer) error {
	if x.First == 1 {
		return nil
	}
	for _, write := range []func(context.Context, *audit.Writer, int64) error{x.writeBundles, x.writeSurges, x.writeCharges, x.writeExecutions} {
		if err := write(ctx, w, x.First-1); err != nil {
			return err
		}
	}
	return nil
}

func (x *Export) writeBundles(ctx context.Context, w *audit.Writer, asOf int64) error {
	bodies, err := x.log.reads.AuditEventListActivationsInForce(ctx, x.tenant, asOf)
	return writeEach(w, bodies, err, func(a *audit.Activation) audit.Opening { return audit.Opening{Bundle: a} })
}

func (x *Export) writeSurges(ctx context.Context, w *audit.Writer, asOf int64) error {
	bodies, err := x.log.reads.AuditEventListSurgesInForce(ctx, x.tenant, asOf)
	return writeEach(w, bodies, err, func(s *kernel.Surge) audit.Opening { return audit.Opening{Surge: s} })
}

// writeEach opens with the data of each event that a query gave.
func writeEach[Data any](w *audit.Writer, bodies [][]byte, err error, opening func(*Data) audit.Opening) error {
	for i := 0; err == nil && i < len(bodies); i++ {
		var event audit.Event[Data]
		if err = json.Unmarshal(bodies[i], &event); err == nil {
			err = w.Opening(opening(&event.Data))
		}
	}
	return err
}

// writeCharges relies on a confirmed charge never changing again.
func (x *Export) writeCharges(ctx context.Context, w *audit.Writer, asOf int64) error {
	at, err := x.log.timeOf(ctx, x.tenant, asOf)
	if err != nil {
		return err
	}
	from, err := x.log.firstAt(ctx, x.tenant, at.Add(-policy.MaxWindow), asOf)
	if err != nil {
		return err
	}
	for ; from <= asOf; from += chargePage {
		rows, err := x.log.reads.ChargeListConfirmed(ctx, x.tenant, from, min(from+chargePage-1, asOf))
		if err != nil {
			return err
		}
		for i := range rows {
			charge, err := sequencer.DecodeCharge(&rows[i])
			if err != nil {
				return err
			}
			charge.ConfirmedAt = charge.ConfirmedAt.UTC()
			if err := w.Opening(audit.Opening{Charge: &charge}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (x *Export) writeExecutions(ctx context.Context, w *audit.Writer, asOf int64) error {
	head, err := x.log.reads.HeadGet(ctx, x.tenant)
	if err != nil {
		return err
	}
	for after := int64(0); after < head.Executions; after += executionSpan {
		rows, err := x.log.reads.ExecutionListMaybeOpenAt(ctx, db.ExecutionListMaybeOpenAtParams{TenantID: x.tenant, Seq: asOf, After: after, Through: after + executionSpan})
		if err != nil {
			return err
		}
		for _, row := range rows {
			if err := writeIfOpen(w, row); err != nil {
				return err
			}
		}
	}
	return nil
}

func writeIfOpen(w *audit.Writer, row db.ExecutionListMaybeOpenAtRow) error {
	var latest audit.Event[struct {
		Status jsontext.Value `json:"status"`
	}]
	if err := json.Unmarshal(row.Latest, &latest); err != nil {
		return err
	}
	e, err := sequencer.DecodeExecution(row.Admission, latest.Data.Status)
	if err != nil || e.Closed() {
		return err
	}
	return w.Opening(audit.Opening{Execution: e})
}
