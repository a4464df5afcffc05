// Package httpconnector is the gateway's client of the provider protocol. It
// believes nothing but a verified journal, and never repeats a call.
package httpconnector

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"interlock/server/execute"
	"interlock/server/protocol"
)

// transport is shared, so that connections outlive a reload of the accounts.
// It is used without a Client, which would follow redirects. It ignores the
// environment's proxy, and speaks only HTTP/1.1, since HTTP/2 retries by itself.
var transport = &http.Transport{
	DialContext:            (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
	TLSHandshakeTimeout:    10 * time.Second,
	MaxIdleConnsPerHost:    1024,
	IdleConnTimeout:        30 * time.Second,
	MaxResponseHeaderBytes: 64 << 10,
	DisableCompression:     true,
}

// Connector talks to one account's provider.
type Connector struct {
	routes                      string
	dispatchToken, controlToken string
	key                         protocol.Key
}

var _ interface {
	execute.Connector
	execute.Canceller
	execute.Limited
	execute.Verifier
} = (*Connector)(nil)

// New returns a connector, or an INVALID_REQUEST that names the field at fault.
func New(settings Settings, secrets Secrets) (*Connector, error) {
	if err := check(settings, secrets); err != nil {
		return nil, err
	}
	return &Connector{
		routes:        strings.TrimRight(settings.URL, "/") + "/v1/",
		dispatchToken: secrets.DispatchToken,
		controlToken:  secrets.ControlToken,
		key:           protocol.Key{ID: settings.KeyID, Secret: []byte(secrets.JournalKey)},
	}, nil
}

// CanSend reports whether the account has a dispatch token.
func (c *Connector) CanSend() bool { return c.dispatchToken != "" }

// Send delivers the command at most once.
func (c *Connector) Send(ctx context.Context, command protocol.Command) execute.Result {
	if c.dispatchToken == "" {
		return execute.Result{NotSent: true, Cause: "The account has no dispatch token."}
	}
	if err := protocol.CheckOperation(command.ProviderOperation); err != nil {
		return execute.Result{NotSent: true, Cause: err.Error()}
	}
	result, connected := c.call(ctx, command.ProviderOperation, c.dispatchToken, command)
	// Only here does that prove anything: a lookup that never left says nothing of the send.
	result.NotSent = !connected
	return result
}

// Lookup asks for the command's journal.
func (c *Connector) Lookup(ctx context.Context, command protocol.Command) execute.Result {
	token := cmp.Or(c.controlToken, c.dispatchToken)
	if token == "" {
		return unknown("The account has no token with which to ask its provider.")
	}
	result, _ := c.call(ctx, protocol.JournalRoute, token, command)
	return result
}

// Cancel returns the command's journal if it has one, and otherwise has the provider bar it for good.
func (c *Connector) Cancel(ctx context.Context, command protocol.Command) execute.Result {
	if c.controlToken == "" {
		return unknown("The account has no control token with which to cancel.")
	}
	result, _ := c.call(ctx, protocol.CancelRoute, c.controlToken, command)
	return result
}

// Verify checks a journal against the account's key and the frozen command.
func (c *Connector) Verify(command protocol.Command, journal []byte) (protocol.Record, error) {
	return protocol.Verify(c.key, command, journal)
}

// call posts the command once, and reports whether it ever had a connection to write to.
func (c *Connector) call(ctx context.Context, route, token string, command protocol.Command) (execute.Result, bool) {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	response, err := c.post(ctx, route, token, command)
	switch {
	case err != nil && !connected.Load():
		return unknown("The provider could not be reached: %v.", err), false
	case err != nil:
		return lost(ctx), true
	}
	defer response.Body.Close()
	return c.read(ctx, route, command, response), true
}

func (c *Connector) post(ctx context.Context, route, token string, command protocol.Command) (*http.Response, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	body, err := json.Marshal(command)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.routes+route, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.GetBody = nil // with no way to rewind the body, net/http cannot resend it
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "User-Agent": {"interlock"}}
	return transport.RoundTrip(request)
}

// read quotes nothing from the answer, which could echo the token.
func (c *Connector) read(ctx context.Context, route string, command protocol.Command, response *http.Response) execute.Result {
	journal, err := io.ReadAll(io.LimitReader(response.Body, protocol.MaxJournalSize+1))
	switch status := response.StatusCode; {
	case status == http.StatusNotFound && route == protocol.JournalRoute:
		return unknown("The provider has no record of the command.")
	case status/100 != 2:
		return unknown("The provider answered with status %d and no journal.", status)
	case err != nil:
		return lost(ctx)
	}
	record, err := c.Verify(command, journal)
	if err != nil {
		return unknown("%v", err)
	}
	return execute.Result{Record: &record}
}

func lost(ctx context.Context) execute.Result {
	if ctx.Err() != nil {
		return unknown("The provider did not answer in time.")
	}
	return unknown("The connection to the provider broke before a whole answer came.")
}

func unknown(format string, args ...any) execute.Result {
	return execute.Result{Cause: fmt.Sprintf(format, args...)}
}
