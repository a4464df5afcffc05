package standin

import (
	"math"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// Defender's permissions.
const (
	MachineReadAll      = "Machine.Read.All"
	MachineReadWriteAll = "Machine.ReadWrite.All"
	MachineIsolate      = "Machine.Isolate"
)

const defenderAudience = "https://api.securitycenter.microsoft.com"

// Defender is the Defender for Endpoint API. Each route is added with route,
// which gives it authorisation and a quota of its own.
type Defender struct {
	Faults
	Roster
	Commands
	entra  *Entra
	mux    *http.ServeMux
	quotas []*quota

	queue   sync.Mutex
	actions []machineAction
}

func newDefender(mux *http.ServeMux, entra *Entra) *Defender {
	d := &Defender{entra: entra, mux: mux}
	d.refuse = microsoftRefusal
	d.route("GET /api/machines", d.listMachines, MachineReadAll, MachineReadWriteAll)
	d.route("GET /api/machineactions", d.listActions, MachineReadAll, MachineReadWriteAll)
	d.route("POST /api/machines/{id}/isolate", d.guard(d.start("Isolate")), MachineIsolate)
	d.route("POST /api/machines/{id}/unisolate", d.guard(d.start("Unisolate")), MachineIsolate)
	return d
}

// Spend uses up some of each route's quota, as another client in the tenant would.
func (d *Defender) Spend(calls int) {
	for _, q := range d.quotas {
		q.spend(calls)
	}
}

// Allow sets each route's calls a minute, to shorten a trial. Call it before any request.
func (d *Defender) Allow(perMinute int) {
	for _, q := range d.quotas {
		q.most[time.Minute] = perMinute
	}
}

// route serves a call to those who have any of these permissions.
func (d *Defender) route(pattern string, serve http.HandlerFunc, permissions ...string) {
	allowance := &quota{most: map[time.Duration]int{time.Minute: 100, time.Hour: 1500}}
	d.quotas = append(d.quotas, allowance)
	d.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		if d.failed(w) || !d.entra.admits(w, r, defenderAudience, permissions) {
			return
		}
		if wait := allowance.take(); wait > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
			microsoftError(w, http.StatusTooManyRequests, "TooManyRequests", "The quota is used up.")
			return
		}
		serve(w, r)
	})
}

// defenderTime is UTC with seven fraction digits.
func defenderTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.0000000Z") }
