package bench

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"interlock/harness/driver"
	"interlock/harness/rig"
	"interlock/harness/trial"
)

const (
	mostOperations = 200
	demoOperations = 8
	mostRemedied   = 5000
	largePage      = 200
)

// site is a demo on which calls are timed. Its workstations are shared out: ws1 to Execute, ws2 to
// signed reports, the next to remedies, and the last to bare reports, each of which holds its target.
type site struct {
	*trial.T
	rig             *rig.Rig
	large           bool
	hosts, remedied int
	lastFree        int
	policy          policy
	signingKey      string
	deniedSince     time.Time

	agent, gate, mcp, elsewhere rig.Agent
	reviewer                    rig.Client
}

func startSite(ctx context.Context, opts Options, hosts int) (s *site, err error) {
	s = &site{remedied: min(max(hosts/10, 1), mostRemedied)}
	s.hosts = max(hosts, 2+s.remedied+callsPerRound*opts.Rounds)
	s.lastFree = s.hosts
	s.rig, err = startFleet(ctx, opts, s.hosts)
	return s, err
}

func (s *site) prepare(t *trial.T) {
	s.T, t.Rig = t, s.rig
	s.agent, s.gate, s.mcp = s.rig.Agent(s.rig.Agents.A), s.rig.Agent(s.rig.Agents.Gate), s.rig.Agent(s.rig.Agents.A)
	s.mcp.Header = http.Header{"Accept": {"application/json, text/event-stream"}, "Mcp-Protocol-Version": {"2025-06-18"}}
	s.reviewer = driver.SignIn(t, s.rig.Reviewer)
	_, s.elsewhere = replica(t, s.rig)
	s.elsewhere.Header = http.Header{"Prefer": {"wait=30"}}

	public, private, err := ed25519.GenerateKey(nil)
	t.Must(err)
	der, err := x509.MarshalPKCS8PrivateKey(private)
	t.Must(err)
	s.signingKey = string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
	s.query(`mutation($key: String!) { registerSigningKey(input: {agent: "gate", keyId: "bench", publicKey: $key}) { id }
		updateSettings(input: {maxOpenGrants: 100000}) { id } }`, object{"key": hex.EncodeToString(public)}, nil)
	if !s.large {
		return
	}
	s.policy = teamPolicy()
	for i := range mostOperations - demoOperations {
		s.policy.operations += "  isolate.unit-" + strconv.Itoa(i) + ": { action: endpoint.isolate, account: endpoints }\n"
	}
	s.activate(s.policy)
	for range largePage {
		ask(t, s.agent, s.request("dc1"), "DENIED")
	}
}

func (s *site) activate(p policy) {
	s.Rig = s.rig
	p.activate(s.T)
}

func (s *site) query(query string, variables object, out any) time.Duration {
	return timed(func() { s.Must(administrator(s.rig).GraphQL(s.Context(), query, variables, out)) })
}

func (s *site) pageSize() int {
	if s.large {
		return largePage
	}
	return 1
}

// request is new each time. A large one fills every free field, with characters of three bytes.
func (s *site) request(host string) rig.Request {
	r := rig.Isolate(host, rand.Text())
	if s.large {
		label, prose := strings.Repeat("調査", 100), strings.Repeat("端末で不審な通信あり", 198)
		r.ClaimedContext = object{"incident_id": "INC-1001", "justification": prose, "severity": label, "environment": label, "role": label, "criticality": 3}
		r.ExternalCase, r.RunID = object{"source": label, "case_id": label, "url": "https://a.example/" + prose}, label
	}
	return r
}

// eligible is a request that will be executed. A large one depends on a signal, which it sends first.
func (s *site) eligible() rig.Request {
	r := s.request("ws1")
	if s.large {
		r.Operation = "isolate.corroborated"
		s.Must(sendSignals(s.Context(), s.rig, "High", 1, func(int) int { return 1 }))
	}
	return r
}

func (s *site) hold() rig.View { return ask(s.T, s.agent, s.request("srv1"), "PENDING_APPROVAL") }

func workstation(n int) string { return fmt.Sprint("ws", n) }
