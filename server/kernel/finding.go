package kernel

import (
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
)

// Outcome is what someone says became of a command.
type Outcome string

// The outcomes. The first four are the provider protocol's.
const (
	Done            Outcome = "EXECUTED"
	VersionMismatch Outcome = "VERSION_MISMATCH"
	TargetNotFound  Outcome = "TARGET_NOT_FOUND"
	Cancelled       Outcome = "CANCELLED_NOT_EXECUTED"
	NotSent         Outcome = "NOT_SENT"         // the command never left the gateway
	Refused         Outcome = "REFUSED"          // a vendor turned the command down
	ReportedFailure Outcome = "REPORTED_FAILURE" // a Gate caller's act failed, perhaps part-way
	WrittenOff      Outcome = "WRITTEN_OFF"      // an administrator gave up finding out
	Unknown         Outcome = "UNKNOWN"
)

// State returns the state that an outcome leads to, if it is believed.
func (o Outcome) State() State {
	switch o {
	case Done:
		return Executed
	case VersionMismatch:
		return StaleAuthorization
	case TargetNotFound, Cancelled, NotSent, Refused:
		return FailedNotExecuted
	case ReportedFailure, WrittenOff:
		return FailedEffectUnknown
	default:
		return Indeterminate
	}
}

// refunds reports whether the outcome says that nothing happened.
func (o Outcome) refunds() bool {
	return o.State() == FailedNotExecuted || o.State() == StaleAuthorization
}

// Tier is the strength of the evidence for an outcome.
type Tier string

// The tiers, strongest first. What the gateway or an administrator concludes
// without evidence has none.
const (
	ProviderVerified Tier = "PROVIDER_VERIFIED" // the provider's signed journal, or a vendor's answer to the gateway
	Attested         Tier = "ATTESTED"          // a statement signed by a registered key
	Asserted         Tier = "ASSERTED"          // the caller's bare word
)

func (t Tier) isEvidence() bool { return t == ProviderVerified || t == Attested }

// Witness is who brought a finding.
type Witness string

// The witnesses.
const (
	Gateway       Witness = "gateway"
	Caller        Witness = "caller"
	Administrator Witness = "administrator"
)

// Finding is something learned about a command's outcome. Its evidence was
// verified before it reached the kernel, and is kept for the log.
type Finding struct {
	Already   bool           `json:"already,omitzero"`    // the vendor said that the target was in that state before
	Changed   bool           `json:"changed,omitzero"`    // the vendor said that it was not
	Effect    Progress       `json:"effect,omitempty"`    // how far a vendor has got with a command that it took
	Evidence  jsontext.Value `json:"evidence,omitzero"`   // canonical
	Key       uuid.UUID      `json:"key,omitzero"`        // that signed a statement
	MayRefund bool           `json:"may_refund,omitzero"` // that key is trusted to say that nothing happened
	Note      string         `json:"note,omitempty"`      // why it is unknown, or an administrator's reason
	Outcome   Outcome        `json:"outcome"`
	Ticket    string         `json:"ticket,omitempty"` // the vendor's id for the work
	Tier      Tier           `json:"tier,omitempty"`
	Version   string         `json:"version,omitempty"` // the resource's, from a verified journal
	Witness   Witness        `json:"witness"`
}

// weight returns the tier that the finding counts as. Otherwise an agent could
// act, sign that it did not, and never fill a limit.
func (f *Finding) weight() Tier {
	if f.Tier == Attested && f.Outcome.refunds() && !f.MayRefund {
		return Asserted
	}
	return f.Tier
}

// Heard is a finding that has been recorded, so that repeating it adds nothing.
type Heard struct {
	Outcome Outcome `json:"outcome"`
	Refused bool    `json:"refused,omitzero"` // it came after the execution was settled otherwise
	Tier    Tier    `json:"tier,omitempty"`
}
