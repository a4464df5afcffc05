package standin

import (
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// Graph's permissions.
const (
	UserReadAll    = "User.Read.All"
	UserEnable     = "User.EnableDisableAccount.All"
	UserRevoke     = "User.RevokeSessions.All"
	RoleManagement = "RoleManagement.Read.Directory"
)

const maxUsersPage = 999

// Graph is the users of Entra ID. A user's State is "disabled", or empty.
type Graph struct {
	Faults
	Roster
	Commands
}

func newGraph(mux *http.ServeMux, entra *Entra) *Graph {
	g := &Graph{}
	g.refuse = microsoftRefusal
	route := func(pattern, permission string, serve http.HandlerFunc) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if !g.failed(w) && entra.admits(w, r, "https://graph.microsoft.com", []string{permission}) {
				serve(w, r)
			}
		})
	}
	route("GET /v1.0/users", UserReadAll, g.list(nil, func(u *Subject) object { return object{"id": u.ID, "userPrincipalName": u.Name} }))
	route("GET /v1.0/roleManagement/directory/roleAssignments", RoleManagement, g.list(isAdmin, func(u *Subject) object {
		return object{"principalId": u.ID, "roleDefinitionId": "fe930be7-0000-4000-8000-000000000000", "directoryScopeId": "/"}
	}))
	route("GET /v1.0/users/{id}", UserReadAll, g.get)
	route("PATCH /v1.0/users/{id}", UserEnable, g.guard(g.patch))
	route("POST /v1.0/users/{id}/revokeSignInSessions", UserRevoke, g.guard(g.revoke))
	return g
}

func (g *Graph) list(fits func(*Subject) bool, describe func(*Subject) object) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		skip, top := number(r, "$skiptoken", 0), number(r, "$top", 100)
		if top > maxUsersPage || r.URL.Query().Has("$skip") {
			microsoftError(w, http.StatusBadRequest, "Request_UnsupportedQuery", "$top is at most 999, and $skip is not supported.")
			return
		}
		page, total := g.page(skip, top, fits)
		body := object{"value": each(page, describe)}
		if skip+top < total {
			body["@odata.nextLink"] = onward(r, "$skiptoken", skip+top)
		}
		writeJSON(w, http.StatusOK, body)
	}
}

func (g *Graph) get(w http.ResponseWriter, r *http.Request) {
	g.withUser(w, r, func(u *Subject) {
		body := object{"id": u.ID}
		if strings.Contains(r.URL.Query().Get("$select"), "accountEnabled") {
			body["accountEnabled"], body["signInSessionsValidFromDateTime"] = u.State != "disabled", time.Now().Add(-u.Silent).UTC().Format(time.RFC3339)
		}
		writeJSON(w, http.StatusOK, body)
	})
}

func (g *Graph) patch(w http.ResponseWriter, r *http.Request) bool {
	var body map[string]bool
	err := json.UnmarshalRead(r.Body, &body)
	enabled, given := body["accountEnabled"]
	if err != nil || !given {
		microsoftError(w, http.StatusBadRequest, "Request_BadRequest", "The stand-in can change only accountEnabled.")
		return false
	}
	return g.withUser(w, r, func(u *Subject) {
		if u.State = "disabled"; enabled {
			u.State = ""
		}
		w.WriteHeader(http.StatusNoContent)
	})
}

func (g *Graph) revoke(w http.ResponseWriter, r *http.Request) bool {
	return g.withUser(w, r, func(*Subject) { writeJSON(w, http.StatusOK, object{"value": true}) })
}

func (g *Graph) withUser(w http.ResponseWriter, r *http.Request, use func(*Subject)) bool {
	found := g.edit(r.PathValue("id"), use)
	if !found {
		microsoftError(w, http.StatusNotFound, "Request_ResourceNotFound", "The user was not found.")
	}
	return found
}
