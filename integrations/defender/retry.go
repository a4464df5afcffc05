package defender

import (
	"context"
	"errors"
	"net/http"
	"time"
)

const firstPause = 500 * time.Millisecond

// persist repeats a call that is safe to repeat, through a brief fault. A
// longer outage is for the caller, which should start again with new data.
func persist(ctx context.Context, call func() error) error {
	for try := 1; ; try++ {
		err := call()
		if err == nil || try == maxTries || !passing(err) || pause(ctx, time.Duration(try*try)*firstPause) != nil {
			return err
		}
	}
}

// passing reports whether a failure is the network's or a server's, and not a refusal.
func passing(err error) bool {
	answered, ok := errors.AsType[interface {
		error
		status() int
	}](err)
	return !ok || answered.status() >= http.StatusInternalServerError
}

func (e *APIError) status() int     { return e.Status }
func (e *SignInError) status() int  { return e.Status }
func (e *gatewayError) status() int { return e.Status }
