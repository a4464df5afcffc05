// Package defender owns the way to Microsoft Defender for Endpoint: a client of
// its API, and the producer that turns its risk scores into signals. The
// producer reaches the gateway over HTTP, as any other would.
package defender

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/time/rate"
)

// Microsoft's public cloud. The token's audience is not the host that is called.
const (
	DefaultAPIURL   = "https://api.security.microsoft.com"
	DefaultLoginURL = "https://login.microsoftonline.com"
	scope           = "https://api.securitycenter.microsoft.com/.default"
)

const (
	// Defender allows 100 calls a minute and 1,500 an hour. This pace makes at most 70 and 1,250.
	callBurst = 50
	callEvery = 3 * time.Second

	callTimeout  = 2 * time.Minute
	maxThrottled = time.Minute // the longest Retry-After that a call waits out
	maxTries     = 3
	maxAnswer    = 128 << 20
)

// Config is an Entra application, and where to use it.
type Config struct {
	TenantID, ClientID, ClientSecret string
	APIURL, LoginURL                 string            // Microsoft's public cloud, if empty
	Transport                        http.RoundTripper // the default one, if nil
}

// Client calls the Defender API within its quota. It is safe for concurrent use.
type Client struct {
	api    *url.URL
	http   *http.Client
	tokens *tokens
	quota  *rate.Limiter

	mu        sync.Mutex
	notBefore time.Time // from the last 429
}

// NewClient checks a configuration, and calls nothing.
func NewClient(c Config) (*Client, error) {
	api, err := secureURL("the Defender API's address", cmp.Or(c.APIURL, DefaultAPIURL))
	if err != nil {
		return nil, err
	}
	client := newHTTPClient(c.Transport)
	tokens, err := newTokens(&c, client)
	if err != nil {
		return nil, err
	}
	return &Client{api: api, http: client, tokens: tokens, quota: rate.NewLimiter(rate.Every(callEvery), callBurst)}, nil
}

// newHTTPClient follows no redirect, since one could carry a secret to another host.
func newHTTPClient(transport http.RoundTripper) *http.Client {
	return &http.Client{Transport: transport, Timeout: callTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

func secureURL(what, address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err == nil && u.Host != "" && u.User == nil {
		if local := u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback(); u.Scheme == "https" || u.Scheme == "http" && local {
			return u, nil
		}
	}
	return nil, fmt.Errorf("%s must begin with https://, unless it is on this machine, and hold no password", what)
}

// APIError is an answer of the Defender API that is not a success.
type APIError struct {
	Status     int           `json:"-"`
	RetryAfter time.Duration `json:"-"`
	Code       string        `json:"code"`
	Message    string        `json:"message"`
	TrackingID string        `json:"target"`
}

func (e *APIError) Error() string {
	text := fmt.Sprint("Defender answered ", e.Status, " ", http.StatusText(e.Status))
	if e.Code != "" {
		text += fmt.Sprintf(" (%.80s: %.300s; tracking id %.80s)", e.Code, e.Message, e.TrackingID)
	}
	if e.RetryAfter > 0 {
		text += fmt.Sprint("; no call will be made for ", e.RetryAfter.Round(time.Second))
	}
	return text
}

// statusOf returns the status of an APIError, or zero for any other.
func statusOf(err error) int {
	if e, ok := errors.AsType[*APIError](err); ok {
		return e.Status
	}
	return 0
}

// get decodes a resource into out, and returns when the call that read it
// began. It calls again after a 401, with a new token, and after a short 429.
func (c *Client) get(ctx context.Context, path string, query url.Values, out any) (asked time.Time, err error) {
	address := c.api.JoinPath(path)
	address.RawQuery = query.Encode()
	for range maxTries {
		request, requestErr := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
		if requestErr != nil {
			return asked, requestErr
		}
		asked, err = c.call(request, out)
		if status := statusOf(err); status != http.StatusUnauthorized && status != http.StatusTooManyRequests {
			break
		}
	}
	return asked, err
}

// call sends a request once, when the quota allows.
func (c *Client) call(request *http.Request, out any) (asked time.Time, err error) {
	if err := c.awaitTurn(request.Context()); err != nil {
		return asked, err
	}
	token, err := c.tokens.get(request.Context())
	if err != nil {
		return asked, err
	}
	token.SetAuthHeader(request)
	asked = time.Now()
	response, err := c.http.Do(request)
	if err != nil {
		return asked, fmt.Errorf("reach Defender: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return asked, c.refusal(response)
	}
	if err := json.UnmarshalRead(io.LimitReader(response.Body, maxAnswer), out, foreignText); err != nil {
		return asked, fmt.Errorf("read Defender's answer: %w", err)
	}
	return asked, nil
}

// foreignText keeps one badly encoded machine name from spoiling a whole page.
var foreignText = jsontext.AllowInvalidUTF8(true)

func (c *Client) awaitTurn(ctx context.Context) error {
	c.mu.Lock()
	wait := time.Until(c.notBefore)
	c.mu.Unlock()
	if wait > maxThrottled {
		return &APIError{Status: http.StatusTooManyRequests, RetryAfter: wait}
	}
	if err := pause(ctx, wait); err != nil {
		return err
	}
	return c.quota.Wait(ctx)
}

func (c *Client) refusal(response *http.Response) error {
	var body struct {
		Error APIError `json:"error"`
	}
	_ = json.UnmarshalRead(io.LimitReader(response.Body, 64<<10), &body) // A proxy may answer in HTML, and then the status is all there is.
	e := &body.Error
	switch e.Status = response.StatusCode; e.Status {
	case http.StatusUnauthorized, http.StatusForbidden:
		c.tokens.forget() // Consent given since it was issued shows only in a new one.
	case http.StatusTooManyRequests:
		e.RetryAfter = retryAfter(response.Header, maxThrottled/2)
		c.mu.Lock()
		c.notBefore = time.Now().Add(e.RetryAfter)
		c.mu.Unlock()
	}
	return e
}

// retryAfter reads a count of seconds, up to the hour that the longest quota lasts.
func retryAfter(header http.Header, otherwise time.Duration) time.Duration {
	if seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, time.Hour.Seconds()) * float64(time.Second))
	}
	return otherwise
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
