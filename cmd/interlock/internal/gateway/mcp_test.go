package gateway_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"interlock/server/identity"
)

func (s *site) rpc(address, agent string, message any) answer {
	return s.as(agent, "POST", address, message, "Accept", "application/json, text/event-stream")
}

func toolCall(name string, arguments any) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, name, encode(arguments))
}

// tool returns a tool's result, having checked that it advises as wanted and is an error only if it has a code.
func (s *site) tool(agent, name string, arguments any, advice string) answer {
	s.Helper()
	reply := s.rpc(s.one+"/mcp", agent, toolCall(name, arguments)).is(200, "error", "<nil>")
	a := answer{site: s, status: 200, raw: reply.text("result.content.0.text")}
	if err := json.Unmarshal([]byte(a.raw), &a.body); err != nil || fmt.Sprint(a.body) != reply.text("result.structuredContent") {
		s.Fatalf("the text and the structure differ: %s", reply.raw)
	}
	if !strings.Contains(a.text("next"), advice) || (reply.at("result.isError") == true) != (a.at("code") != nil) {
		s.Fatalf("got %s\nwant the advice %q", reply.raw, advice)
	}
	return a
}

func asking(operation, hostname, reference string) object {
	return object{"request": request(operation, hostname, reference)}
}

func TestEachMCPAnswerSaysWhatToDoNext(t *testing.T) {
	s := newSite(t)
	done := s.tool("a", "execute", asking("isolate", "ws1", "r"), "Done").is(200, "state", "EXECUTED")
	s.isolate(s.two, "a", "ws1", "r").is(200, "execution_id", done.text("execution_id"))
	s.tool("a", "execute", asking("isolate", "dc1", "r"), "Do not retry it, rephrase it").is(200, "state", "DENIED", "notice", "Ask the on-call engineer.")

	held := s.tool("a", "execute", asking("isolate", "srv1", "r"), "a person must approve").is(200, "state", "PENDING_APPROVAL")
	id := held.text("execution_id")
	s.tool("a", "execution_status", object{"execution_id": id, "continuation": "other"}, "without the continuation").is(200, "code", "INVALID_CONTINUATION")
	s.tool("b", "execution_status", object{"execution_id": id}, "returned to you").is(200, "code", "NOT_FOUND")
	reviewer := s.signIn("reviewer", identity.Approver)
	go reviewer.decide(held, true)
	s.tool("a", "execution_status", object{"execution_id": id, "continuation": held.text("continuation"), "wait_seconds": 60}, "Done").is(200, "state", "EXECUTED")

	s.tool("gate", "execute", asking("gate.isolate", "ws2", "r"), "exactly once").is(200, "checkpoint.grant.regranted", "false")
	s.tool("a", "execute", asking("isolate", "ws2", "r"), "once more with a new reference").is(200, "denial", "busy")
	s.tool("a", "execute", asking("isolate", "nobody", "r"), "Never guess").is(200, "reason", "INVALID_TARGET")
	s.tool("a", "execute", asking("wipe", "ws3", "r"), "list_actions").is(200, "reason", "INVALID_OPERATION")
	s.tool("a", "list_actions", object{}, "Call execute").is(200, "actions.0.operation_ref", "isolate")
	s.addAgent(identity.NewAgent{Name: "new", Observing: true})
	s.tool("new", "execute", asking("isolate", "ws3", "r"), "Do not report it as done").is(200, "state", "OBSERVED", "observed.effect", "ELIGIBLE")
	s.wantProvider(2, 2)
}

func TestMCPTellsAModelToLeaveWhatAPersonHasTakenOver(t *testing.T) {
	s := newSite(t)
	admin := s.signIn("admin", identity.Admin)
	s.isolate(s.one, "a", "ws1", "r")
	s.isolate(s.one, "a", "dc1", "r")
	admin.remedy(`undo(filter: {agent: "a"}, only: ["EB-1"], reason: "a mistake")`)
	admin.remedy(`resubmit(filter: {agent: "a"}, reason: "once more")`)
	s.tool("a", "execute", asking("isolate", "ws1", "r"), "had it undone")
	s.tool("a", "execute", asking("isolate", "dc1", "r"), "with resubmitted_as")
}

