package rest

import (
	"net/http"
	"time"

	"interlock/server/activity"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/kernel"
	"interlock/server/wire"
)

// executionsCSV takes the filters of the executions query, as query parameters.
func (a *API) executionsCSV(w http.ResponseWriter, r *http.Request) error {
	by, ok := identity.FromContext(r.Context())
	switch {
	case !ok:
		return fault.New(fault.InvalidCredentials, "sign in first")
	case by.Kind != audit.ByPerson || len(by.Roles) == 0 || by.Credential.Kind == identity.CIToken:
		return fault.New(fault.Forbidden, "only a person with a role can read executions")
	}
	filter, err := activityFilter(r)
	if err != nil {
		return err
	}
	write, err := a.Activity.CSV(r.Context(), by, filter)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="executions.csv"`)
	stream(a.Audit.Serving, w, r, write)
	return nil
}

func activityFilter(r *http.Request) (f activity.Filter, _ error) {
	texts := map[string]*string{"space": &f.Space, "agent": &f.Agent, "action": &f.Action, "search": &f.Search}
	times := map[string]**time.Time{"since": &f.Since, "until": &f.Until}
	for name, values := range r.URL.Query() {
		switch {
		case texts[name] != nil:
			*texts[name] = values[0]
		case times[name] != nil:
			at, err := time.Parse(time.RFC3339, values[0])
			if err != nil {
				return f, fault.Invalid(name, "must be an RFC 3339 time such as 2027-01-02T03:04:05Z")
			}
			*times[name] = &at
		case name == "needs_attention":
			f.NeedsAttention = values[0] == "true"
		case name == "state":
			for _, state := range values {
				if err := wire.Line("state", state, 40); err != nil {
					return f, err
				}
				f.States = append(f.States, kernel.State(state))
			}
		default:
			return f, fault.Invalid("query", "takes space, agent, action, state, needs_attention, since, until and search, and not %.40q", name)
		}
	}
	return f, nil
}
