package rest

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/google/uuid"

	"interlock/server/auditlog"
	"interlock/server/fault"
	"interlock/server/identity"
)

const (
	// maxExports is how many downloads a replica serves at once.
	maxExports = 4
	// exportStall is how long a download may make no progress.
	exportStall = time.Minute
)

// Audit serves the log.
type Audit struct {
	Log *auditlog.Log
	// Serving ends when the gateway starts to shut down, which no download may hold up.
	Serving context.Context

	exports chan struct{}
}

func (a *Audit) routes(mux *http.ServeMux, people func(http.Handler) http.Handler) {
	a.exports = make(chan struct{}, maxExports)
	mux.Handle("/v1/audit/export", people(method(http.MethodGet, a.export)))
	mux.Handle("/v1/logs/{tenant}/checkpoint", method(http.MethodGet, a.public(func(s auditlog.Signed) string { return s.Note })))
	mux.Handle("/v1/logs/{tenant}/key", method(http.MethodGet, a.public(func(s auditlog.Signed) string { return s.PublicKey + "\n" })))
}

// public needs no credential, so that a witness needs no account. It tells
// someone who knows a tenant's id only how long its log is.
func (a *Audit) public(text func(auditlog.Signed) string) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		tenant, err := uuid.Parse(r.PathValue("tenant"))
		if err != nil {
			return fault.New(fault.NotFound, "a log is named by its tenant's id")
		}
		signed, err := a.Log.Latest(r.Context(), tenant)
		if err != nil {
			return err
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = io.WriteString(w, text(signed)) // A caller that has gone cannot be told.
		return nil
	}
}

func (a *Audit) export(w http.ResponseWriter, r *http.Request) error {
	person, ok := identity.FromContext(r.Context())
	switch {
	case !ok:
		return fault.New(fault.InvalidCredentials, "sign in first")
	case person.Credential.Kind == identity.CIToken, !person.Has(identity.Admin) && !person.Has(identity.Analyst):
		return fault.New(fault.Forbidden, "an export needs a person with the role ADMIN or ANALYST")
	}
	span, since, err := parseExport(r.URL.Query())
	if err != nil {
		return err
	}
	select {
	case a.exports <- struct{}{}:
		defer func() { <-a.exports }()
	default:
		return &fault.Error{Code: fault.Busy, Detail: fmt.Sprintf("%d exports are under way; try again when one has ended", maxExports), RetryAfter: 10 * time.Second}
	}
	x, err := a.Log.Export(r.Context(), person.TenantID, span)
	if err != nil {
		return err
	}
	x.Since = since
	w.Header().Set("Content-Type", "application/jsonl")
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="interlock-%d-%d.jsonl"`, x.First, x.Last))
	if r.Method == http.MethodGet {
		a.stream(w, r, x)
	}
	return nil
}

// stream breaks the connection on failure, so that no client takes a part for the whole.
func (a *Audit) stream(w http.ResponseWriter, r *http.Request, x *auditlog.Export) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	out := download{ctx: ctx, w: w, control: http.NewResponseController(w)}
	defer context.AfterFunc(a.Serving, func() {
		cancel()
		_ = out.control.SetWriteDeadline(time.Now())
	})()
	_ = out.control.Flush() // If the caller has gone, the first write says so.
	if err := x.Write(ctx, out); err != nil {
		slog.WarnContext(ctx, "an export ended early", "request_id", w.Header().Get("X-Request-Id"), "error", err)
		panic(http.ErrAbortHandler)
	}
}

// download is a response that may take any time, as long as it keeps moving.
type download struct {
	ctx     context.Context
	w       io.Writer
	control *http.ResponseController
}

func (d download) Write(p []byte) (int, error) {
	if err := d.control.SetWriteDeadline(time.Now().Add(exportStall)); err != nil {
		return 0, err
	}
	// This comes second, or the new deadline could undo the one that shutdown set.
	if err := d.ctx.Err(); err != nil {
		return 0, err
	}
	return d.w.Write(p)
}

func parseExport(query url.Values) (r auditlog.Range, since int64, err error) {
	for name, values := range query {
		switch text := values[0]; {
		case len(values) > 1:
			return r, 0, fault.Invalid("query", "%.40q is given more than once", name)
		case text == "":
		case name == "from":
			err = r.From.UnmarshalText([]byte(text))
		case name == "to":
			err = r.To.UnmarshalText([]byte(text))
		case name == "since":
			if since, err = strconv.ParseInt(text, 10, 64); err != nil || since < 0 {
				return r, 0, fault.Invalid(name, "must be the size of a checkpoint")
			}
		default:
			return r, 0, fault.Invalid("query", "takes from, to and since, and not %.40q", name)
		}
		if err != nil {
			return r, 0, fault.Invalid(name, "%v", err)
		}
	}
	return r, since, nil
}
