package standin

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"slices"
	"strconv"
	"sync"
)

// What an Okta token may be allowed.
const (
	UsersRead   = "okta.users.read"
	UsersManage = "okta.users.manage"
	RolesRead   = "okta.roles.read"
)

var oktaCodes = map[int]string{401: "E0000011", 403: "E0000006", 404: "E0000007", 429: "E0000047"}

// Okta is one organisation.
type Okta struct {
	*http.ServeMux
	Faults
	Roster
	Commands
	tokens sync.Map // to what each allows
}

// NewOkta returns an organisation with no token and no user.
func NewOkta() *Okta {
	o := &Okta{ServeMux: http.NewServeMux()}
	o.refuse = oktaError
	o.route("GET /api/v1/users", UsersRead, o.list)
	o.route("GET /api/v1/iam/assignees/users", RolesRead, o.assignees)
	o.route("GET /api/v1/users/{id}", UsersRead, func(w http.ResponseWriter, r *http.Request) {
		o.withUser(w, r, func(u *Subject) { writeJSON(w, http.StatusOK, oktaUser(u)) })
	})
	o.route("POST /api/v1/users/{id}/lifecycle/suspend", UsersManage, o.guard(o.move("ACTIVE", "SUSPENDED", "Cannot suspend a user that is not active")))
	o.route("POST /api/v1/users/{id}/lifecycle/unsuspend", UsersManage, o.guard(o.move("SUSPENDED", "ACTIVE", "Cannot unsuspend a user that is not suspended")))
	o.route("DELETE /api/v1/users/{id}/sessions", UsersManage, o.guard(func(w http.ResponseWriter, r *http.Request) bool {
		return o.withUser(w, r, func(*Subject) { w.WriteHeader(http.StatusNoContent) })
	}))
	return o
}

// Issue returns an API token whose administrator may do these things.
func (o *Okta) Issue(allowed ...string) string {
	token := rand.Text()
	o.tokens.Store("SSWS "+token, allowed)
	return token
}

func (o *Okta) route(pattern, needs string, serve http.HandlerFunc) {
	o.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		found, _ := o.tokens.Load(r.Header.Get("Authorization"))
		switch allowed, known := found.([]string); {
		case o.failed(w):
		case !known:
			oktaError(w, http.StatusUnauthorized)
		case !slices.Contains(allowed, needs):
			oktaError(w, http.StatusForbidden)
		default:
			serve(w, r)
		}
	})
}

func oktaError(w http.ResponseWriter, status int) {
	w.Header().Set("X-Rate-Limit-Reset", strconv.FormatInt(retryEpoch(), 10))
	writeJSON(w, status, object{"errorCode": cmp.Or(oktaCodes[status], "E0000009"), "errorSummary": http.StatusText(status), "errorCauses": []object{}})
}

func oktaUser(u *Subject) object {
	return object{"id": u.ID, "status": cmp.Or(u.State, "ACTIVE"), "statusChanged": nil, "profile": object{"login": u.Name}}
}

func (o *Okta) list(w http.ResponseWriter, r *http.Request) {
	skip, limit := number(r, "after", 0), min(number(r, "limit", 200), 200)
	page, total := o.page(skip, limit, func(u *Subject) bool { return !u.Offboarded })
	if w.Header().Add("Link", "<"+onward(r, "after", skip)+`>; rel="self"`); skip+limit < total {
		w.Header().Add("Link", "<"+onward(r, "after", skip+limit)+`>; rel="next"`)
	}
	writeJSON(w, http.StatusOK, each(page, oktaUser))
}

func (o *Okta) assignees(w http.ResponseWriter, r *http.Request) {
	const limit = 100
	skip, links := number(r, "after", 0), object{}
	page, total := o.page(skip, limit, isAdmin)
	if skip+limit < total {
		links["next"] = object{"href": onward(r, "after", skip+limit)}
	}
	writeJSON(w, http.StatusOK, object{"value": each(page, func(u *Subject) object { return object{"id": u.ID} }), "_links": links})
}

func (o *Okta) move(from, to, otherwise string) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, r *http.Request) (taken bool) {
		o.withUser(w, r, func(u *Subject) {
			if taken = cmp.Or(u.State, "ACTIVE") == from; taken {
				u.State = to
				return
			}
			writeJSON(w, http.StatusBadRequest, object{"errorCode": "E0000001", "errorSummary": "Api validation failed", "errorCauses": []object{{"errorSummary": otherwise}}})
		})
		return taken
	}
}

func (o *Okta) withUser(w http.ResponseWriter, r *http.Request, use func(*Subject)) bool {
	found := o.edit(r.PathValue("id"), use)
	if !found {
		oktaError(w, http.StatusNotFound)
	}
	return found
}
