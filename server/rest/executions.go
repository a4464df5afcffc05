package rest

import (
	"cmp"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"interlock/server/execute"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/sequencer"
	"interlock/server/wire"
)

func (a *API) execute(w http.ResponseWriter, r *http.Request) error {
	caller, err := a.sequencedAgent(r)
	if err != nil {
		return err
	}
	request, err := parseBody(w, r, execute.ParseRequest)
	wait, waitErr := preferredWait(r)
	if err = cmp.Or(err, waitErr); err == nil {
		var view *execute.View
		if view, err = a.Gateway.Execute(r.Context(), caller, request, wait); !fault.Is(err, fault.InvalidCredentials) {
			return writeView(w, view, err)
		}
	}
	// A bad token is answered first, and then forgotten.
	_, tokenErr := a.checkToken(r)
	return cmp.Or(tokenErr, err)
}

func (a *API) status(w http.ResponseWriter, r *http.Request) error {
	caller, id, err := a.agentAndExecution(r)
	if err != nil {
		return err
	}
	wait, err := preferredWait(r)
	if err != nil {
		return err
	}
	view, err := a.Gateway.Status(r.Context(), caller, id, r.Header.Get("X-Execution-Continuation"), wait)
	return writeView(w, view, err)
}

func (a *API) cancel(w http.ResponseWriter, r *http.Request) error {
	caller, id, err := a.agentAndExecution(r)
	if err != nil {
		return err
	}
	view, err := a.Gateway.Withdraw(caller, id)
	return writeView(w, view, err)
}

func (a *API) outcome(w http.ResponseWriter, r *http.Request) error {
	caller, id, err := a.agentAndExecution(r)
	if err != nil {
		return err
	}
	report, err := parseBody(w, r, execute.ParseReport)
	if err != nil {
		return err
	}
	view, err := a.Gateway.Report(r.Context(), caller, id, report)
	return writeView(w, view, err)
}

func (a *API) reconcile(w http.ResponseWriter, r *http.Request) error {
	person, ok := identity.FromContext(r.Context())
	if !ok {
		return fault.New(fault.InvalidCredentials, "sign in first")
	}
	id, err := executionID(r)
	if err != nil {
		return err
	}
	in, err := parseBody(w, r, parseReconciliation)
	if err != nil {
		return err
	}
	e, err := a.Gateway.Reconcile(r.Context(), person, id, in)
	if err != nil {
		return err
	}
	return writeView(w, a.Gateway.View(e), nil)
}

func parseReconciliation(raw []byte) (execute.Reconciliation, error) {
	var body struct {
		Reason          string                        `json:"reason"`
		Record          wire.Optional[jsontext.Value] `json:"record"`
		CancelIfMissing wire.Optional[bool]           `json:"cancel_if_missing"`
		WriteOff        wire.Optional[bool]           `json:"write_off"`
	}
	err := wire.Decode(raw, &body)
	return execute.Reconciliation{
		Reason: body.Reason, Record: body.Record.OrZero(), CancelIfMissing: body.CancelIfMissing.OrZero(), WriteOff: body.WriteOff.OrZero(),
	}, err
}

func (a *API) agentAndExecution(r *http.Request) (sequencer.Caller, uuid.UUID, error) {
	caller, err := a.agent(r)
	id, idErr := executionID(r)
	return caller, id, cmp.Or(err, idErr)
}

func executionID(r *http.Request) (uuid.UUID, error) {
	id, err := uuid.Parse(r.PathValue("id"))
	if err != nil {
		return id, fault.New(fault.NotFound, "there is no such execution; the path takes the execution_id, which is a UUID")
	}
	return id, nil
}

func parseBody[T any](w http.ResponseWriter, r *http.Request, parse func([]byte) (T, error)) (parsed T, err error) {
	body, err := readBody(w, r, execute.MaxBody)
	if err != nil {
		return parsed, err
	}
	return parse(body)
}

var waitPreference = regexp.MustCompile(`(?i)(?:^|,)\s*wait\s*=\s*"?([^",;\s]*)`)

// preferredWait reads RFC 7240's wait preference. A longer one than the gateway allows is cut.
func preferredWait(r *http.Request) (time.Duration, error) {
	match := waitPreference.FindStringSubmatch(strings.Join(r.Header["Prefer"], ","))
	if match == nil {
		return 0, nil
	}
	seconds, err := strconv.ParseUint(match[1], 10, 32)
	if err != nil {
		return 0, fault.Invalid("Prefer", "wait must be a whole number of seconds, such as wait=30")
	}
	return time.Duration(seconds) * time.Second, nil
}

func writeView(w http.ResponseWriter, view *execute.View, err error) error {
	if err != nil {
		return err
	}
	status := http.StatusAccepted
	if view.State.Final() {
		status = http.StatusOK
	}
	return writeJSON(w, status, view)
}
