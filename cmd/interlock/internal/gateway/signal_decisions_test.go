package gateway_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"interlock/server/facts"
	"interlock/server/identity"
	"interlock/server/policy"
)

// corroborated is a bundle whose operations need a signal from each of these sources.
func corroborated(sources, maxAge string) string {
	return `
operations:
  isolate: { action: endpoint.isolate, account: endpoints, contract: signalled }
  lift: { action: endpoint.lift_isolation, account: endpoints, contract: signalled }
contracts:
  signalled:
    signal:
      sources: [` + sources + `]
      ` + maxAge + `
      verdicts:
        Clean: clean
        None: no_detection
        Informational: no_detection
        Low: suspect
        Medium: { as: compromised, min_confidence: 700, otherwise: suspect }
        High: { as: compromised, min_confidence: 300 }
`
}

const signalRules = `
@id("allow") permit (principal, action, resource);
@id("uncorroborated") @approval("1")
forbid (principal, action == Action::"endpoint.isolate", resource) unless { context.compromise == "compromised" };
@id("still-infected")
forbid (principal, action == Action::"endpoint.lift_isolation", resource) when { context.compromise_highest == "compromised" };
`

func newSignalledSite(t *testing.T, sources ...string) *site {
	s := newSite(t)
	for _, name := range sources {
		s.addSignalSource(name, facts.SourceSettings{})
	}
	s.activate(corroborated(strings.Join(sources, ", "), ""), signalRules)
	return s
}

func (s *site) reports(source, host, verdict string, changes ...any) {
	s.Helper()
	s.signal(source, s.observation(host, verdict, changes...)).is(202)
}

func (s *site) wantIsolation(host, state string) answer {
	s.Helper()
	a := s.isolate(s.two, "a", host, uuid.NewString())
	return a.is(a.status, "state", state)
}

func (s *site) wantDoubt(agent, host, cause string) {
	s.Helper()
	if a := s.isolate(s.two, agent, host, uuid.NewString()).is(503, "reason", "INVALID_CONTEXT"); !strings.Contains(a.text("detail"), cause) {
		s.Errorf("%s does not say %q", a.raw, cause)
	}
}

func (s *site) changeSource(name string, settings facts.SourceSettings) {
	must(facts.UpdateSource(s.Context(), s.store.DB, s.by, name, settings))
}

func TestTheNewestObservationCountsWhateverOrderTheyArriveIn(t *testing.T) {
	s := newSignalledSite(t, "edr")
	s.reports("edr", "ws1", "None")
	s.reports("edr", "ws1", "High", "observed_at", fromNow(-time.Minute))
	s.wantIsolation("ws1", "PENDING_APPROVAL")

	s.reports("edr", "ws2", "High", "observed_at", fromNow(55*time.Second))
	s.reports("edr", "ws2", "None")
	s.wantIsolation("ws2", "PENDING_APPROVAL")

	s.signalBatch("edr", s.observation("ws3", "High", "observed_at", fromNow(50*time.Second)), s.observation("ws3", "None", "observed_at", fromNow(40*time.Second)))
	s.wantIsolation("ws3", "EXECUTED")

	same := s.observation("ws4", "None", "source_event_id", "z")
	s.signalBatch("edr", same, amended(amended(same, "source_event_id", "a"), "verdict", "High")).is(200, "accepted", "2")
	s.wantIsolation("ws4", "EXECUTED")
}

func TestASignalIsFreshFromItsReceiptAtTheLatestAndExpiryOnlyShortens(t *testing.T) {
	s := newSignalledSite(t, "edr")
	s.reports("edr", "ws1", "High", "observed_at", fromNow(55*time.Second), "expires_at", fromNow(time.Hour))
	s.age(301 * time.Second)
	s.wantDoubt("a", "ws1", "went stale")

	s.reports("edr", "ws2", "High", "observed_at", fromNow(-2*time.Minute))
	s.reports("edr", "ws2", "High", "observed_at", fromNow(-time.Minute), "expires_at", fromNow(-time.Second))
	s.wantDoubt("a", "ws2", "went stale")
	s.wantProvider(0, 0)
}

