package rest

import (
	"context"
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"interlock/server/fault"
)

const (
	promptRefusals = 200 // a second
	brakeFor       = time.Second
)

// brake keeps callers that ignore Retry-After from spinning. A refusal is cheap, but thousands of callers that come
// straight back keep every core busy, and each step of everyone else's requests then waits behind all of them.
type brake struct{ prompt *rate.Limiter }

func newBrake() brake { return brake{rate.NewLimiter(promptRefusals, promptRefusals)} }

// floods is the process's, as are the cores that it protects.
var floods = newBrake()

// apply holds up an answer that says to slow down, once there are many such.
func (b brake) apply(ctx context.Context, refusal *fault.Error) {
	if statuses[refusal.Code] != http.StatusTooManyRequests || b.prompt.Allow() {
		return
	}
	select {
	case <-time.After(brakeFor):
	case <-ctx.Done():
	}
}
