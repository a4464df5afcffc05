package vendorapi

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"interlock/server/connections"
	"interlock/server/facts"
)

// maxThrottled is the longest 429 that a read waits out: a whole minute's quota, and some clock skew.
const maxThrottled = 65 * time.Second

// Decode reads a body. One badly encoded name must not spoil a whole page.
func (r *Response) Decode(out any) error {
	return json.Unmarshal(r.Body, out, jsontext.AllowInvalidUTF8(true))
}

// Read decodes the answer to a call that changes nothing. It outlasts a brief
// fault, a withdrawn token and a short 429.
func (c *Client) Read(ctx context.Context, r Request, out any) (response *Response, err error) {
	err = Persist(ctx, func() (err error) {
		for range maxTries {
			response, err = c.readOnce(ctx, r)
			if status := StatusOf(err); status != http.StatusUnauthorized && status != http.StatusTooManyRequests {
				break
			}
		}
		return err
	})
	if err == nil && response.Decode(out) != nil {
		err = fmt.Errorf("the answer is not what %s's API gives; check its address", c.Name)
	}
	return response, err
}

func (c *Client) readOnce(ctx context.Context, r Request) (*Response, error) {
	if err := c.awaitTurn(ctx); err != nil {
		return nil, err
	}
	response, _, err := c.call(ctx, r)
	switch {
	case err != nil:
		return nil, err
	case response.Err == nil:
		return response, nil
	case response.Err.RetryAfter > 0:
		c.mu.Lock()
		defer c.mu.Unlock()
		c.notBefore = time.Now().Add(response.Err.RetryAfter)
	}
	return response, response.Err
}

func (c *Client) awaitTurn(ctx context.Context) error {
	c.mu.Lock()
	wait := time.Until(c.notBefore)
	c.mu.Unlock()
	if wait > maxThrottled || wait > 0 && !fits(ctx, wait) {
		return &Error{Vendor: c.Name, Status: http.StatusTooManyRequests, RetryAfter: wait}
	}
	if err := Pause(ctx, wait); err != nil || c.Pace == nil {
		return err
	}
	return c.Pace.Wait(ctx)
}

// Pages reads a list whose pages link to the next. Take returns that link, or
// nothing after the last page, and whether the page held a list at all.
// A link to another origin is refused.
func Pages[Page any](ctx context.Context, c *Client, first Request, take func(Page, *Response) (next string, whole bool)) error {
	seen := map[string]bool{}
	for r := first; ; {
		var page Page
		response, err := c.Read(ctx, r, &page)
		if err != nil {
			return err
		}
		next, whole := take(page, response)
		if !whole {
			return fmt.Errorf("a page from %s holds no list", c.Name)
		}
		if next == "" {
			return nil
		}
		link, err := c.Base.Parse(next)
		switch {
		case err != nil || link.Scheme != c.Base.Scheme || link.Host != c.Base.Host || link.User != nil:
			return fmt.Errorf("%s's link to its next page leads away from %s, and was not followed", c.Name, c.Base.Host)
		case seen[next] || len(seen) > facts.MaxEntries/100:
			return fmt.Errorf("%s's pages do not end", c.Name)
		}
		r, seen[next] = Request{link: link}, true
	}
}

// Probe learns whether a read is permitted. Its error is any other failure.
func (c *Client) Probe(ctx context.Context, r Request, permission, purpose string) (connections.Check, error) {
	check := connections.Check{Permission: permission, Purpose: purpose, Standing: connections.Granted}
	_, err := c.Read(ctx, r, new(jsontext.Value))
	switch {
	case StatusOf(err) == http.StatusForbidden:
		check.Standing, err = connections.Missing, nil
	case err != nil:
		check.Standing = connections.Unchecked
	}
	return check, err
}

// Needs adds the name of a permission to an error that its lack would cause.
func Needs(permission string, err error) error {
	if StatusOf(err) == http.StatusForbidden {
		return fmt.Errorf("%w; the credential needs %s", err, permission)
	}
	return err
}
