package gateway_test

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"interlock/server/activity"
	"interlock/server/identity"
	"interlock/server/tenants"
)

func (p person) query(text string, variables object) answer {
	p.Helper()
	return p.call(p.client, "POST", p.one+"/graphql", object{"query": text, "variables": variables}).is(200, "errors", "<nil>")
}

// mixedHistory makes executions in two spaces, by three agents, in several states.
func (s *site) mixedHistory(random *rand.Rand, n int) {
	for range n {
		agent := []string{"a", "a", "b", "c"}[random.IntN(4)]
		body := request("isolate", []string{"ws1", "ws2", "dc1", "dc1", "srv1", "srv2"}[random.IntN(6)], fmt.Sprint("T", random.IntN(40)))
		if random.IntN(5) == 0 {
			body["operation_ref"], body["arguments"] = "lift", object{"reason": "remediated"}
		}
		if a := s.execute(s.one, agent, body); a.status == 202 && random.IntN(2) == 0 {
			s.as(agent, "POST", s.one+"/v1/executions/"+a.text("execution_id")+"/cancel", nil)
		}
	}
}

func (s *site) addLab() {
	must(tenants.CreateSpace(s.Context(), s.store.DB, s.by, "lab"))
	s.addAgent(identity.NewAgent{Name: "c", Space: "lab"})
	s.activateIn("lab", operations, rules)
}

func TestEveryFilterListsWhatAPlainScanWould(t *testing.T) {
	s := newSite(t)
	s.addLab()
	random := rand.New(rand.NewPCG(1, 1))
	s.mixedHistory(random, 170)
	if err := activity.Tally(t.Context(), s.store.DB); err != nil {
		t.Fatal(err)
	}
	// The sweep can get no further, so each list must join what it has indexed to what it has not.
	held := must(s.store.DB.Begin(t.Context()))
	defer held.Rollback(t.Context())
	must(held.Exec(t.Context(), "SELECT FROM tally_cursors FOR UPDATE"))
	s.mixedHistory(random, 60)
	analyst := s.signIn("analyst", identity.Analyst)
	moment := func() string {
		return s.scalar(`SELECT to_json(created_at) #>> '{}' FROM executions WHERE number = $1`, 1+random.IntN(100))
	}

	for range 150 {
		filter, where := object{}, "true"
		for _, c := range []struct {
			field, test string
			choices     []any
		}{
			{"space", "space_id = (SELECT id FROM spaces WHERE name = '%s')", []any{"default", "lab"}},
			{"agent", "agent_id = (SELECT id FROM agents WHERE name = '%s')", []any{"a", "b", "c", "gate"}},
			{"action", "action = '%s'", []any{"endpoint.isolate", "endpoint.lift_isolation"}},
			{"states", "'%s' LIKE '%%' || state || '%%'", []any{[]string{"DENIED"}, []string{"EXECUTED", "PENDING_APPROVAL"}}},
			{"search", "'%s' IN (reference, target, upper(split_part(target, '.', 1)))", []any{"DC1", "ws1.test.example", "ws1.other.example", "T7"}},
			{"since", "created_at >= '%s'", []any{moment()}},
			{"until", "created_at < '%s'", []any{moment()}},
		} {
			if random.IntN(3) == 0 {
				filter[c.field] = c.choices[random.IntN(len(c.choices))]
				where += " AND " + fmt.Sprintf(c.test, filter[c.field])
			}
		}
		var got []string
		for after, more := any(nil), true; more; {
			page := analyst.query(`query($filter: ExecutionFilter!, $after: String) { executions(filter: $filter, first: 17, after: $after) {
				edges { node { ref } } pageInfo { hasNextPage endCursor } } }`, object{"filter": filter, "after": after})
			for i := range page.at("data.executions.edges").([]any) {
				got = append(got, page.text(fmt.Sprintf("data.executions.edges.%d.node.ref", i)))
			}
			after, more = page.at("data.executions.pageInfo.endCursor"), page.at("data.executions.pageInfo.hasNextPage") == true
		}
		if want := s.scalar("SELECT string_agg('EB-' || number, ' ' ORDER BY number DESC) FROM executions WHERE " + where); strings.Join(got, " ") != want {
			t.Fatalf("%v\ngot  %v\nwant %s", filter, got, want)
		}
	}
}

