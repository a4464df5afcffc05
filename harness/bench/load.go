package bench

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"interlock/harness/rig"
)

const (
	serialPlace   = "############"
	answerTimeout = 45 * time.Second
)

// load is a set of callers that each wait for an answer before asking again.
// It shares the machine with what it measures, so it writes requests built in
// advance straight to persistent connections.
type load struct {
	address string
	callers []*caller
}

type caller struct {
	requests []*request    // taken in turn
	want     []byte        // what every answer must contain
	shed     *atomic.Int64 // if set, an answer that the queue is full is right too, and counted here
	sent     int
	body     []byte
}

type request struct {
	host     string
	text     []byte
	serial   []byte // the part of text that makes each reference new
	answered int
}

// route is a way of asking for a host to be isolated.
type route struct {
	path string
	wrap func(rig.Request) any
}

var rest = route{"/v1/execute", func(r rig.Request) any { return r }}

// newLoad prepares callers that isolate their hosts over REST, and expect this state every time.
func newLoad(agent rig.Agent, state string, callers int, hosts func(caller int) []string) *load {
	return rest.load(agent, state, callers, hosts)
}

func (via route) load(agent rig.Agent, state string, callers int, hosts func(caller int) []string) *load {
	l := &load{address: strings.TrimPrefix(agent.URL, "http://")}
	var header bytes.Buffer
	_ = agent.Header.Write(&header) // a buffer takes anything
	for i := range callers {
		c := &caller{want: fmt.Appendf(nil, `"state":%q`, state)}
		reference := rand.Text()[:12] + "-" + serialPlace
		for _, host := range hosts(i) {
			body, _ := json.Marshal(via.wrap(rig.Isolate(host, reference))) // plain ASCII always encodes
			text := fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n%s"+
				"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", via.path, l.address, agent.Token, &header, len(body), body)
			at := bytes.LastIndex(text, []byte(serialPlace))
			c.requests = append(c.requests, &request{host: host, text: text, serial: text[at : at+len(serialPlace)]})
		}
		l.callers = append(l.callers, c)
	}
	return l
}

// run keeps every caller busy for d, and lets each finish its last request.
func (l *load) run(ctx context.Context, d time.Duration) (sample, error) {
	spell, cancel := context.WithTimeout(ctx, d)
	defer cancel()
	return l.runUntil(ctx, spell)
}

// runUntil is run for as long as spell lasts. Each caller asks at least once.
func (l *load) runUntil(ctx, spell context.Context) (sample, error) {
	latencies := make([][]time.Duration, len(l.callers))
	group, running := errgroup.WithContext(ctx)
	start := time.Now()
	for i, c := range l.callers {
		group.Go(func() (err error) {
			latencies[i], err = c.run(running, spell, l.address)
			return err
		})
	}
	err := group.Wait()
	elapsed := time.Since(start)
	if ctx.Err() != nil {
		return sample{}, ctx.Err()
	}
	if err != nil {
		return sample{}, err
	}
	all := slices.Concat(latencies...)
	return sample{perSecond: float64(len(all)) / elapsed.Seconds(), latency: median(all)}, nil
}

// answered returns how many right answers each host has had, over all runs.
func (l *load) answered() map[string]int {
	counts := map[string]int{}
	for _, c := range l.callers {
		for _, r := range c.requests {
			counts[r.host] += r.answered
		}
	}
	return counts
}

func (c *caller) run(ctx, spell context.Context, address string) ([]time.Duration, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	defer context.AfterFunc(spell, func() { _ = conn.SetDeadline(time.Now().Add(answerTimeout)) })()
	answers := bufio.NewReader(conn)
	var latencies []time.Duration
	for asked := time.Now(); ; {
		if err := c.ask(conn, answers); err != nil {
			return nil, err
		}
		now := time.Now()
		latencies = append(latencies, now.Sub(asked))
		if asked = now; spell.Err() != nil {
			return latencies, nil
		}
	}
}

func (c *caller) ask(conn io.Writer, answers *bufio.Reader) error {
	r := c.requests[c.sent%len(c.requests)]
	c.sent++
	for i, n := len(r.serial)-1, c.sent; i >= 0; i, n = i-1, n/10 {
		r.serial[i] = '0' + byte(n%10)
	}
	if _, err := conn.Write(r.text); err != nil {
		return err
	}
	ok, err := c.read(answers)
	if err != nil {
		return fmt.Errorf("read the answer for %s: %w", r.host, err)
	}
	if !ok && c.shed != nil && bytes.Contains(c.body, []byte(`"code":"BUSY"`)) {
		c.shed.Add(1)
		return nil
	}
	if !ok || !bytes.Contains(c.body, c.want) {
		return fmt.Errorf("the answer for %s should be a 200 with %s, and is: %s", r.host, c.want, c.body)
	}
	r.answered++
	return nil
}

// read takes one answer into c.body, and reports whether its status was 200.
func (c *caller) read(answers *bufio.Reader) (bool, error) {
	line, err := answers.ReadSlice('\n')
	ok := bytes.HasPrefix(line, []byte("HTTP/1.1 200"))
	length := -1
	for err == nil && len(line) > len("\r\n") {
		if value, found := bytes.CutPrefix(line, []byte("Content-Length:")); found {
			if length, err = strconv.Atoi(string(bytes.TrimSpace(value))); err != nil {
				break
			}
		}
		line, err = answers.ReadSlice('\n')
	}
	if err != nil {
		return false, err
	}
	if length < 0 {
		return false, errors.New("it has no Content-Length")
	}
	c.body = slices.Grow(c.body[:0], length)[:length]
	_, err = io.ReadFull(answers, c.body)
	return ok, err
}
