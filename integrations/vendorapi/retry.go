package vendorapi

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"
)

const (
	maxTries     = 3
	firstPause   = 500 * time.Millisecond
	shortestWait = 250 * time.Millisecond
	untoldWait   = 5 * time.Second // after a 429 that does not say
)

// Persist repeats a call that is safe to repeat, through a brief fault. A
// longer outage is for the caller, which should start again with new data.
func Persist(ctx context.Context, call func() error) error {
	for try := 1; ; try++ {
		err := call()
		if err == nil || try == maxTries || !passing(err) || Pause(ctx, backOff(try)) != nil {
			return err
		}
	}
}

func backOff(try int) time.Duration { return time.Duration(try*try) * firstPause }

// passing reports whether a failure is the network's or a server's, and not a refusal.
func passing(err error) bool {
	answered, ok := errors.AsType[interface {
		error
		HTTPStatus() int
	}](err)
	return !ok || answered.HTTPStatus() >= http.StatusInternalServerError
}

// Pause waits, unless ctx ends first.
func Pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// RetryAfterSeconds reads the standard header, which may have a fraction.
func RetryAfterSeconds(header http.Header) (time.Duration, bool) {
	seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64)
	return time.Duration(min(seconds, time.Hour.Seconds()) * float64(time.Second)), err == nil && seconds >= 0
}

// RetryAtEpoch returns a reader of a header that holds a time since 1970, in seconds or milliseconds.
func RetryAtEpoch(name string) func(http.Header) (time.Duration, bool) {
	return func(header http.Header) (time.Duration, bool) {
		n, err := strconv.ParseInt(header.Get(name), 10, 64)
		if n > 1e11 {
			return time.Until(time.UnixMilli(n)), err == nil
		}
		return time.Until(time.Unix(n, 0)), err == nil
	}
}