func TestASummaryIsExactHoweverFarTheSweepHasGot(t *testing.T) {
	s := newSite(t)
	s.addLab()
	random, analyst, reviewer := rand.New(rand.NewPCG(2, 2)), s.signIn("analyst", identity.Analyst), s.signIn("reviewer", identity.Approver)
	must(identity.UpdatePerson(t.Context(), s.store.DB, s.by, reviewer.email, identity.PersonChange{ApproverSpaces: []string{"lab"}}))
	check := func(who person, bucket, where string) {
		t.Helper()
		rows := who.query(`query($bucket: Bucket!) { activitySummary(by: [AGENT, STATE, RULE], bucket: $bucket) { at agent action state rule count } }`, object{"bucket": bucket})
		if differences := s.scalar(`WITH got AS (SELECT * FROM jsonb_to_recordset($1::text::jsonb) AS r(agent text, state text, rule text, count bigint)),
			want AS (SELECT a.name, state, nullif(rule, ''), count(*) FROM executions JOIN agents a ON a.id = agent_id WHERE `+where+` GROUP BY 1, 2, 3)
			SELECT count(*) FROM ((TABLE got EXCEPT ALL TABLE want) UNION ALL (TABLE want EXCEPT ALL TABLE got)) d`, string(encode(rows.at("data.activitySummary")))); differences != "0" {
			t.Fatalf("%s differences in %s", differences, rows.raw)
		}
	}
	for round := range 6 {
		s.mixedHistory(random, 25)
		if round%2 == 0 {
			atOnce(3, func(int) answer {
				if err := activity.Tally(t.Context(), s.store.DB); err != nil {
					t.Error(err)
				}
				return answer{}
			})
		}
		check(analyst, []string{"MINUTE", "HOUR", "DAY"}[round%3], "true")
		check(reviewer, "HOUR", "a.name = 'c'")
	}
	if got := s.scalar("SELECT string_agg(DISTINCT rule, ' ') FROM tallies"); got != "allow no-controllers servers" {
		t.Errorf("the sweep counted the rules %q", got)
	}
	past := time.Now().Add(-48 * time.Hour)
	analyst.query(`query($until: Time) { activitySummary(filter: {until: $until}) { count } }`, object{"until": past}).is(200, "data.activitySummary", "[]")
}

func TestALimitShowsItsUseWhenItFreesAndTheChargesBehindIt(t *testing.T) {
	s := newSite(t)
	s.activate(operations+fleetLimit+"  - { id: each, actions: [endpoint.isolate], scope: agent, window: 1h, max: 5, on_exceed: review }\n", rules)
	analyst, reviewer := s.signIn("analyst", identity.Analyst), s.signIn("reviewer", identity.Approver)
	for i, name := range []string{"ws1", "ws2", "ws1"} {
		s.isolate(s.two, "a", name, fmt.Sprint(i))
	}
	s.grant("ws3")
	held := s.isolate(s.two, "a", "srv1", "T")
	reviewer.query(`{ execution(id: "EB-5") { limits { limit { id max } used } } }`, nil).
		is(200, "data.execution.limits.0.limit.id", "each", "data.execution.limits.0.used", "2", "data.execution.limits.1.used", "3")
	reviewer.decide(held, true)
	s.isolate(s.one, "a", "nowhere", "T")

	a := analyst.query(`{ limits { used space shares { holder used freesAt } history(hours: 1) { used } }
		counted: impactLedger(filter: {limit: "each"}) { edges { node { ref agent stopsCountingAt } } }
		open: impactLedger(filter: {state: UNRESOLVED}) { edges { node { target } } }
		refusals { edges { node { reason target agent { name } } } } }`, nil)
	a.is(200, "data.limits.0.shares.0.holder", "a", "data.limits.0.used", "2", "data.limits.1.used", "4", "data.limits.1.space", "default",
		"data.limits.0.shares.1.holder", "gate", "data.limits.0.shares.1.freesAt", "<nil>", "data.counted.edges.0.node.ref", "EB-4",
		"data.open.edges.0.node.target", "ws3.test.example", "data.refusals.edges.0.node.target", "nowhere",
		// The first host was acted on again, so the second is the first to leave the window.
		"data.limits.0.shares.0.freesAt", a.text("data.counted.edges.2.node.stopsCountingAt"))
	if len(a.at("data.counted.edges").([]any)) != 4 || len(a.at("data.open.edges").([]any)) != 1 || len(a.at("data.limits.0.history").([]any)) != 61 {
		t.Fatal(a.raw)
	}
}

