package facts

import (
	"cmp"
	"crypto/sha256"
	"regexp"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"interlock/server/fault"
	"interlock/server/policy"
	"interlock/server/wire"
)

// What every signal says that it is.
const (
	SignalSchema     = "execbound.security-signal.v1"
	SignalCapability = "resource_compromise.v1"
)

// MaxSignalBytes is the size of the largest record, alone or in a batch.
const MaxSignalBytes = 16 << 10

const (
	maxLead       = time.Minute // how far ahead a producer's clock may run
	maxDelay      = time.Hour   // how old an observation may be on arrival
	maxConfidence = 1000
	maxAttributes = 16
	maxEventID    = 128
)

var eventID = regexp.MustCompile(`^[A-Za-z0-9._:-]+$`)

// signal is one record as a producer sends it.
type signal struct {
	SchemaVersion string `json:"schema_version"`
	Capability    string `json:"capability"`
	EventID       string `json:"source_event_id"`
	Producer      struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	} `json:"producer"`
	Verdict    string `json:"verdict"`
	Confidence *int   `json:"confidence"`
	Subject    struct {
		Kind         string              `json:"kind"`
		AccountID    uuid.UUID           `json:"account_id"`
		Provider     string              `json:"provider"`
		ResourceType policy.ResourceType `json:"resource_type"`
		ProviderID   string              `json:"provider_id"`
	} `json:"subject"`
	ObservedAt time.Time                `json:"observed_at"`
	ExpiresAt  wire.Optional[time.Time] `json:"expires_at"`

	Action         string                                   `json:"action"`
	Severity       string                                   `json:"severity"`
	Attributes     wire.Optional[map[string]jsontext.Value] `json:"attributes"`
	EvidenceRef    string                                   `json:"evidence_ref"`
	EvidenceDigest string                                   `json:"evidence_digest"`
}

// decode fills in as much of the signal as it can, so that a refusal can still name its record.
func (s *signal) decode(raw []byte, now time.Time) error {
	if len(raw) > MaxSignalBytes {
		return fault.New(fault.TooLarge, "a record must be at most %d KiB", MaxSignalBytes>>10)
	}
	err := wire.Decode(raw, s)
	if err == nil {
		err = cmp.Or(s.checkFixed(), s.checkText(), s.checkAttributes())
	}
	switch {
	case err != nil:
		return fault.New(fault.InvalidEnvelope, "%s", err)
	case s.ObservedAt.After(now.Add(maxLead)):
		return fault.New(fault.FutureObservation, "observed_at: is more than 60 seconds after the gateway's time, %s; check the producer's clock", now.Format(time.RFC3339))
	case s.ObservedAt.Before(now.Add(-maxDelay)):
		return fault.New(fault.StaleOnArrival, "observed_at: is more than an hour before the gateway's time, %s; send a new observation", now.Format(time.RFC3339))
	}
	return nil
}

func (s *signal) hasEventID() bool {
	return len(s.EventID) <= maxEventID && eventID.MatchString(s.EventID)
}

func (s *signal) checkFixed() error {
	switch {
	case s.SchemaVersion != SignalSchema:
		return fault.Invalid("schema_version", "must be %s", SignalSchema)
	case s.Capability != SignalCapability:
		return fault.Invalid("capability", "must be %s", SignalCapability)
	case !s.hasEventID():
		return fault.Invalid("source_event_id", "must be 1 to %d letters, digits, dots, underscores, colons and hyphens", maxEventID)
	case s.Confidence == nil || *s.Confidence < 0 || *s.Confidence > maxConfidence:
		return fault.Invalid("confidence", "must be a whole number from 0 to %d", maxConfidence)
	case s.Subject.Kind != "resource":
		return fault.Invalid("subject.kind", "must be resource")
	case s.Subject.AccountID == uuid.Nil:
		return fault.Invalid("subject.account_id", "is required; GET /v1/signals/accounts lists them")
	case s.Subject.ResourceType != policy.Endpoint && s.Subject.ResourceType != policy.Identity:
		return fault.Invalid("subject.resource_type", "must be endpoint or identity")
	case s.ObservedAt.IsZero():
		return fault.Invalid("observed_at", "is required")
	case s.ExpiresAt.Value != nil && s.ExpiresAt.Value.Before(s.ObservedAt):
		return fault.Invalid("expires_at", "must not be before observed_at")
	}
	return nil
}

func (s *signal) checkText() error {
	const required, optional = true, false
	for _, text := range []struct {
		field, value string
		limit        int
		required     bool
	}{
		{"producer.name", s.Producer.Name, 128, required},
		{"producer.version", s.Producer.Version, 64, required},
		{"verdict", s.Verdict, 64, required},
		{"subject.provider", s.Subject.Provider, 80, required},
		{"subject.provider_id", s.Subject.ProviderID, 320, required},
		{"action", s.Action, 128, optional},
		{"severity", s.Severity, 64, optional},
		{"evidence_ref", s.EvidenceRef, 2000, optional},
		{"evidence_digest", s.EvidenceDigest, 200, optional},
	} {
		if text.required && text.value == "" {
			return fault.Invalid(text.field, "is required")
		}
		if err := wire.Line(text.field, text.value, text.limit); err != nil {
			return err
		}
	}
	return nil
}

func (s *signal) checkAttributes() error {
	attributes := s.Attributes.OrZero()
	if len(attributes) > maxAttributes {
		return fault.Invalid("attributes", "must hold at most %d values", maxAttributes)
	}
	for name, value := range attributes {
		if err := wire.Line("attributes", name, 128); err != nil {
			return err
		}
		n, err := strconv.ParseInt(string(value), 10, 64)
		whole := err == nil && n >= -wire.MaxInteger && n <= wire.MaxInteger
		if kind := value.Kind(); kind == '{' || kind == '[' || kind == '0' && !whole {
			return fault.Invalid("attributes."+name, "must be a string, a whole number up to 2^53, true, false or null")
		}
	}
	return nil
}

// stored returns the optional fields as canonical JSON, or nil if there are
// none, and a digest of the record. Spelling, such as key order, changes neither.
func (s *signal) stored() (details []byte, digest uuid.UUID, err error) {
	if s.Action != "" || s.Severity != "" || len(s.Attributes.OrZero()) > 0 || s.EvidenceRef != "" || s.EvidenceDigest != "" {
		details, err = wire.Canonical(struct {
			Action         string                    `json:"action,omitempty"`
			Severity       string                    `json:"severity,omitempty"`
			Attributes     map[string]jsontext.Value `json:"attributes,omitempty"`
			EvidenceRef    string                    `json:"evidence_ref,omitempty"`
			EvidenceDigest string                    `json:"evidence_digest,omitempty"`
		}{s.Action, s.Severity, s.Attributes.OrZero(), s.EvidenceRef, s.EvidenceDigest})
		if err != nil {
			return nil, digest, err
		}
	}
	text, err := json.Marshal([]any{&s.Producer, &s.Subject, s.Verdict, s.Confidence, s.ObservedAt.UnixMicro(), s.ExpiresAt.OrZero().UnixMicro(), details})
	sum := sha256.Sum256(text)
	return details, uuid.UUID(sum[:16]), err
}
