package story

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

// exportOf has a webhook named In at 0, and then these actions. One named Out is its exit.
func exportOf(links string, actions ...string) []byte {
	all := append([]string{of("WebhookAgent", "In", `{}`)}, actions...)
	return fmt.Appendf(nil, `{"schema_version": 30, "name": "Some story", "exit_agent_guids": ["Out"], "agents": [%s], "links": [%s]}`, strings.Join(all, ","), links)
}

func of(kind, name, options string) string {
	return fmt.Sprintf(`{"type": "Agents::%s", "name": %q, "guid": %[2]q, "options": %s}`, kind, name, options)
}

func saying(name, payload string) string {
	return of("EventTransformationAgent", name, fmt.Sprintf(`{"mode": "message_only", "payload": %q}`, payload))
}

// chain links each action to the next.
func chain(actions ...string) []byte {
	var links []string
	for i := range actions {
		links = append(links, fmt.Sprintf(`{"source": %d, "receiver": %d}`, i, i+1))
	}
	return exportOf(strings.Join(links, ","), actions...)
}

func load(t *testing.T, export []byte) *Story {
	t.Helper()
	s, err := Load(export)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func wantExits(t *testing.T, team Team, export []byte, want, failure string) {
	t.Helper()
	team.Haste = 1e6
	ran, err := team.Run(t.Context(), load(t, export), Object{"n": 2})
	if got := toJSON(ran.Exits); got != want || (err == nil) != (failure == "") || !strings.Contains(fmt.Sprint(err), failure) {
		t.Errorf("exits %s and error %v, want %s and %q", got, err, want, failure)
	}
}

func TestLoadingRefusesWhatItDoesNotKnow(t *testing.T) {
	t.Parallel()
	for want, export := range map[string][]byte{
		"read the export":      []byte(`[]`),
		"schema_version":       []byte(`{"schema_version": 3}`),
		"unknown type":         chain(of("EmailAgent", "Mail", `{}`)),
		"unknown option retry": chain(of("HTTPRequestAgent", "Call", `{"url": "x", "retry": 1}`)),
		"url is missing":       chain(of("HTTPRequestAgent", "Call", `{}`)),
		"retries must be":      chain(of("HTTPRequestAgent", "Call", `{"url": "x", "retries": 26}`)),
		"retry_on_status must": chain(of("HTTPRequestAgent", "Call", `{"url": "x", "retry_on_status": ["5xx"]}`)),
		"unknown rule type":    chain(of("TriggerAgent", "If", `{"rules": [{"type": "field==null", "path": "x"}]}`)),
		"must_match":           chain(of("TriggerAgent", "If", `{"rules": [{"type": "formula", "path": "x"}], "must_match": "all"}`)),
		"an exit must be":      chain(of("HTTPRequestAgent", "Out", `{"url": "x"}`)),
		`"Unreached": payload`: exportOf("", saying("Unreached", "=NOPE()")),
		"no such action":       exportOf(`{"source": 0, "receiver": 1}`),
		`link_type "NO_MATCH"`: exportOf(`{"source": 0, "receiver": 0, "link_type": "NO_MATCH"}`),
	} {
		if _, err := Load(export); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestALoopSeesItsOwnLastEventAndItsDelaysPassOnTheClock(t *testing.T) {
	t.Parallel()
	wantExits(t, Team{}, exportOf(
		`{"source": 0, "receiver": 1}, {"source": 1, "receiver": 2}, {"source": 2, "receiver": 3}, {"source": 3, "receiver": 4},
		 {"source": 4, "receiver": 2}, {"source": 3, "receiver": 5, "link_type": "secondary"}`,
		saying("Start", "=NOW()"), saying("Count", "=PLUS(DEFAULT(count, 0), 1)"),
		of("TriggerAgent", "Again?", `{"rules": [{"type": "field>=value", "path": "<<in.body.n>>", "value": "<<count>>"}]}`),
		of("EventTransformationAgent", "Wait", `{"mode": "delay", "seconds": "86400"}`),
		saying("Out", `=[count, GET(DATE_DIFF(start, NOW()), "days")]`),
	), `[[3,2]]`, "")
}

func TestATriggerNeedsAllItsRulesUnlessToldOtherwise(t *testing.T) {
	t.Parallel()
	for options, want := range map[string]string{``: `[]`, `, "must_match": "1"`: `[true]`, `, "emit_no_match": true`: `[false]`} {
		rules := `{"rules": [{"type": "regex", "path": "<<in.body.n>>", "value": "^2$"}, {"type": "field!=value", "path": "=2", "value": "2"}]`
		wantExits(t, Team{}, chain(of("TriggerAgent", "Test", rules+options+"}"), saying("Out", "=test.rule_matched")), want, "")
	}
}

func TestAReceiverRunsOnceForEachEventAndAFailureEndsOnlyItsBranch(t *testing.T) {
	t.Parallel()
	wantExits(t, Team{}, exportOf(
		`{"source": 0, "receiver": 1}, {"source": 0, "receiver": 2}, {"source": 0, "receiver": 3},
		 {"source": 1, "receiver": 4}, {"source": 2, "receiver": 4}, {"source": 3, "receiver": 4}`,
		saying("Left", "L"), saying("Broken", "=1 / 0"), saying("Right", "R"), saying("Out", "=[left, right]"),
	), `[["L",null],[null,"R"]]`, `"Broken"`)
}

func TestAStoryThatNeverEndsIsStopped(t *testing.T) {
	t.Parallel()
	wantExits(t, Team{}, exportOf(`{"source": 0, "receiver": 1}, {"source": 1, "receiver": 1}`, saying("Spin", "x")), `[]`, "still running")
}

func TestSendToStoryAndTheModelHandBackTheirAnswers(t *testing.T) {
	t.Parallel()
	team := Team{Stories: []*Story{load(t, chain(saying("Out", "=in.body.n * 10")))}, Model: func(prompt string) string { return `{"n": ` + prompt + `}` }}
	wantExits(t, team, chain(
		of("LLMAgent", "Think", `{"prompt": "<<in.body.n + 1>>"}`),
		of("SendToStoryAgent", "Send", `{"story": "<<STORY.some_story>>", "payload": "=think.output"}`), saying("Out", "=send"),
	), `[30]`, "")
}

func TestHTTPActionsEmitRetryAndFallSilentAsInTines(t *testing.T) {
	t.Parallel()
	var throttled atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/slow":
			<-r.Context().Done()
		case "/busy":
			throttled.Add(1)
			w.WriteHeader(http.StatusTooManyRequests)
		case "/page":
			http.Error(w, "{}", http.StatusBadGateway)
		default:
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, "[%q]", r.Header.Get("Authorization"))
		}
	}))
	defer server.Close()
	team := Team{Resources: Object{"at": server.URL}, Credentials: Object{"token": "t"}}
	call := func(options, want, failure string) {
		t.Helper()
		wantExits(t, team, chain(of("HTTPRequestAgent", "Call", `{"url": `+options+`}`), saying("Out", "=[call.status, DEFAULT(call.body, call.retries_exhausted, call.failed)]")), want, failure)
	}
	call(`"<<RESOURCE.at>>/", "headers": {"Authorization": "Bearer <<CREDENTIAL.token>>"}`, `[[200,["Bearer t"]]]`, "")
	call(`"<<RESOURCE.at>>/page"`, `[[502,"{}\n"]]`, "")
	call(`"<<RESOURCE.at>>/slow", "timeout": 0.05`, `[]`, "")
	call(`"<<RESOURCE.at>>/slow", "timeout": 0.05, "emit_failure_event": true`, `[[0,null]]`, "")
	call(`"<<1 / 0>>", "emit_failure_event": true`, `[[null,true]]`, "divided by 0")
	call(`"<<RESOURCE.at>>/busy", "retry_on_status": ["400-499"], "retries": "2"`, `[[null,true]]`, "")
	if n := throttled.Load(); n != 3 {
		t.Errorf("two retries made %d requests", n)
	}
	// The server is there, so this fails only because no name is resolved.
	call(fmt.Sprintf(`%q, "emit_failure_event": true`, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)), `[[0,null]]`, "")
}