func TestMCPParsesAsStrictlyAsREST(t *testing.T) {
	s := newSite(t)
	const good = `"operation_ref":"isolate","target":{"kind":"hostname","value":"ws1"},"reference":"r"`
	for arguments, detail := range map[string]string{
		`{"request":{` + good + `,"reference":"again"}}`:                           "reference: appears more than once",
		`{"request":{` + good + `,"Run_ID":"x"}}`:                                  "Run_ID: is not a known field",
		`{"request":{` + good + `,"arguments":{"n":1.5}}}`:                         "arguments.n",
		`{"request":{` + good + `,"run_id":"` + strings.Repeat("x", 17000) + `"}}`: "at most 16 KiB",
		`{"request":{` + good + `},"force":true}`:                                  "force: is not a known field",
		`{"request":"isolate ws1"}`:                                                "request: must be an object",
		`null`:                                                                     "request: must be an object",
	} {
		if a := s.tool("a", "execute", arguments, "Correct what the detail names"); !strings.Contains(a.text("detail"), detail) {
			t.Errorf("got %s, want %q", a.raw, detail)
		}
	}
	call := toolCall("execute", asking("isolate", "ws1", "r"))
	s.rpc(s.one+"/mcp", "a", " ["+call+"]").is(400, "code", "INVALID_REQUEST")
	s.rpc(s.one+"/mcp", "a", call+strings.Repeat(" ", 64<<10)).is(413)
	s.rpc(s.one+"/mcp/", "nobody", call).is(401, "detail", "Invalid credentials")
	s.as("a", "GET", s.one+"/mcp", nil).is(405)
	s.wantProvider(0, 0)
}

func TestMCPAndRESTShareATokensRate(t *testing.T) {
	s := newSite(t)
	limited, _ := s.replica(s.options, 1)
	s.eventually("a call to REST uses up the rate for MCP", func() bool {
		return s.as("a", "GET", limited+"/v1/me", nil).status == 200 && s.rpc(limited+"/mcp", "a", toolCall("list_actions", object{})).status == 429
	})
}

func TestMCPListsEachAgentsOwnOperationsBehindAProxy(t *testing.T) {
	s := newSite(t)
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(must(url.Parse(s.one)))
		r.Out.Host = "interlock.example.com"
		r.Out.Header.Set("Authorization", "Bearer "+s.tokens[r.In.URL.Query().Get("agent")].Secret)
	}})
	defer proxy.Close()
	lift := func(reason string) object {
		r := request("lift", "ws1", "r")
		r["arguments"] = object{"reason": reason}
		return object{"request": r}
	}
	want := func(agent string, arguments object, fits bool) {
		t.Helper()
		client := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil)
		session := must(client.Connect(t.Context(), &sdk.StreamableClientTransport{Endpoint: proxy.URL + "/mcp/?agent=" + agent, HTTPClient: &http.Client{Transport: transport}}, nil))
		defer session.Close()
		list := must(session.ListTools(t.Context(), nil))
		compiler := jsonschema.NewCompiler()
		_ = compiler.AddResource("execute.json", list.Tools[0].InputSchema)
		if err := compiler.MustCompile("execute.json").Validate(arguments); (err == nil) != fits || len(list.Tools) != 3 || list.CacheScope != "private" {
			t.Errorf("%s, %v: %v, among %s", agent, arguments, err, encode(list.Tools))
		}
	}
	want("a", asking("isolate", "ws1", "r"), true)
	want("a", asking("gate.isolate", "ws1", "r"), false)
	want("gate", asking("gate.isolate", "ws1", "r"), true)
	want("a", lift("remediated"), true)
	want("a", lift("bored"), false)

	s.activate("operations:\n  contain: { action: endpoint.isolate, account: endpoints }\n", rules)
	want("a", asking("contain", "ws1", "r"), true)
	want("a", asking("isolate", "ws1", "r"), false)
}
