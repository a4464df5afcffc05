// Package vendorapi is the plumbing that every vendor's connector shares:
// tokens, throttling, paging, and sorting an answer into done, certainly not
// done, or unknown. It sends a secret to no address but the configured ones.
package vendorapi

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/time/rate"

	"interlock/server/wire"
)

const (
	callTimeout = 2 * time.Minute
	// MaxAnswer bounds the body of an answer, in bytes.
	MaxAnswer = 128 << 20
)

// transport gives each call a new HTTP/1.1 connection. A reused one can die as
// a command is written, which leaves its outcome unknown, and HTTP/2 resends by itself.
var transport = &http.Transport{
	Proxy:                  http.ProxyFromEnvironment,
	DialContext:            (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
	TLSHandshakeTimeout:    10 * time.Second,
	MaxResponseHeaderBytes: 64 << 10,
	DisableKeepAlives:      true,
}

// HTTPClient follows no redirect, since one could carry a secret to another host. A nil transport is this package's own.
func HTTPClient(through http.RoundTripper) *http.Client {
	return &http.Client{
		Transport: cmp.Or(through, http.RoundTripper(transport)), Timeout: callTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Address checks where a secret will be sent.
func Address(field, text string) (*url.URL, error) {
	if err := wire.Address(field, text); err != nil {
		return nil, err
	}
	return url.Parse(strings.TrimRight(text, "/"))
}

// Client calls one API. It is safe for concurrent use.
type Client struct {
	Name       string // the vendor's, for messages
	Base       *url.URL
	Credential Credential
	HTTP       *http.Client
	// Explain finds the code and the message in the body of a refusal.
	Explain func(body []byte) (code, message string)
	// RetryAfter reads a 429's headers.
	RetryAfter func(http.Header) (time.Duration, bool)
	Pace       *rate.Limiter // of reads; optional

	mu        sync.Mutex
	notBefore time.Time // from the last read that met a 429
}

// Request is one call.
type Request struct {
	Method string   // GET, if empty
	Path   []string // each segment as it is, unescaped
	Query  url.Values
	Body   any
	link   *url.URL // in place of Path and Query
}

// Response is a whole answer.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
	Asked  time.Time
	Err    *Error // unless the status is a success
}

// Error is an answer that is not a success.
type Error struct {
	Vendor        string
	Status        int
	Code, Message string
	RetryAfter    time.Duration
}

func (e *Error) Error() string {
	text := fmt.Sprint(e.Vendor, " answered ", e.Status, " ", http.StatusText(e.Status))
	if e.Code != "" {
		text += fmt.Sprintf(" (%.80s: %.300s)", e.Code, e.Message)
	}
	if e.RetryAfter > 0 {
		text += fmt.Sprint("; its quota has room again in ", e.RetryAfter.Round(time.Second))
	}
	return text
}

// HTTPStatus lets Persist tell a refusal from a fault.
func (e *Error) HTTPStatus() int { return e.Status }

// StatusOf returns the status of an Error, or zero for any other.
func StatusOf(err error) int {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Status
	}
	return 0
}

// call makes a request once. Unless it reports having had a connection, the vendor never saw it.
func (c *Client) call(ctx context.Context, r Request) (_ *Response, connected bool, err error) {
	request, err := c.build(ctx, r)
	if err != nil {
		return nil, false, err
	}
	scheme, token, err := c.Credential.Token(ctx)
	if err != nil {
		return nil, false, err
	}
	request.Header.Set("Authorization", scheme+" "+token)
	var reached atomic.Bool
	request = request.WithContext(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { reached.Store(true) }}))

	answer := &Response{Asked: time.Now()}
	response, err := c.HTTP.Do(request)
	if err != nil {
		return nil, reached.Load(), fmt.Errorf("reach %s: %s", c.Name, hide(err.Error(), token))
	}
	defer response.Body.Close()
	if answer.Body, err = io.ReadAll(wire.Bounded(response.Body, MaxAnswer)); err != nil {
		return nil, true, fmt.Errorf("read %s's answer: %w", c.Name, err)
	}
	// A proxy may echo the request, so nothing that quotes the answer can quote the token.
	if bytes.Contains(answer.Body, []byte(token)) {
		answer.Body = []byte(hide(string(answer.Body), token))
	}
	if answer.Status, answer.Header = response.StatusCode, response.Header; answer.Status/100 != 2 {
		answer.Err = c.refusal(answer, token)
	}
	return answer, true, nil
}

func (c *Client) build(ctx context.Context, r Request) (_ *http.Request, err error) {
	address := r.link
	if address == nil {
		if slices.ContainsFunc(r.Path, func(s string) bool { return strings.Trim(s, ".") == "" }) {
			return nil, errors.New("the provider id cannot be part of an address")
		}
		address = c.Base
		for _, segment := range r.Path {
			address = address.JoinPath(url.PathEscape(segment))
		}
		address.RawQuery = strings.ReplaceAll(r.Query.Encode(), "+", "%20")
	}
	var body []byte
	if r.Body != nil {
		if body, err = json.Marshal(r.Body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, r.Method, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.GetBody = nil // with no way to rewind the body, net/http cannot resend it
	request.Header = http.Header{"Accept": {"application/json"}, "Content-Type": {"application/json"}, "User-Agent": {"interlock"}}
	return request, nil
}

func (c *Client) refusal(r *Response, token string) *Error {
	code, message := c.Explain(r.Body)
	e := &Error{Vendor: c.Name, Status: r.Status, Code: hide(code, token), Message: hide(message, token)}
	switch r.Status {
	case http.StatusUnauthorized, http.StatusForbidden:
		c.Credential.Forget() // Consent given since the token was issued shows only in a new one.
	case http.StatusTooManyRequests:
		wait, told := c.RetryAfter(r.Header)
		if !told {
			wait = untoldWait
		}
		e.RetryAfter = min(max(wait, shortestWait), time.Hour)
	}
	return e
}

func hide(text, secret string) string { return strings.ReplaceAll(text, secret, "[secret]") }
