package gateway_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"interlock/server/identity"
)

type object = map[string]any

var transport = &http.Transport{MaxIdleConnsPerHost: 64}

func encode(v any) []byte {
	if text, ok := v.(string); ok {
		return []byte(text)
	}
	return must(json.Marshal(v))
}

// answer is an HTTP answer with a JSON body.
type answer struct {
	site   *site
	status int
	header http.Header
	raw    string
	body   object
}

// at follows a dotted path.
func (a answer) at(path string) (v any) {
	v = a.body
	for key := range strings.SplitSeq(path, ".") {
		switch parent := v.(type) {
		case object:
			v = parent[key]
		case []any:
			v = parent[must(strconv.Atoi(key))]
		default:
			return nil
		}
	}
	return v
}

func (a answer) text(path string) string { return fmt.Sprint(a.at(path)) }

// is checks the status, and then pairs of a path and its value.
func (a answer) is(status int, pairs ...string) answer {
	a.site.Helper()
	ok := a.status == status
	for i := 0; i < len(pairs); i += 2 {
		ok = ok && a.text(pairs[i]) == pairs[i+1]
	}
	if !ok {
		a.site.Fatalf("got %d %s\nwant %d %q", a.status, a.raw, status, pairs)
	}
	return a
}

func (s *site) call(client *http.Client, method, url string, body any, headers ...string) answer {
	var content io.Reader
	if body != nil {
		content = bytes.NewReader(encode(body))
	}
	request := must(http.NewRequestWithContext(s.Context(), method, url, content))
	request.Header.Set("Content-Type", "application/json; charset=utf-8")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := client.Do(request)
	if err != nil {
		panic(err)
	}
	defer response.Body.Close()
	a := answer{site: s, status: response.StatusCode, header: response.Header, raw: string(must(io.ReadAll(response.Body)))}
	_ = json.Unmarshal([]byte(a.raw), &a.body)
	if !strings.HasPrefix(url, s.providerAt.URL) {
		a.checkDescribed(request)
	}
	return a
}

// as calls with an agent's token.
func (s *site) as(agent, method, url string, body any, headers ...string) answer {
	return s.call(&http.Client{Transport: transport}, method, url, body, append(headers, "Authorization", "Bearer "+s.tokens[agent].Secret)...)
}

func request(operation, hostname, reference string) object {
	return object{"operation_ref": operation, "target": object{"kind": "hostname", "value": hostname}, "reference": reference}
}

func (s *site) execute(replica, agent string, body any, headers ...string) answer {
	return s.as(agent, "POST", replica+"/v1/execute", body, headers...)
}

// isolate asks on the agent's own path.
func (s *site) isolate(replica, agent, hostname, reference string, headers ...string) answer {
	operation := "isolate"
	if strings.HasPrefix(agent, "gate") {
		operation = "gate.isolate"
	}
	return s.execute(replica, agent, request(operation, hostname, reference), headers...)
}

func (s *site) status(agent string, of answer, headers ...string) answer {
	return s.as(agent, "GET", s.two+"/v1/executions/"+of.text("execution_id"), nil, headers...)
}

// await follows an execution until it is in a state.
func (s *site) await(agent string, of answer, state string) (last answer) {
	s.Helper()
	s.eventually(of.text("request_ref")+" is "+state, func() bool {
		last = s.status(agent, of, "Prefer", "wait=1")
		return last.text("state") == state || last.status == 200
	})
	return last.is(last.status, "state", state)
}

func atOnce(n int, call func(i int) answer) []answer {
	answers := make([]answer, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { answers[i] = call(i) })
	}
	group.Wait()
	return answers
}

func tally(answers []answer, path string) map[string]int {
	counts := map[string]int{}
	for _, a := range answers {
		counts[a.text(path)]++
	}
	return counts
}

// person is someone signed in with a password.
type person struct {
	*site
	identity.Principal
	email  string
	client *http.Client
}

func (s *site) signIn(name string, role identity.Role, groups ...string) person {
	email := name + "@" + s.by.TenantID.String() + ".example"
	made := must(identity.CreatePerson(s.Context(), s.store.DB, s.by, identity.NewPerson{Email: email, Password: password, Roles: []identity.Role{role}, ApproverGroups: groups}))
	p := person{site: s, email: email, client: &http.Client{Transport: transport, Jar: must(cookiejar.New(nil))}}
	p.Principal = identity.Principal{TenantID: s.by.TenantID, Kind: "person", ID: made.ID, Name: email, Roles: []identity.Role{role}}
	s.call(p.client, "POST", s.one+"/auth/login", object{"email": email, "password": password}).is(204)
	return p
}

const (
	decided = "data.decideApproval.execution.state"
	refused = "errors.0.extensions.code"
)

func decision(held answer, approve bool) object {
	return object{
		"query":     `mutation($id: ID!, $hash: String!, $approve: Boolean!) { decideApproval(id: $id, planHash: $hash, approve: $approve) { execution { state } } }`,
		"variables": object{"id": held.at("approval_id"), "hash": held.at("plan_hash"), "approve": approve},
	}
}

func (p person) decide(held answer, approve bool) answer {
	return p.call(p.client, "POST", p.one+"/graphql", decision(held, approve))
}

func (p person) reconcile(of answer, body object) answer {
	body["reason"] = "looked into it"
	return p.call(p.client, "POST", p.one+"/api/console/v1/executions/"+of.text("execution_id")+"/reconcile", body)
}

var (
	description = must(jsonschema.UnmarshalJSON(bytes.NewReader(must(os.ReadFile("../../../../server/rest/openapi.json")))))
	schemas     sync.Map
	idInPath    = regexp.MustCompile(`executions/[^/]+`)
)

// checkDescribed holds every answer of every test against the OpenAPI description.
func (a answer) checkDescribed(r *http.Request) {
	paths := answer{body: description.(object)["paths"].(object)}
	route, _ := paths.body[idInPath.ReplaceAllLiteralString(r.URL.Path, "executions/{id}")].(object)
	if route[strings.ToLower(r.Method)] == nil {
		return
	}
	response, ok := answer{body: route}.at(fmt.Sprintf("%s.responses.%d", strings.ToLower(r.Method), a.status)).(object)
	if !ok {
		a.site.Errorf("%s %s is not described as answering %d", r.Method, r.URL.Path, a.status)
		return
	}
	pointer, shared := response["$ref"].(string)
	if pointer += "/content/application~1json/schema"; !shared {
		pointer = answer{body: response}.text("content.application/json.schema.$ref")
	}
	schema, ok := schemas.Load(pointer)
	if !ok {
		compiler := jsonschema.NewCompiler()
		compiler.AssertFormat()
		_ = compiler.AddResource("openapi.json", description)
		schema = compiler.MustCompile("openapi.json" + pointer)
		schemas.Store(pointer, schema)
	}
	if err := schema.(*jsonschema.Schema).Validate(a.body); err != nil {
		a.site.Errorf("%s answered %s, against its description: %v", r.URL.Path, a.raw, err)
	}
	if a.header.Get("X-Request-Id") == "" || a.header.Get("Cache-Control") != "no-store" {
		a.site.Errorf("%s answered with the headers %v", r.URL.Path, a.header)
	}
}
