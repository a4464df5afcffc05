package standin

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"time"
)

// Lose is the fault in which a command is carried out, and its answer never arrives.
const Lose = -1

// throttled is how long a scripted 429 asks its caller to wait.
const throttled = time.Second

// Commands counts one vendor's mutating calls, and upsets them on demand.
type Commands struct {
	refuse func(w http.ResponseWriter, status int) // in the vendor's own shape

	mu           sync.Mutex
	script       []int
	calls, taken int
	early        int
	notBefore    time.Time
}

// Upset answers the next commands with these statuses, or loses their answers.
func (c *Commands) Upset(faults ...int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.script = faults
}

// Counts returns how many commands came, how many were carried out, and how many came while told to wait.
func (c *Commands) Counts() (calls, taken, early int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.calls, c.taken, c.early
}

// guard wraps a mutating route, which reports whether it carried the command out.
func (c *Commands) guard(serve func(http.ResponseWriter, *http.Request) bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.calls++; time.Now().Before(c.notBefore) {
			c.early++
		}
		fault := 0
		if len(c.script) > 0 {
			fault, c.script = c.script[0], c.script[1:]
		}
		switch fault {
		case 0:
		case Lose:
			w = httptest.NewRecorder()
			defer panic(http.ErrAbortHandler)
		case http.StatusTooManyRequests:
			c.notBefore = time.Now().Add(throttled)
			fallthrough
		default:
			c.refuse(w, fault)
			return
		}
		if serve(w, r) {
			c.taken++
		}
	}
}

// retryEpoch is the first whole second at which a scripted 429 has ended.
func retryEpoch() int64 { return time.Now().Add(throttled).Unix() + 1 }
