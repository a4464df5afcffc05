package standin

import (
	"math"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/google/uuid"
)

// The permissions that let an application list machines.
const (
	MachineReadAll      = "Machine.Read.All"
	MachineReadWriteAll = "Machine.ReadWrite.All"
)

const defenderAudience = "https://api.securitycenter.microsoft.com"

// Defender is the Defender for Endpoint API. Each route is added with route,
// which gives it authorisation and a quota of its own.
type Defender struct {
	Faults
	entra  *Entra
	mux    *http.ServeMux
	quotas []*quota

	fleet    sync.RWMutex
	machines []Machine
	places   map[string]int // in machines, by id
}

func newDefender(mux *http.ServeMux, entra *Entra) *Defender {
	d := &Defender{entra: entra, mux: mux, places: map[string]int{}}
	d.route("GET /api/machines", d.listMachines, MachineReadAll, MachineReadWriteAll)
	return d
}

// Spend uses up some of each route's quota, as another client in the tenant would.
func (d *Defender) Spend(calls int) {
	for _, q := range d.quotas {
		q.spend(calls)
	}
}

// route serves a call to those who have any of these permissions.
func (d *Defender) route(pattern string, serve http.HandlerFunc, permissions ...string) {
	allowance := &quota{most: map[time.Duration]int{time.Minute: 100, time.Hour: 1500}}
	d.quotas = append(d.quotas, allowance)
	d.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		if d.failed(w) {
			return
		}
		switch c, ok := d.entra.bearer(r); {
		case !ok:
			defenderError(w, http.StatusUnauthorized, "Unauthorized", "The token is missing or not valid.")
		case c.Audience != defenderAudience:
			defenderError(w, http.StatusForbidden, "Forbidden", "The token is for another audience.")
		case !slices.ContainsFunc(c.Roles, func(role string) bool { return slices.Contains(permissions, role) }):
			defenderError(w, http.StatusForbidden, "Forbidden", "The application lacks a required role.")
		default:
			if wait := allowance.take(); wait > 0 {
				w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
				defenderError(w, http.StatusTooManyRequests, "TooManyRequests", "The quota is used up.")
				return
			}
			serve(w, r)
		}
	})
}

func defenderError(w http.ResponseWriter, status int, code, message string) {
	writeJSON(w, status, object{"error": object{"code": code, "message": message, "target": uuid.NewString()}})
}

// defenderTime is UTC with seven fraction digits.
func defenderTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.0000000Z") }
