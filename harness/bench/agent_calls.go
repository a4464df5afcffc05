package bench

import (
	"bytes"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"interlock/harness/driver"
	"interlock/harness/rig"
)

func (s *site) timeAsking(request rig.Request) time.Duration {
	return timed(func() { ask(s.T, s.agent, request, "EXECUTED") })
}

func (s *site) execute() time.Duration { return s.timeAsking(s.eligible()) }

func (s *site) resend() time.Duration {
	request := s.eligible()
	s.timeAsking(request)
	return s.timeAsking(request)
}

func (s *site) status() time.Duration {
	done := ask(s.T, s.agent, s.eligible(), "EXECUTED")
	return timed(func() {
		view, err := s.agent.Status(s.Context(), done.ExecutionID)
		wantState(s.T, view, err, "EXECUTED")
	})
}

func (s *site) gateBare() time.Duration {
	s.lastFree--
	return s.grantAndReport(workstation(s.lastFree+1), "ASSERTED", func(driver.Grant) (string, any) { return "reported_at", time.Now() })
}

func (s *site) gateSigned() time.Duration {
	return s.grantAndReport("ws2", "ATTESTED", func(grant driver.Grant) (string, any) {
		statement := driver.NotExecuted(grant.Binding)
		statement["outcome"], statement["reason"] = "EXECUTED", "EXECUTED"
		return "record", jsontext.Value(driver.SignRecord(s.T, "bench", s.signingKey, statement))
	})
}

// grantAndReport times the gateway's two answers. No vendor is called between them.
func (s *site) grantAndReport(host, tier string, evidence func(driver.Grant) (field string, value any)) time.Duration {
	request := s.request(host)
	request.Operation = "gate.endpoint.isolate"
	var granted rig.View
	took := timed(func() { granted = ask(s.T, s.gate, request, "DISPATCH_COMMITTED") })
	grant := driver.GrantIn(s.T, granted)
	field, value := evidence(grant)
	return took + timed(func() {
		view, err := s.gate.Report(s.Context(), granted.ExecutionID, object{"report_secret": grant.Secret, "outcome": "EXECUTED", "reason": "EXECUTED", field: value})
		wantState(s.T, view, err, "EXECUTED")
		s.Want("the tier", view.Tier, tier)
	})
}

func message(method string, params object) object {
	return object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
}

var mcpRoute = route{"/mcp", func(r rig.Request) any {
	return message("tools/call", object{"name": "execute", "arguments": object{"request": r}})
}}

func (s *site) listTools() time.Duration {
	return s.tell(message("tools/list", object{}), `"isolate.corroborated"`)
}

func (s *site) callTool() time.Duration {
	return s.tell(mcpRoute.wrap(s.eligible()), `"state":"EXECUTED"`)
}

func (s *site) tell(message any, want string) time.Duration {
	return timed(func() {
		answer, err := s.mcp.Do(s.Context(), http.MethodPost, mcpRoute.path, message)
		if s.Must(err); !bytes.Contains(answer.Body, []byte(want)) {
			s.Fatalf("the answer should have %s, and is: %.400s", want, answer)
		}
	})
}

// wake times from a reviewer's click until a caller that waits on another replica knows that the action is done.
func (s *site) wake() time.Duration {
	view := s.hold()
	held, answered := view, time.Time{}
	var waiting errgroup.Group
	waiting.Go(func() (err error) {
		for err == nil && view.Status == http.StatusAccepted {
			view, err = s.elsewhere.Status(s.Context(), held.ExecutionID)
		}
		answered = time.Now()
		return err
	})
	// The caller is waiting by then, and the click falls anywhere between its replica's polls.
	time.Sleep(20*time.Millisecond + rand.N(40*time.Millisecond))
	clicked := time.Now()
	approve(s.T, s.reviewer, held)
	err := waiting.Wait()
	wantState(s.T, view, err, "EXECUTED")
	return answered.Sub(clicked)
}
