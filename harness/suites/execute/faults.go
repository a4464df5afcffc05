package execute

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"interlock/harness/faultproxy"
	"interlock/harness/rig"
	"interlock/harness/trial"
)

func wantIdentical(t *trial.T, proxy *faultproxy.Proxy, n int) {
	requests := proxy.Requests()
	t.Want("requests", len(requests), n)
	t.Want("they are identical", !slices.ContainsFunc(requests, func(r faultproxy.Request) bool { return !slices.Equal(r.Body, requests[0].Body) }), true)
}

func (s *site) emptyReference(t *trial.T) {
	job := s.job(t, "ws2")
	proxy := job.Intercept(t)
	for _, job.Reference = range []string{"", " \t"} {
		s.run(t, job, "refused MISSING_REFERENCE")
	}
	t.Want("requests", len(proxy.Requests()), 0)
}

func (s *site) unknownHost(t *trial.T) {
	job := s.job(t, "nowhere")
	proxy := job.Intercept(t)
	o := s.run(t, job, "uncertain EXECUTION_UNAVAILABLE")
	t.Want("attempts", o.Attempts, 3)
	t.Want("reason", o.Reason, "INVALID_TARGET")
	wantIdentical(t, proxy, 4)
	t.Want("executions", s.Executions(t, job.Reference), 0)
}

func (s *site) malformedHost(t *trial.T) {
	job := s.job(t, "ws2")
	job.Target = `not a "hostname"`
	t.Observe("message: %s", s.run(t, job, "refused INVALID_REQUEST").Message)
}

func (s *site) throttled(t *trial.T) {
	job := s.job(t, "ws2")
	proxy := job.Intercept(t)
	proxy.Inject(faultproxy.Rule{Times: faultproxy.Always, Status: http.StatusTooManyRequests})
	s.run(t, job, "uncertain RETRIES_EXHAUSTED")
	wantIdentical(t, proxy, 6)
}

func (s *site) unresolvable(t *trial.T) {
	job := s.job(t, "ws2")
	job.Origin = "https://gateway.invalid" // The runner resolves no name, and asks no resolver.
	s.run(t, job, "uncertain TRANSPORT_UNCERTAIN")
}

func (s *site) answerLost(t *trial.T) {
	job := s.job(t, "ws4")
	proxy := job.Intercept(t)
	proxy.Inject(faultproxy.Rule{Stage: faultproxy.AfterEffect, Status: http.StatusBadGateway, Body: "<html><h1>502 Bad Gateway</h1></html>"})
	s.run(t, job, "uncertain HTTP_RESPONSE_UNCERTAIN")
	t.WantAtProvider(s.host("ws4"), 1, 1)
	s.run(t, job, executed)
	t.WantAtProvider(s.host("ws4"), 1, 1)
	t.Want("charges", s.charges(t)[job.Reference], 1)
}

func (s *site) providerAnswerLost(t *trial.T) {
	s.provider.Inject(faultproxy.Rule{Path: "/contain", Stage: faultproxy.AfterEffect, Drop: true})
	// Recovery is held back, so that the story cannot miss the state in between.
	lookups := s.provider.Inject(faultproxy.Rule{Path: "/journal", Times: faultproxy.Always, Hold: true})
	t.Cleanup(lookups.Release)
	job := s.job(t, "ws5")
	o := s.run(t, job, "uncertain INDETERMINATE")
	lookups.Release()
	t.Eventually("recovery settles it", time.Minute, func() bool { return s.Execution(t, o.RequestRef).State != "INDETERMINATE" })
	s.run(t, job, executed)
	t.WantAtProvider(s.host("ws5"), 1, 1)
}

func (s *site) targetChanges(t *trial.T) {
	send, changed := s.provider.Inject(faultproxy.Rule{Path: "/contain", Hold: true}), make(chan error, 1)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		defer send.Release()
		select {
		case <-send.Struck():
			requests := s.provider.Requests()
			changed <- actAsSomeoneElse(ctx, t.Rig, requests[len(requests)-1].Body)
		case <-ctx.Done():
		}
	}()
	o := s.run(t, s.job(t, "ws6"), "expired STALE_AUTHORIZATION")
	cancel()
	t.Want("the change came before the send", len(changed) == 1 && <-changed == nil, true)
	e := s.Execution(t, o.RequestRef)
	wantJournal(t, e, "VERSION_MISMATCH", 0)
	t.Want("charge", e.Charge, "NONEXECUTION")
	t.Observe("the one mutation below is the change itself")
	t.WantAtProvider(s.host("ws6"), 2, 1)
}

// actAsSomeoneElse changes a command's target at the provider, under another operation.
func actAsSomeoneElse(ctx context.Context, r *rig.Rig, command []byte) error {
	var other trial.Object
	if err := json.Unmarshal(command, &other); err != nil {
		return err
	}
	other["operation_id"] = uuid.NewString()
	_, err := rig.Client{URL: r.ProviderURL, Token: r.ProviderToken}.Do(ctx, http.MethodPost, "/v1/contain", other)
	return err
}
