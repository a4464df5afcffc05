package standin

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
)

// Falcon's scopes.
const (
	HostsRead  = "Hosts: Read"
	HostsWrite = "Hosts: Write"
)

// Falcon is one CrowdStrike customer.
type Falcon struct {
	*http.ServeMux
	Faults
	Roster
	Commands
	clients, issued sync.Map // client id, and token, to App
}

// NewFalcon returns a customer with no API client and no host.
func NewFalcon() *Falcon {
	f := &Falcon{ServeMux: http.NewServeMux()}
	f.refuse = func(w http.ResponseWriter, status int) {
		w.Header().Set("X-RateLimit-RetryAfter", strconv.FormatInt(retryEpoch(), 10))
		falconError(w, status, http.StatusText(status))
	}
	f.HandleFunc("POST /oauth2/token", f.token)
	f.route("GET /devices/combined/devices/v1", HostsRead, f.list)
	f.route("POST /devices/entities/devices/v2", HostsRead, f.devices)
	f.route("POST /devices/entities/devices-actions/v2", HostsWrite, f.guard(f.act))
	return f
}

// Register adds an API client with these scopes.
func (f *Falcon) Register(scopes ...string) App {
	app := App{ClientID: rand.Text(), Secret: rand.Text(), roles: scopes}
	f.clients.Store(app.ClientID, app)
	return app
}

func (f *Falcon) token(w http.ResponseWriter, r *http.Request) {
	found, _ := f.clients.Load(r.PostFormValue("client_id"))
	if app, known := found.(App); !known || app.Secret != r.PostFormValue("client_secret") {
		falconError(w, http.StatusUnauthorized, "Failed to issue access token")
		return
	}
	token := rand.Text()
	f.issued.Store("Bearer "+token, found)
	writeJSON(w, http.StatusCreated, object{"access_token": token, "token_type": "bearer", "expires_in": 1799})
}

func (f *Falcon) route(pattern, scope string, serve http.HandlerFunc) {
	f.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		found, _ := f.issued.Load(r.Header.Get("Authorization"))
		switch app, known := found.(App); {
		case f.failed(w):
		case !known:
			falconError(w, http.StatusUnauthorized, "access denied, invalid bearer token")
		case !slices.Contains(app.roles, scope):
			falconError(w, http.StatusForbidden, "access denied, authorization failed")
		default:
			serve(w, r)
		}
	})
}

func falconError(w http.ResponseWriter, status int, message string) {
	writeJSON(w, status, object{"meta": object{}, "resources": []object{}, "errors": []object{{"code": status, "message": message}}})
}

func falconDevice(s *Subject) object {
	first, last := s.seen()
	name, domain, _ := strings.Cut(s.Name, ".")
	return object{
		"device_id": s.ID, "hostname": strings.ToUpper(name), "machine_domain": domain, "status": cmp.Or(s.State, "normal"),
		"platform_name": "Windows", "os_version": "Windows 11", "product_type_desc": cmp.Or(s.Kind, "Workstation"), "tags": s.Tags, "groups": []string{s.Group},
		"first_seen": first.UTC().Format(time.RFC3339), "last_seen": last.UTC().Format(time.RFC3339),
	}
}

func (f *Falcon) list(w http.ResponseWriter, r *http.Request) {
	skip, limit := number(r, "offset", 0), number(r, "limit", 100)
	page, total := f.page(skip, limit, func(s *Subject) bool { return !s.Offboarded })
	paging := object{"total": total}
	if skip+limit < total {
		paging["next"] = strconv.Itoa(skip + limit)
	}
	writeJSON(w, http.StatusOK, object{"meta": object{"pagination": paging}, "resources": each(page, falconDevice), "errors": nil})
}

func ids(r *http.Request) []string {
	var body struct {
		IDs []string `json:"ids"`
	}
	_ = json.UnmarshalRead(r.Body, &body) // A faulty body names nothing.
	return body.IDs
}

func (f *Falcon) devices(w http.ResponseWriter, r *http.Request) {
	var found []Subject
	for _, id := range ids(r) {
		if s, known := f.Get(id); known {
			found = append(found, s)
		}
	}
	writeJSON(w, http.StatusOK, object{"meta": object{}, "resources": each(found, falconDevice), "errors": nil})
}

// act answers 202 even for a host that it does not know, with the error inside, as a reply that mixes both does.
func (f *Falcon) act(w http.ResponseWriter, r *http.Request) (taken bool) {
	states := map[string][]string{"contain": {"containment_pending", "contained"}, "lift_containment": {"lift_containment_pending", "normal"}}[r.URL.Query().Get("action_name")]
	named := ids(r)
	if states == nil || len(named) != 1 {
		falconError(w, http.StatusBadRequest, "The stand-in contains or lifts one host at a time.")
		return false
	}
	known := f.edit(named[0], func(s *Subject) {
		if taken = !slices.Contains(states, cmp.Or(s.State, "normal")); taken {
			s.State = states[0]
		}
	})
	switch {
	case !known:
		writeJSON(w, http.StatusAccepted, object{"resources": []object{}, "errors": []object{{"code": http.StatusNotFound, "message": "No matching device found for ID " + named[0]}}})
	case !taken:
		falconError(w, http.StatusConflict, "Device "+named[0]+" is already in that state")
	default:
		writeJSON(w, http.StatusAccepted, object{"resources": []object{{"id": named[0], "path": "/devices/entities/devices/v1"}}, "errors": nil})
	}
	return taken
}

// Finish has every host that is pending reach its state.
func (f *Falcon) Finish() {
	ends := map[string]string{"containment_pending": "contained", "lift_containment_pending": "normal"}
	pending, _ := f.page(0, Always, func(s *Subject) bool { return ends[s.State] != "" })
	for i := range pending {
		f.edit(pending[i].ID, func(s *Subject) { s.State = ends[s.State] })
	}
}
