// Package fault is the one typed error that crosses the gateway's packages.
// It says what went wrong and what to fix. It knows no transport: each front
// end turns a code into its own kind of answer.
package fault

import (
	"errors"
	"fmt"
	"math"
	"time"
)

// Code is the stable, machine-readable name of a failure.
type Code string

// Codes for a request that is wrong in itself.
const (
	InvalidRequest      Code = "INVALID_REQUEST"
	InvalidContinuation Code = "INVALID_CONTINUATION"
	InvalidRecord       Code = "INVALID_RECORD"
	InvalidComponent    Code = "INVALID_COMPONENT"
	TooLarge            Code = "REQUEST_TOO_LARGE"
)

// Codes for a caller who may not do this.
const (
	InvalidCredentials Code = "INVALID_CREDENTIALS"
	CodeRequired       Code = "CODE_REQUIRED" // the password was right, and a second factor must follow
	InvalidIdentity    Code = "INVALID_IDENTITY"
	InvalidReport      Code = "INVALID_REPORT"
	Forbidden          Code = "FORBIDDEN"
)

// Codes for a request that does not fit what is stored.
const (
	NotFound            Code = "NOT_FOUND"
	AlreadyExists       Code = "ALREADY_EXISTS"
	IdempotencyConflict Code = "IDEMPOTENCY_CONFLICT"
	InvalidState        Code = "INVALID_STATE"
	ReportWindowClosed  Code = "REPORT_WINDOW_CLOSED"
)

// Codes for a request that may succeed later.
const (
	Stopped              Code = "TENANT_STOPPED"
	RateLimited          Code = "RATE_LIMITED"
	Busy                 Code = "BUSY"
	Unavailable          Code = "EXECUTION_UNAVAILABLE"
	NoActiveBundle       Code = "NO_ACTIVE_BUNDLE"
	ConnectorUnavailable Code = "CONNECTOR_UNAVAILABLE"
	TooManyGrants        Code = "TOO_MANY_GRANTS"
)

// Codes of the signal routes, which have their own for most failures.
const (
	InvalidEnvelope      Code = "INVALID_ENVELOPE"
	FutureObservation    Code = "FUTURE_OBSERVATION"
	StaleOnArrival       Code = "STALE_ON_ARRIVAL"
	InvalidSource        Code = "INVALID_SOURCE"
	SubjectRefused       Code = "SUBJECT_REFUSED"
	InvalidSubject       Code = "INVALID_SUBJECT"
	ConflictingDuplicate Code = "CONFLICTING_DUPLICATE"
	SourceRateLimit      Code = "SOURCE_RATE_LIMIT"
)

// Error is an expected failure. Everything in it is safe to show to the caller.
type Error struct {
	Code       Code
	Detail     string        // the cause and the next step, as a sentence
	Field      string        // the input at fault, if there is one
	Reason     string        // a finer cause than Code, where the protocol has one
	RetryAfter time.Duration // when trying again may help
}

func (e *Error) Error() string { return e.Detail }

// RetrySeconds is RetryAfter, rounded up.
func (e *Error) RetrySeconds() int { return int(math.Ceil(e.RetryAfter.Seconds())) }

// New returns an expected failure.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Detail: fmt.Sprintf(format, args...)}
}

// Invalid returns an INVALID_REQUEST whose detail begins with the field's name.
func Invalid(field, format string, args ...any) *Error {
	return &Error{Code: InvalidRequest, Field: field, Detail: field + ": " + fmt.Sprintf(format, args...)}
}

// As returns the expected failure in err's chain, or nil if there is none.
func As(err error) *Error {
	e, _ := errors.AsType[*Error](err)
	return e
}

// Is reports whether err is an expected failure with this code.
func Is(err error, code Code) bool {
	e := As(err)
	return e != nil && e.Code == code
}
