package vendorapi_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"interlock/harness/standin"
	"interlock/integrations/crowdstrike"
	"interlock/integrations/defender"
	"interlock/integrations/entra"
	"interlock/integrations/okta"
	"interlock/server/connections"
	"interlock/server/execute"
	"interlock/server/protocol"
)

// site is one vendor's stand-in, with a subject "a" and an administrator, and its connector.
type site struct {
	*testing.T
	*standin.Vendor
	connector connections.Vendor
	server    *httptest.Server
	// between, if set, may answer in the stand-in's place.
	between atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
}

func build[Settings, Secrets any, V connections.Vendor](s *site, create func(Settings, Secrets) (V, error)) {
	var settings Settings
	var secrets Secrets
	for into, from := range map[any]any{&settings: s.Settings(s.server.URL), &secrets: s.Secrets} {
		text, _ := json.Marshal(from)
		if err := json.Unmarshal(text, into, json.RejectUnknownMembers(true)); err != nil {
			s.Fatal(err)
		}
	}
	var err error
	if s.connector, err = create(settings, secrets); err != nil {
		s.Fatal(err)
	}
}

func start(t *testing.T, connector string, lacks ...string) *site {
	t.Helper()
	s := &site{T: t, Vendor: standin.NewVendor(connector, lacks...)}
	s.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if between := s.between.Load(); between == nil || !(*between)(w, r) {
			s.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(s.server.Close)
	s.Put(standin.Subject{ID: "a", Name: "a.corp.example"}, standin.Subject{ID: "admin", Name: "admin.corp.example", Admin: true})
	s.connect()
	return s
}

func (s *site) connect() {
	switch s.Connector {
	case "defender":
		build(s, defender.New)
	case "crowdstrike":
		build(s, crowdstrike.New)
	case "entra":
		build(s, entra.New)
	default:
		build(s, okta.New)
	}
}

func (s *site) intercept(between func(http.ResponseWriter, *http.Request) bool) {
	s.between.Store(&between)
}

func forEachVendor(t *testing.T, test func(*site)) {
	t.Helper()
	t.Parallel()
	for _, connector := range standin.Connectors {
		t.Run(connector, func(t *testing.T) {
			t.Parallel()
			test(start(t, connector))
		})
	}
}

func command(action, id string) protocol.Command {
	return protocol.Command{Action: action, ResourceProviderID: id, OperationID: uuid.New()}
}

func (s *site) send(c protocol.Command) execute.Result {
	ctx, cancel := context.WithTimeout(s.Context(), 30*time.Second)
	defer cancel()
	return s.connector.Send(ctx, c)
}

func verdict(r execute.Result) string {
	switch {
	case r.NotSent:
		return "NOT_SENT"
	case r.Answer == nil:
		return "UNKNOWN"
	case r.Answer.Already:
		return "ALREADY"
	default:
		return string(r.Answer.Outcome)
	}
}

func (s *site) want(r execute.Result, want string, calls, taken int) {
	s.Helper()
	if c, t, early := s.Counts(); verdict(r) != want || c != calls || t != taken || early > 0 {
		s.Errorf("got %s (%+v %s) after %d calls, %d taken and %d too early; want %s, %d and %d", verdict(r), r.Answer, r.Cause, c, t, early, want, calls, taken)
	}
}

func TestEveryAnswerIsDoneCertainlyNotDoneOrUnknown(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		faults       []int
		want         string
		calls, taken int
	}{
		"success":                  {nil, "EXECUTED", 1, 1},
		"a 400":                    {[]int{400}, "REFUSED", 1, 0},
		"a 403":                    {[]int{403}, "REFUSED", 1, 0},
		"a 404":                    {[]int{404}, "TARGET_NOT_FOUND", 1, 0},
		"a 408":                    {[]int{408}, "UNKNOWN", 1, 0},
		"a 429 is waited out":      {[]int{429, 429}, "EXECUTED", 3, 1},
		"a 500":                    {[]int{500}, "UNKNOWN", 1, 0},
		"a 503 after a 429":        {[]int{429, 503}, "UNKNOWN", 2, 0},
		"a lost answer":            {[]int{standin.Lose}, "UNKNOWN", 1, 1},
		"a 401 gets one new token": {[]int{401, 401}, "REFUSED", 2, 0},
	} {
		t.Run(name, func(t *testing.T) {
			forEachVendor(t, func(s *site) {
				calls := c.calls
				if s.Connector == "okta" && slices.Contains(c.faults, 401) {
					calls = 1 // Its token cannot be renewed.
				}
				s.Upset(c.faults...)
				s.want(s.send(command(s.Restrict, "a")), c.want, calls, c.taken)
			})
		})
	}
}

