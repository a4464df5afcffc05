// Package protocol owns the messages of the provider protocol: the frozen
// command, and the signed journal that says what became of it. It does no I/O.
package protocol

import (
	"regexp"

	"github.com/google/uuid"

	"interlock/server/fault"
	"interlock/server/policy"
	"interlock/server/wire"
)

// Version is the version of the command, the record and the journal.
const Version = 1

// The routes under /v1/ that are not provider operations.
const (
	JournalRoute = "journal"
	CancelRoute  = "cancel"
)

// Command is one frozen instruction to a provider. Its fields are in canonical order.
type Command struct {
	AccountID          uuid.UUID        `json:"account_id"`
	Action             string           `json:"action"`
	Arguments          policy.Arguments `json:"arguments"`
	CanonicalTargetID  uuid.UUID        `json:"canonical_target_id"`
	ExecutionID        uuid.UUID        `json:"execution_id"`
	ExpectedVersion    *string          `json:"expected_version"` // opaque; nil asks for no comparison
	IntentHash         string           `json:"intent_hash"`
	OperationID        uuid.UUID        `json:"operation_id"`
	PlanHash           string           `json:"plan_hash"`
	Provider           string           `json:"provider"`
	ProviderOperation  string           `json:"provider_operation"`
	ResourceProviderID string           `json:"resource_provider_id"`
	TenantID           uuid.UUID        `json:"tenant_id"`
	Version            int              `json:"version"`
}

func (c Command) canonical() ([]byte, error) {
	if len(c.Arguments) > 1 {
		return wire.Canonical(c) // Their names may not be ASCII.
	}
	return wire.Ordered(c)
}

// Hash returns the command_hash that a record of this command carries.
func (c Command) Hash() (string, error) {
	canonical, err := c.canonical()
	return wire.Hash(canonical), err
}

var operationPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,79}$`)

// CheckOperation refuses a provider_operation that cannot be a route of its own.
func CheckOperation(name string) error {
	if !operationPattern.MatchString(name) || name == JournalRoute || name == CancelRoute {
		return fault.Invalid("provider_operation", "must be 1 to 80 letters, digits, '_', '.' or '-', and neither %q nor %q", JournalRoute, CancelRoute)
	}
	return nil
}

// Check refuses a command that lacks a field or is of another version.
func (c Command) Check() error {
	if c.Version != Version {
		return fault.Invalid("version", "must be %d", Version)
	}
	for _, field := range []struct {
		name    string
		missing bool
	}{
		{"tenant_id", c.TenantID == uuid.Nil},
		{"account_id", c.AccountID == uuid.Nil},
		{"canonical_target_id", c.CanonicalTargetID == uuid.Nil},
		{"provider", c.Provider == ""},
		{"action", c.Action == ""},
		{"resource_provider_id", c.ResourceProviderID == ""},
		{"operation_id", c.OperationID == uuid.Nil},
		{"execution_id", c.ExecutionID == uuid.Nil},
		{"intent_hash", c.IntentHash == ""},
		{"plan_hash", c.PlanHash == ""},
	} {
		if field.missing {
			return fault.Invalid(field.name, "is required")
		}
	}
	return CheckOperation(c.ProviderOperation)
}
