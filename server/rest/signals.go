package rest

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"interlock/server/facts"
	"interlock/server/fault"
)

const maxSignalBatchBytes = 2 << 20

// signalAnswer is the answer for one record. In a batch it also has the status
// that the record would have had alone.
type signalAnswer struct {
	Status     int        `json:"status,omitzero"`
	EventID    string     `json:"source_event_id,omitzero"`
	ReceivedAt time.Time  `json:"received_at,omitzero"`
	Duplicate  *bool      `json:"duplicate,omitzero"`
	SourceID   uuid.UUID  `json:"source_id,omitzero"`
	Code       fault.Code `json:"code,omitzero"`
	Detail     string     `json:"detail,omitzero"`
}

func answerFor(from *facts.Sender, r *facts.Receipt) (status int, answer signalAnswer) {
	if r.Refusal != nil {
		return statuses[r.Refusal.Code], signalAnswer{EventID: r.EventID, Code: r.Refusal.Code, Detail: r.Refusal.Detail}
	}
	if status = http.StatusAccepted; r.Duplicate {
		status = http.StatusOK
	}
	return status, signalAnswer{EventID: r.EventID, ReceivedAt: r.ReceivedAt, Duplicate: &r.Duplicate, SourceID: from.SourceID}
}

// fromSignalSource authenticates a signal route, and gives the common failures the codes that they have here.
func (a *API) fromSignalSource(route func(http.ResponseWriter, *http.Request, *facts.Sender) error) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		var from *facts.Sender
		by, err := a.authenticate(r)
		if err == nil {
			from, err = a.Signals.Sender(r.Context(), by)
		}
		if err == nil {
			err = route(w, r, from)
		}
		switch known := fault.As(err); {
		case fault.Is(err, fault.InvalidCredentials):
			return fault.New(fault.InvalidSource, "the token is unknown, expired or revoked, or its source was revoked")
		case fault.Is(err, fault.RateLimited):
			known.Code = fault.SourceRateLimit
		case fault.Is(err, fault.InvalidRequest):
			known.Code = fault.InvalidEnvelope
		}
		return err
	}
}

func signalAccounts(w http.ResponseWriter, _ *http.Request, from *facts.Sender) error {
	return writeJSON(w, http.StatusOK, from)
}

func (a *API) signal(w http.ResponseWriter, r *http.Request, from *facts.Sender) error {
	body, err := readBody(w, r, facts.MaxSignalBytes)
	if err != nil {
		return err
	}
	receipts, err := a.Signals.Receive(r.Context(), from, [][]byte{body})
	if err != nil {
		return err
	}
	if refusal := receipts[0].Refusal; refusal != nil {
		return refusal
	}
	status, answer := answerFor(from, &receipts[0])
	return writeJSON(w, status, answer)
}

func (a *API) signalBatch(w http.ResponseWriter, r *http.Request, from *facts.Sender) error {
	body, err := readBody(w, r, maxSignalBatchBytes)
	if err != nil {
		return err
	}
	records, err := splitBatch(body)
	if err != nil {
		return err
	}
	receipts, err := a.Signals.Receive(r.Context(), from, records)
	if err != nil {
		return err
	}
	var batch struct {
		Accepted   int            `json:"accepted"`
		Duplicates int            `json:"duplicates"`
		Refused    int            `json:"refused"`
		Results    []signalAnswer `json:"results"`
	}
	for i := range receipts {
		status, answer := answerFor(from, &receipts[i])
		switch answer.Status = status; status {
		case http.StatusAccepted:
			batch.Accepted++
		case http.StatusOK:
			batch.Duplicates++
		default:
			batch.Refused++
		}
		batch.Results = append(batch.Results, answer)
	}
	return writeJSON(w, http.StatusOK, &batch)
}

// splitBatch finds where each record lies, and no more: a repeated key or
// broken text inside one is that record's fault alone.
func splitBatch(body []byte) (records [][]byte, err error) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	next := func(kind jsontext.Kind) bool {
		var token jsontext.Token
		token, err = dec.ReadToken()
		return err == nil && token.Kind() == kind && (kind != '"' || token.String() == "records")
	}
	ok := next('{') && next('"') && next('[')
	for ok && dec.PeekKind() != ']' {
		if len(records) == facts.MaxSignalBatch {
			return nil, fault.New(fault.TooLarge, "records: must hold at most %d records", facts.MaxSignalBatch)
		}
		var value jsontext.Value
		value, err = dec.ReadValue()
		end := int(dec.InputOffset())
		ok, records = err == nil, append(records, body[end-len(value):end])
	}
	if ok && next(']') && next('}') {
		if _, err = dec.ReadToken(); errors.Is(err, io.EOF) {
			return records, nil
		}
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, fault.Invalid("body", "is not valid JSON at byte %d: %v", syntax.ByteOffset, syntax.Err)
	}
	return nil, fault.Invalid("body", `must be {"records": [...]}, with no other field`)
}
