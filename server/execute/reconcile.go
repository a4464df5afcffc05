package execute

import (
	"context"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/kernel"
	"interlock/server/wire"
)

// Reconciliation is an administrator's way out for an execution that is stuck.
// With no record and no write-off, the provider is asked again.
type Reconciliation struct {
	Reason string
	// Record is a provider's journal, or a statement signed by the administrator's own key.
	Record jsontext.Value
	// CancelIfMissing has a provider that knows nothing of the command promise never to run it.
	CancelIfMissing bool
	// WriteOff gives up finding out, and keeps the charge. For a final
	// execution that needs attention, it records that a person has looked.
	WriteOff bool
}

func (r *Reconciliation) check() error {
	switch {
	case strings.TrimSpace(r.Reason) == "":
		return fault.Invalid("reason", "is required; say why, for the log")
	case len(r.Record) > MaxBody:
		return fault.Invalid("record", "must be at most %d KiB", MaxBody>>10)
	case r.Record != nil && !r.Record.IsValid():
		return fault.Invalid("record", "must be JSON: a provider's journal or a signed statement")
	case r.Record != nil && (r.WriteOff || r.CancelIfMissing), r.WriteOff && r.CancelIfMissing:
		return fault.Invalid("record", "give a record, ask to cancel, or write off, but only one of them")
	}
	return wire.Text("reason", r.Reason, 2000)
}

// Reconcile settles an execution for an administrator. Only evidence refunds.
func (g *Gateway) Reconcile(ctx context.Context, by identity.Principal, id uuid.UUID, in Reconciliation) (*kernel.Execution, error) {
	if !by.Has(identity.Admin) || by.Credential.Kind == identity.CIToken {
		return nil, fault.New(fault.Forbidden, "only an administrator can settle an execution")
	}
	if err := in.check(); err != nil {
		return nil, err
	}
	r, err := g.Read(ctx, by.TenantID, id)
	if err != nil {
		return nil, err
	}
	if err := r.WasDispatched(); err != nil {
		return nil, err
	}

	finding := kernel.Finding{Witness: kernel.Administrator, Outcome: kernel.WrittenOff}
	switch {
	case in.WriteOff:
	case in.Record == nil:
		finding, err = g.askAgain(ctx, r.Execution, in.CancelIfMissing)
	case isJournal(in.Record):
		finding, err = g.weighJournal(ctx, r.Execution, kernel.Administrator, in.Record)
	default:
		finding, err = g.weighStatement(ctx, r.Execution, kernel.Administrator, by.ID, in.Record)
	}
	if err != nil {
		return nil, err
	}
	finding.Note = in.Reason
	if r, err = g.sequencer.Settle(r.Execution, finding, by.Actor()); err != nil {
		return nil, err
	}
	if !in.WriteOff && finding.Outcome.State() != r.State && r.Attention == "" {
		return nil, fault.New(fault.InvalidState, "%s is already settled as %s; the evidence of %s is in the log, and changes nothing", r.Ref(), r.State, finding.Outcome)
	}
	return r.Execution, nil
}

func (g *Gateway) askAgain(ctx context.Context, e *kernel.Execution, cancelIfMissing bool) (kernel.Finding, error) {
	result, err := g.ask(ctx, e, cancelIfMissing)
	if err != nil {
		return kernel.Finding{}, err
	}
	finding, proved := result.proof(kernel.Administrator)
	if !proved {
		return kernel.Finding{}, fault.New(fault.InvalidState,
			"the provider gave no proof about %s. %s Have it cancel the command if it can, sign a statement, or write it off", e.Ref(), wire.Storable(result.Cause))
	}
	return finding, nil
}

// isJournal tells the two signed forms apart: only a journal's record has a command.
func isJournal(signed jsontext.Value) bool {
	var probe struct {
		Record struct {
			Command jsontext.Value `json:"command"`
		} `json:"record"`
	}
	return json.Unmarshal(signed, &probe) == nil && probe.Record.Command != nil
}

// PastedRecord reads a record as a person pastes it: JSON, or a bare JWS.
func PastedRecord(text string) jsontext.Value {
	switch text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")); {
	case text == "":
		return nil
	case text[0] == '{' || text[0] == '"':
		return jsontext.Value(text)
	default:
		quoted, _ := jsontext.AppendQuote(nil, text) // Text that is not UTF-8 is no JWS either.
		return quoted
	}
}
