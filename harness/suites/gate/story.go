package gate

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"interlock/harness/faultproxy"
	"interlock/harness/trial"
)

func (s *site) attestationShape(t *trial.T) {
	s.setFor(t, map[string]time.Duration{"actSeconds": 20 * time.Second})
	job := s.gateJob(t, "gate-ws11")
	proxy := job.Intercept(t)
	o := t.Drivers.Caller.Gate(t, job)
	s.wantSettled(t, o.RequestRef, "FAILED_NOT_EXECUTED", "ATTESTED", "NONEXECUTION")

	var report struct {
		Attestation string `json:"attestation"`
	}
	requests := proxy.Requests()
	t.Must(json.Unmarshal(requests[len(requests)-1].Body, &report))
	part := func(n int) []byte {
		decoded, err := base64.RawURLEncoding.DecodeString(strings.Split(report.Attestation, ".")[n])
		t.Must(err)
		return decoded
	}
	var claims trial.Object
	t.Must(json.Unmarshal(part(1), &claims))
	t.Want("header", string(part(0)), `{"alg":"ES256","kid":"story-1"}`)
	t.Want("claims", slices.Sorted(maps.Keys(claims)), "[account_id domain intent_hash operation_id outcome plan_hash reason reported_at version]")
	t.Want("what follows the seconds of reported_at", claims["reported_at"].(string)[len(time.DateTime):], "+00:00")
	t.Want("bytes of signature", len(part(2)), 64)
}

func (s *site) reportUnanswered(t *trial.T) {
	job := s.gateJob(t, "gate-ws12")
	proxy := job.Intercept(t)
	proxy.Inject(faultproxy.Rule{Path: "/outcome", Times: faultproxy.Always, Drop: true})
	o := t.Drivers.Caller.Gate(t, job)
	t.Want("outcome", o.Outcome, "needs_administrator")
	t.Want("code", o.Code, "REPORT_NOT_ACCEPTED")
	s.wantSettled(t, o.RequestRef, "DISPATCH_COMMITTED", "", "UNRESOLVED")
	t.WantAtProvider(job.Target, 1, 1)
}