func TestAnActionAndItsInverseReachTheTargetAndAreFollowedToTheirEnd(t *testing.T) {
	forEachVendor(t, func(s *site) {
		for _, action := range []string{s.Restrict, s.Release} {
			c := command(action, "a")
			answer := s.send(c).Answer
			if follower, follows := s.connector.(execute.Follower); follows {
				queued := []execute.Queued{{Command: c, At: time.Now(), Ticket: answer.Ticket}}
				before, _ := follower.Follow(s.Context(), queued)
				s.Finish()
				after, err := follower.Follow(s.Context(), queued)
				if answer.Effect != "pending" || before[0].Effect == "confirmed" || err != nil {
					s.Fatalf("%s was %s, then %s: %v", action, answer.Effect, before[0].Effect, err)
				}
				answer = &after[0]
			}
			if subject, _ := s.Get("a"); answer.Effect != "confirmed" || (subject.State == s.Restricted) != (action == s.Restrict) {
				s.Errorf("after %s the effect is %s and the state %q", action, answer.Effect, subject.State)
			}
		}
	})
}

func TestManyEffectsAreFollowedInOneCall(t *testing.T) {
	forEachVendor(t, func(s *site) {
		follower, follows := s.connector.(execute.Follower)
		if follows != s.HoldsHosts() {
			s.Fatal("only the vendors of hosts queue their work")
		}
		var queued []execute.Queued
		for i := 0; follows && i < 40; i++ {
			c := command(s.Restrict, fmt.Sprint(i))
			s.Put(standin.Subject{ID: c.ResourceProviderID})
			queued = append(queued, execute.Queued{Command: c, At: time.Now(), Ticket: s.send(c).Answer.Ticket})
		}
		if before := s.Calls(); follows {
			s.Finish()
			answers, err := follower.Follow(s.Context(), queued)
			if err != nil || s.Calls() != before+1 || slices.ContainsFunc(answers, func(a execute.Answer) bool { return a.Effect != "confirmed" }) {
				s.Errorf("%d calls gave %v, %v", s.Calls()-before, answers, err)
			}
		}
	})
}

func TestATargetAlreadyInThatStateIsNoted(t *testing.T) {
	forEachVendor(t, func(s *site) {
		first := s.send(command(s.Restrict, "a"))
		// Defender takes a command whatever state the machine is in.
		if s.want(first, "EXECUTED", 1, 1); first.Answer.Changed == (s.Connector == "defender") {
			s.Errorf("known to have changed the target: %t", first.Answer.Changed)
		}
		s.want(s.send(command(s.Restrict, "a")), "ALREADY", 2, map[bool]int{true: 2, false: 1}[s.Connector == "entra"])
	})
}

func TestOktasWrongStateIsNotTakenForAlreadyDone(t *testing.T) {
	t.Parallel()
	s := start(t, "okta")
	s.Put(standin.Subject{ID: "a", State: "LOCKED_OUT"})
	r := s.send(command(s.Restrict, "a"))
	if s.want(r, "REFUSED", 1, 0); !strings.Contains(r.Answer.Detail, "LOCKED_OUT") {
		t.Error(r.Answer.Detail)
	}
}

func TestASelectiveIsolationUnderWayIsNotTakenForAFullOne(t *testing.T) {
	t.Parallel()
	s := start(t, "defender")
	s.intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/isolate") {
			r.Body = io.NopCloser(strings.NewReader(`{"Comment":"From the portal","IsolationType":"Selective"}`))
		}
		return false
	})
	s.send(command(s.Restrict, "a"))
	s.between.Store(nil)
	s.want(s.send(command(s.Restrict, "a")), "REFUSED", 2, 1)
}

