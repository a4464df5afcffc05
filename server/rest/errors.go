package rest

import (
	"log/slog"
	"net/http"
	"strconv"

	"interlock/server/facts/inventoryfile"
	"interlock/server/fault"
)

var statuses = map[fault.Code]int{
	fault.InvalidRequest:       http.StatusBadRequest,
	fault.InvalidContinuation:  http.StatusBadRequest,
	fault.InvalidRecord:        http.StatusBadRequest,
	fault.InvalidCredentials:   http.StatusUnauthorized,
	fault.InvalidIdentity:      http.StatusForbidden,
	fault.InvalidReport:        http.StatusForbidden,
	fault.Forbidden:            http.StatusForbidden,
	fault.NotFound:             http.StatusNotFound,
	fault.IdempotencyConflict:  http.StatusConflict,
	fault.InvalidState:         http.StatusConflict,
	fault.ReportWindowClosed:   http.StatusConflict,
	fault.TooLarge:             http.StatusRequestEntityTooLarge,
	fault.Stopped:              http.StatusLocked,
	fault.RateLimited:          http.StatusTooManyRequests,
	fault.Busy:                 http.StatusTooManyRequests,
	fault.Unavailable:          http.StatusServiceUnavailable,
	fault.NoActiveBundle:       http.StatusServiceUnavailable,
	fault.ConnectorUnavailable: http.StatusServiceUnavailable,
	fault.TooManyGrants:        http.StatusServiceUnavailable,

	fault.InvalidEnvelope:      http.StatusBadRequest,
	fault.FutureObservation:    http.StatusBadRequest,
	fault.StaleOnArrival:       http.StatusBadRequest,
	fault.InvalidSource:        http.StatusUnauthorized,
	fault.SubjectRefused:       http.StatusForbidden,
	fault.InvalidSubject:       http.StatusForbidden,
	fault.ConflictingDuplicate: http.StatusConflict,
	fault.SourceRateLimit:      http.StatusTooManyRequests,
}

type errorBody struct {
	Detail   string                 `json:"detail"`
	Code     fault.Code             `json:"code"`
	Reason   string                 `json:"reason,omitzero"`
	Problems inventoryfile.Problems `json:"problems,omitzero"`
}

// errUnexpected is a 503 because every route is safe to call again.
var errUnexpected = fault.New(fault.Unavailable, "the gateway could not finish the request; send the same request again, and quote X-Request-Id if this goes on")

// expected returns what the caller may be told of an error, and logs any other.
func expected(w http.ResponseWriter, r *http.Request, err error) *fault.Error {
	return expectedOf(r, w.Header().Get("X-Request-Id"), err)
}

func expectedOf(r *http.Request, requestID string, err error) *fault.Error {
	if known := fault.As(err); known != nil && statuses[known.Code] != 0 {
		return known
	}
	if r.Context().Err() == nil {
		slog.ErrorContext(r.Context(), "a request failed", "route", r.Pattern, "request_id", requestID, "error", err)
	}
	return errUnexpected
}

func writeError(w http.ResponseWriter, r *http.Request, err error) {
	known := expected(w, r, err)
	floods.apply(r.Context(), known)
	if known.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(known.RetrySeconds()))
	}
	if statuses[known.Code] == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	if known.Code == fault.InvalidCredentials {
		write(w, http.StatusUnauthorized, []byte(`{"detail":"Invalid credentials"}`))
		return
	}
	if writeJSON(w, statuses[known.Code], errorBody{Detail: known.Detail, Code: known.Code, Reason: known.Reason}) != nil {
		writeError(w, r, errUnexpected)
	}
}