func TestEverySourceMustSpeakAndTheLowestIsolatesWhileTheHighestReleases(t *testing.T) {
	s := newSignalledSite(t, "edr", "ndr")
	lift := func(reference string) answer {
		return s.execute(s.one, "a", amended(request("lift", "ws1", reference), "arguments", object{"reason": "remediated"}))
	}
	s.reports("edr", "ws1", "High")
	s.wantDoubt("a", "ws1", `"ndr", which has sent none`)
	s.reports("ndr", "ws1", "High")
	s.wantIsolation("ws1", "EXECUTED")
	s.reports("ndr", "ws1", "None")
	s.wantIsolation("ws1", "PENDING_APPROVAL")
	lift("1").is(200, "state", "DENIED")
	s.reports("edr", "ws1", "Low")
	lift("2").is(200, "state", "EXECUTED")
}

func TestAVerdictCountsOnlyAsTheContractMapsIt(t *testing.T) {
	s := newSignalledSite(t, "edr")
	s.reports("edr", "ws1", "Medium", "confidence", 699)
	s.wantIsolation("ws1", "PENDING_APPROVAL")
	s.reports("edr", "ws2", "Medium", "confidence", 700)
	s.wantIsolation("ws2", "EXECUTED")
	s.reports("edr", "ws3", "High", "confidence", 299)
	s.wantDoubt("a", "ws3", "no meaning")
	s.reports("edr", "ws3", "high")
	s.wantDoubt("a", "ws3", "no meaning")

	s.reports("edr", "ws4", "Clean")
	s.wantDoubt("a", "ws4", "liveness")
	s.changeSource("edr", facts.SourceSettings{AttestsLiveness: new(true)})
	s.wantIsolation("ws4", "PENDING_APPROVAL")
}

func TestASourceVouchesOnlyForItsAgentsAndAccounts(t *testing.T) {
	s := newSignalledSite(t, "edr")
	s.addAccount("others", "mock_crowdstrike", policy.Endpoint)
	s.reports("edr", "ws1", "High")
	s.changeSource("edr", facts.SourceSettings{Agents: []string{"a"}})
	s.wantDoubt("b", "ws1", "may not vouch")
	s.wantIsolation("ws1", "EXECUTED")
	s.changeSource("edr", facts.SourceSettings{Accounts: []string{"others"}})
	s.wantDoubt("a", "ws1", "may not vouch")
}

func TestAnApprovalIsCheckedAgainAgainstTheSignals(t *testing.T) {
	s := newSignalledSite(t, "edr")
	reviewer := s.signIn("reviewer", identity.Approver)
	for _, c := range []struct {
		host, state string
		meanwhile   func(host string)
	}{
		{"ws1", "EXECUTED", func(host string) { s.reports("edr", host, "Informational") }},
		{"ws2", "STALE_AUTHORIZATION", func(host string) { s.reports("edr", host, "Low") }},
		{"ws3", "STALE_AUTHORIZATION", func(host string) { s.reports("edr", host, "Unheard of") }},
		{"ws4", "STALE_AUTHORIZATION", func(string) { s.age(10 * time.Minute) }},
		{"ws5", "STALE_AUTHORIZATION", func(string) { s.changeSource("edr", facts.SourceSettings{Agents: []string{"b"}}) }},
	} {
		s.reports("edr", c.host, "None")
		held := s.wantIsolation(c.host, "PENDING_APPROVAL")
		c.meanwhile(c.host)
		reviewer.decide(held, true).is(200, decided, c.state)
	}
	s.wantProvider(1, 1)
}

func TestLinkedResourcesShareTheirNewestSignal(t *testing.T) {
	s := newSignalledSite(t, "edr")
	s.addAccount("sensors", "defender", policy.Endpoint)
	s.importInto("sensors", facts.Entry{ProviderID: "abc123"})
	s.changeSource("edr", facts.SourceSettings{Accounts: []string{"sensors"}})
	s.reports("edr", "", "High", "subject", s.subject("sensors", "abc123"))
	s.wantDoubt("a", "ws1", "has sent none")

	twin := uuid.MustParse(s.scalar("SELECT id FROM resources WHERE provider_id = 'abc123'"))
	if err := facts.Link(t.Context(), s.store.DB, s.by, []uuid.UUID{s.resource("ws1").ID, twin}); err != nil {
		t.Fatal(err)
	}
	s.wantIsolation("ws1", "EXECUTED")

	s.changeSource("edr", facts.SourceSettings{Accounts: []string{}})
	s.reports("edr", "ws1", "None")
	s.wantIsolation("ws1", "PENDING_APPROVAL")
}