func TestABriefFaultInSigningInLosesNoCommand(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusTooManyRequests, http.StatusServiceUnavailable} {
		s := start(t, "crowdstrike")
		s.intercept(func(w http.ResponseWriter, _ *http.Request) bool {
			s.between.Store(nil)
			w.WriteHeader(status)
			return true
		})
		s.want(s.send(command(s.Restrict, "a")), "EXECUTED", 1, 1)
	}
}

func TestSessionsAreRevokedAndNothingElseIsSent(t *testing.T) {
	forEachVendor(t, func(s *site) {
		s.want(s.send(command("hide_host", "a")), "NOT_SENT", 0, 0)
		if r := s.send(command("identity.revoke_sessions", "a")); s.HoldsHosts() {
			s.want(r, "NOT_SENT", 0, 0)
		} else {
			s.want(r, "EXECUTED", 1, 1)
		}
	})
}

func TestAnIdNamesItsOwnTargetOrNone(t *testing.T) {
	forEachVendor(t, func(s *site) {
		for _, id := range []string{"nobody", "..", "x/../a", "a?x=", "a#", "%61", "a' or '1' eq '1"} {
			r := s.send(command(s.Restrict, id))
			if _, taken, _ := s.Counts(); taken > 0 || verdict(r) != "TARGET_NOT_FOUND" && verdict(r) != "NOT_SENT" {
				s.Errorf("%q: %s, with %d taken: %s", id, verdict(r), taken, r.Cause)
			}
		}
	})
}

func TestA429ThatOutlastsTheDeadlineIsARefusal(t *testing.T) {
	forEachVendor(t, func(s *site) {
		s.intercept(func(w http.ResponseWriter, r *http.Request) bool {
			if strings.HasSuffix(r.URL.Path, "/token") {
				return false
			}
			later := time.Now().Add(10 * time.Minute)
			w.Header().Set("Retry-After", "600")
			w.Header().Set("X-RateLimit-RetryAfter", fmt.Sprint(later.UnixMilli()))
			w.Header().Set("X-Rate-Limit-Reset", fmt.Sprint(later.Unix()))
			w.WriteHeader(http.StatusTooManyRequests)
			return true
		})
		r := s.send(command(s.Restrict, "a"))
		if s.want(r, "REFUSED", 0, 0); !strings.Contains(r.Answer.Detail, "room again in ") {
			s.Error(r.Answer.Detail)
		}
	})
}

func TestNoConnectionOrNoTokenProvesThatNothingWasSent(t *testing.T) {
	forEachVendor(t, func(s *site) {
		if s.Secrets["client_secret"] != "" {
			s.Secrets["client_secret"] = "mistyped"
			s.connect()
			s.want(s.send(command(s.Restrict, "a")), "NOT_SENT", 0, 0)
		}
		s.server.Close()
		s.want(s.send(command(s.Restrict, "a")), "NOT_SENT", 0, 0)
	})
}

func TestAPageInPlaceOfTheAnswerProvesNothing(t *testing.T) {
	forEachVendor(t, func(s *site) {
		s.intercept(func(w http.ResponseWriter, r *http.Request) bool {
			if !strings.HasSuffix(r.URL.Path, "/token") {
				fmt.Fprint(w, "<html>Sign in to the proxy</html>")
			}
			return !strings.HasSuffix(r.URL.Path, "/token")
		})
		s.want(s.send(command(s.Restrict, "a")), "UNKNOWN", 0, 0)
		if listing, err := s.connector.List(s.Context()); err == nil {
			s.Errorf("listed %v", listing)
		}
	})
}

func TestOnlyDefenderCanProveALostAnswerAndNoneCanDisproveIt(t *testing.T) {
	forEachVendor(t, func(s *site) {
		ours, other := command(s.Restrict, "a"), command(s.Restrict, "a")
		s.Upset(standin.Lose)
		s.send(ours)
		s.want(s.connector.Lookup(s.Context(), other), "UNKNOWN", 1, 1)
		r := s.connector.Lookup(s.Context(), ours)
		if s.Connector == "defender" {
			s.want(r, "EXECUTED", 1, 1)
			return
		}
		subject, _ := s.Get("a")
		if s.want(r, "UNKNOWN", 1, 1); !strings.Contains(r.Cause, "as "+subject.State) {
			s.Errorf("the hint does not show %s: %s", subject.State, r.Cause)
		}
	})
}
