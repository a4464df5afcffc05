package rest

import (
	"crypto/sha256"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/sequencer"
)

// tokenCache remembers whose each good token is, which never changes, and how
// fast it is being used. It is no proof that a token is still good.
type tokenCache struct {
	known sync.Map // digest to *knownToken
}

type knownToken struct {
	principal identity.Principal
	limiter   *rate.Limiter // nil when there is no limit
}

func (c *tokenCache) get(digest [sha256.Size]byte) *knownToken {
	found, _ := c.known.Load(digest)
	t, _ := found.(*knownToken)
	return t
}

func (t *knownToken) spend() error {
	if t.limiter == nil || t.limiter.Allow() {
		return nil
	}
	refusal := fault.New(fault.RateLimited, "this token may make %d requests a second; slow down and send the same request again", t.limiter.Burst())
	refusal.RetryAfter = time.Second
	return refusal
}

func bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// authenticate counts a request against its token's rate, and checks the token in the database.
func (a *API) authenticate(r *http.Request) (identity.Principal, error) {
	if t := a.tokens.get(identity.Digest(bearer(r))); t != nil {
		if err := t.spend(); err != nil {
			return identity.Principal{}, err
		}
	}
	return a.checkToken(r)
}

func (a *API) checkToken(r *http.Request) (identity.Principal, error) {
	digest := identity.Digest(bearer(r))
	principal, err := identity.Authenticate(r.Context(), a.Queries, bearer(r))
	switch {
	case fault.Is(err, fault.InvalidCredentials):
		a.tokens.known.Delete(digest)
	case err == nil && a.tokens.get(digest) == nil:
		t := &knownToken{principal: principal}
		if a.RateLimit > 0 {
			t.limiter = rate.NewLimiter(rate.Limit(a.RateLimit), a.RateLimit)
			t.limiter.Allow() // This request is its first.
		}
		a.tokens.known.LoadOrStore(digest, t)
	}
	return principal, err
}

// agent authenticates a route that only agents may call.
func (a *API) agent(r *http.Request) (sequencer.Caller, error) {
	principal, err := a.authenticate(r)
	if err != nil {
		return sequencer.Caller{}, err
	}
	return callerOf(&principal)
}

// sequencedAgent is agent for a route that goes through the sequencer, which
// checks the token under the tenant's lock. It saves a query.
func (a *API) sequencedAgent(r *http.Request) (sequencer.Caller, error) {
	t := a.tokens.get(identity.Digest(bearer(r)))
	if t == nil || t.principal.Credential.Kind != identity.AgentToken {
		return a.agent(r)
	}
	if err := t.spend(); err != nil {
		return sequencer.Caller{}, err
	}
	return callerOf(&t.principal)
}

func callerOf(p *identity.Principal) (sequencer.Caller, error) {
	if p.Credential.Kind != identity.AgentToken {
		return sequencer.Caller{}, fault.New(fault.InvalidIdentity, "this route needs an agent's token, and this is a %s token", p.Credential.Kind)
	}
	return sequencer.Caller{Tenant: p.TenantID, Agent: p.ID, Token: p.Credential.ID}, nil
}
