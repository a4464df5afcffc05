package rest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/google/uuid"

	"interlock/server/auditlog"
	"interlock/server/fault"
	"interlock/server/identity"
)

// maxExports is how many downloads a replica serves at once.
const maxExports = 4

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
		stream(a.Serving, w, r, x.Write)
	}
	return nil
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
