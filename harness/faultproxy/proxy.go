// Package faultproxy is a loopback proxy that breaks HTTP calls at a chosen
// moment, and says when it has. It lets a test place a crash or a lost answer
// exactly, with no hook in the product. It buffers, so it is not for streams.
package faultproxy

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
)

// Proxy forwards every request to one target, unless a fault says otherwise.
type Proxy struct {
	URL string

	target    string
	server    *httptest.Server
	transport *http.Transport
	// Calls run on the proxy's context, never the caller's: a request that is
	// held while its sender dies must still be able to arrive late.
	life context.Context
	end  context.CancelFunc

	mu       sync.Mutex
	faults   []*Fault
	requests []Request
}

// Request is one call that the proxy received.
type Request struct {
	Method, Path string
	Body         []byte
}

// Start returns a proxy on a free port, in front of the target origin.
func Start(target string) *Proxy {
	// A new connection for each call means that net/http never resends one.
	p := &Proxy{target: target, transport: &http.Transport{DisableKeepAlives: true, DisableCompression: true}}
	p.life, p.end = context.WithCancel(context.Background())
	p.server = httptest.NewServer(http.HandlerFunc(p.serve))
	p.URL = p.server.URL
	return p
}

// Close drops whatever is held, and stops listening.
func (p *Proxy) Close() {
	p.end()
	p.server.Close()
}

// Inject puts a rule in force. A request meets the oldest rule that still wants it.
func (p *Proxy) Inject(rule Rule) *Fault {
	p.mu.Lock()
	defer p.mu.Unlock()
	fault := newFault(rule)
	p.faults = append(p.faults, fault)
	return fault
}

// Requests returns every request so far, in order of arrival.
func (p *Proxy) Requests() []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}

func (p *Proxy) admit(request Request) *Fault {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests = append(p.requests, request)
	for _, fault := range p.faults {
		if fault.takes(request.Path) {
			return fault
		}
	}
	return newFault(Rule{})
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		hangUp()
	}
	fault := p.admit(Request{Method: r.Method, Path: r.URL.Path, Body: body})
	defer fault.done.fire()
	if p.strike(w, fault, BeforeForward) {
		return
	}

	request, err := http.NewRequestWithContext(p.life, r.Method, p.target+r.URL.RequestURI(), bytes.NewReader(body))
	if err != nil {
		hangUp()
	}
	request.Header, request.Host = r.Header, r.Host
	response, err := p.transport.RoundTrip(request)
	if err != nil {
		hangUp()
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		hangUp()
	}

	if p.strike(w, fault, AfterEffect) {
		return
	}
	maps.Copy(w.Header(), response.Header)
	w.WriteHeader(response.StatusCode)
	_, _ = w.Write(answer)
}

// strike applies the fault if this is its stage, and reports whether it answered the caller.
func (p *Proxy) strike(w http.ResponseWriter, fault *Fault, stage Stage) bool {
	rule := fault.rule
	if rule.Stage != stage {
		return false
	}
	fault.struck.fire()
	if rule.Hold {
		select {
		case <-fault.released.fired:
		case <-p.life.Done():
			hangUp()
		}
	}
	if rule.Drop {
		hangUp()
	}
	if rule.Status == 0 {
		return false
	}
	w.WriteHeader(rule.Status)
	_, _ = io.WriteString(w, rule.Body)
	return true
}

// hangUp leaves the handler and closes the caller's connection.
func hangUp() { panic(http.ErrAbortHandler) }
