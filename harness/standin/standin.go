// Package standin plays vendors' APIs as their public documents describe them,
// quirks included. No vendor was called to make it, so it can show only that a
// client agrees with those documents. It imports no product package.
package standin

import (
	"math"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
)

// Microsoft is Entra and the APIs behind it, all at one address.
type Microsoft struct {
	*http.ServeMux
	Entra    *Entra
	Defender *Defender
	Graph    *Graph
}

// NewMicrosoft returns one tenant with no application and no machine.
func NewMicrosoft() *Microsoft {
	mux := http.NewServeMux()
	entra := newEntra(mux)
	return &Microsoft{ServeMux: mux, Entra: entra, Defender: newDefender(mux, entra), Graph: newGraph(mux, entra)}
}

// Always is the count that makes Fail last until Recover.
const Always = math.MaxInt

// Faults counts one service's calls, and fails them on demand.
type Faults struct {
	mu                  sync.Mutex
	calls, status, left int
}

// Fail answers the next few calls with a status and a page of HTML, as a proxy would.
func (f *Faults) Fail(status, calls int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.status, f.left = status, calls
}

// Recover ends an outage.
func (f *Faults) Recover() { f.Fail(0, 0) }

// Calls returns how many calls have come, whatever their answers.
func (f *Faults) Calls() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.calls
}

// failed counts a call, and reports whether an outage has answered it.
func (f *Faults) failed(w http.ResponseWriter) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.calls++; f.left == 0 {
		return false
	}
	f.left--
	w.Header().Set("Content-Type", "text/html")
	w.WriteHeader(f.status)
	_, _ = w.Write([]byte("<html><body>The service is unavailable.</body></html>"))
	return true
}

// quota allows so many calls in each of several rolling windows.
type quota struct {
	most map[time.Duration]int

	mu    sync.Mutex
	taken []time.Time
}

// take counts a call, or returns how long it is until one would be allowed.
func (q *quota) take() (wait time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for window, most := range q.most {
		if len(q.taken) >= most {
			wait = max(wait, window-time.Since(q.taken[len(q.taken)-most]))
		}
	}
	if wait == 0 {
		q.taken = append(q.taken, time.Now())
	}
	return wait
}

func (q *quota) spend(calls int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.taken = append(q.taken, slices.Repeat([]time.Time{time.Now()}, calls)...)
}

type object = map[string]any

func each[Body any](subjects []Subject, describe func(*Subject) Body) []Body {
	bodies := make([]Body, len(subjects))
	for i := range subjects {
		bodies[i] = describe(&subjects[i])
	}
	return bodies
}

// number reads a query parameter that is a count.
func number(r *http.Request, name string, otherwise int) int {
	if n, err := strconv.Atoi(r.URL.Query().Get(name)); err == nil && n >= 0 {
		return n
	}
	return otherwise
}

// onward returns a request's own address, with one parameter changed.
func onward(r *http.Request, name string, value int) string {
	query := r.URL.Query()
	query.Set(name, strconv.Itoa(value))
	return "http://" + r.Host + r.URL.Path + "?" + query.Encode()
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, body) // A caller that has gone cannot be told.
}