// subscribe returns each event's data, and closes when the stream ends.
func (p person) subscribe(replica, query string) <-chan string {
	r := must(http.NewRequestWithContext(p.Context(), http.MethodPost, replica+"/graphql", bytes.NewReader(encode(object{"query": query}))))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "text/event-stream")
	events := make(chan string, 1000)
	go func() {
		defer close(events)
		response, err := p.client.Do(r)
		if err != nil {
			return
		}
		defer response.Body.Close()
		for lines := bufio.NewScanner(response.Body); lines.Scan(); {
			if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
				events <- data
			}
		}
	}()
	return events
}

func TestASubscriptionCrossesReplicasCoalescesAndEndsWithItsSignIn(t *testing.T) {
	s := newSite(t)
	analyst, reviewer := s.signIn("analyst", identity.Analyst), s.signIn("reviewer", identity.Approver)
	held := s.isolate(s.one, "a", "srv1", "T")
	changes, one := analyst.subscribe(s.two, "subscription { changes }"), reviewer.subscribe(s.two, `subscription { executionChanged(id: "EB-1") { state } }`)
	if first := <-one; !strings.Contains(first, "PENDING_APPROVAL") {
		t.Fatal(first)
	}
	<-changes

	atOnce(200, func(i int) answer { return s.isolate(s.one, "a", "dc1", fmt.Sprint(i)) })
	reviewer.decide(held, false)
	if next := <-one; !strings.Contains(next, "DENIED") {
		t.Fatal(next)
	}
	told, last := 1, `{"data":{"changes":`+s.scalar("SELECT seq FROM heads")+"}}"
	for ; <-changes != last; told++ {
		if told > 100 {
			t.Fatal("the changes were not coalesced, or the last never came")
		}
	}

	s.call(analyst.client, "POST", s.one+"/auth/logout", nil).is(204)
	must(identity.RemovePerson(t.Context(), s.store.DB, s.by, reviewer.email))
	for _, stream := range []<-chan string{changes, one} {
		if late, open := <-stream; open {
			t.Fatal("after the sign-in ended:", late)
		}
	}
}

func TestACallersFormulaStaysTextInTheCSV(t *testing.T) {
	s := newSite(t)
	body := request("isolate", "dc1", `=HYPERLINK("https://example.com")`)
	body["claimed_context"] = object{"justification": " @SUM(A1);+1\n-2, \"quoted\" <b>"}
	s.execute(s.one, "a", body)
	s.isolate(s.one, "a", "ws1", "T")
	analyst := s.signIn("analyst", identity.Analyst)

	file := s.call(analyst.client, "GET", s.one+"/api/console/v1/executions.csv?state=DENIED", nil).is(200)
	rows := must(csv.NewReader(strings.NewReader(file.raw)).ReadAll())
	if len(rows) != 2 || rows[1][14] != `'=HYPERLINK("https://example.com")` || rows[1][16] != "' @SUM(A1);'+1\n'-2, \"quoted\" <b>" {
		t.Fatalf("%q", rows)
	}
	s.call(analyst.client, "GET", s.one+"/api/console/v1/executions.csv?agent=nobody", nil).is(404)
	s.as("a", "GET", s.one+"/api/console/v1/executions.csv", nil).is(403)
}
