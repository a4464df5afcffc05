package metrics

import (
	"cmp"
	"net/http"
	"strconv"
	"time"
)

// Count counts each answer of a mux under the pattern that matched, never the path.
func (m *Metrics) Count(mux http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		began, answer := time.Now(), &recorded{ResponseWriter: w}
		mux.ServeHTTP(answer, r)
		route, status := r.Pattern, cmp.Or(answer.status, http.StatusOK)
		// When the mux redirects a CONNECT, it gives the caller's path as the pattern.
		if route == "" || r.Method == http.MethodConnect {
			route = "none"
		}
		m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
		m.requestTime.WithLabelValues(route).Observe(time.Since(began).Seconds())
	})
}

// recorded is an answer that remembers its status.
type recorded struct {
	http.ResponseWriter
	status int
}

func (r *recorded) WriteHeader(status int) {
	r.status = cmp.Or(r.status, status)
	r.ResponseWriter.WriteHeader(status)
}

// Flush is for subscriptions, whose library does not unwrap.
func (r *recorded) Flush() { _ = http.NewResponseController(r.ResponseWriter).Flush() }

func (r *recorded) Unwrap() http.ResponseWriter { return r.ResponseWriter }
