package gateway_test

import (
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"interlock/db"
	"interlock/server/facts"
	"interlock/server/identity"
	"interlock/server/names"
	"interlock/server/policy"
)

// addSignalSource registers a source, whose token is then known by its name.
func (s *site) addSignalSource(name string, settings facts.SourceSettings) {
	s.tokens[name] = must(facts.EnrolSource(s.Context(), s.store.DB, s.by, name, facts.SignalSource, settings, 0)).IssuedToken
}

// observation is a new record about a host of the account endpoints, with pairs of a field and its value changed.
func (s *site) observation(host, verdict string, changes ...any) object {
	record := object{
		"schema_version": facts.SignalSchema, "capability": facts.SignalCapability, "source_event_id": rand.Text(),
		"producer": object{"name": "test", "version": "1"}, "verdict": verdict, "confidence": 1000,
		"subject": s.subject("endpoints", host), "observed_at": time.Now(),
	}
	for i := 0; i < len(changes); i += 2 {
		record[changes[i].(string)] = changes[i+1]
	}
	return record
}

func (s *site) subject(account, providerID string) object {
	a := must(names.Account(s.Context(), db.New(s.store.DB), s.by.TenantID, account))
	return object{"kind": "resource", "account_id": a.ID, "provider": a.Provider, "resource_type": a.ResourceType, "provider_id": providerID}
}

func (s *site) signal(source string, record any) answer {
	return s.as(source, "POST", s.one+"/v1/signals", record)
}

func (s *site) signalBatch(source string, records ...any) answer {
	texts := make([]string, len(records))
	for i, record := range records {
		texts[i] = string(encode(record))
	}
	return s.as(source, "POST", s.two+"/v1/signals/batch", `{"records": [`+strings.Join(texts, ",\n ")+`]}`)
}

func amended(record object, field string, value any) object {
	record = maps.Clone(record)
	record[field] = value
	return record
}

func fromNow(d time.Duration) time.Time { return time.Now().Add(d) }

func TestTheFirstSignalWithAnIDWinsWithinItsSource(t *testing.T) {
	s := newSite(t)
	s.addSignalSource("edr", facts.SourceSettings{})
	s.addSignalSource("ndr", facts.SourceSettings{})
	record := s.observation("ws1", "High", "attributes", jsontext.Value(`{"a": 1, "b": "x"}`))
	first := s.signal("edr", record).is(202, "duplicate", "false", "source_event_id", record["source_event_id"].(string), "source_id", s.tokens["edr"].Token.PrincipalID.String())

	respelt := amended(amended(record, "attributes", jsontext.Value(`{"b":"x","a":1}`)), "expires_at", "")
	s.signal("edr", respelt).is(200, "duplicate", "true", "received_at", first.text("received_at"))
	for field, value := range (object{"verdict": "None", "confidence": 1, "attributes": nil, "subject": s.subject("endpoints", "ws2"), "observed_at": fromNow(-time.Second)}) {
		s.signal("edr", amended(record, field, value)).is(409, "code", "CONFLICTING_DUPLICATE")
	}
	s.signal("ndr", record).is(202)
}

func TestEachBadSignalHasItsCodeAloneAndInABatch(t *testing.T) {
	s := newSite(t)
	s.addAccount("others", "mock_crowdstrike", policy.Endpoint)
	s.addSignalSource("edr", facts.SourceSettings{Accounts: []string{"endpoints"}})
	s.addSignalSource("anywhere", facts.SourceSettings{})
	if err := facts.SetRetired(t.Context(), s.store.DB, s.by, s.resource("ws9").ID, true); err != nil {
		t.Fatal(err)
	}
	bad := func(field string, value any) object { return s.observation("ws1", "High", field, value) }
	good := func() string { return string(encode(s.observation("ws1", "High"))) }
	cases := []struct {
		record       any
		status       int
		code, detail string
	}{
		{bad("schema_version", "v2"), 400, "INVALID_ENVELOPE", "schema_version"},
		{bad("capability", ""), 400, "INVALID_ENVELOPE", "capability"},
		{bad("source_event_id", "a b"), 400, "INVALID_ENVELOPE", "source_event_id"},
		{bad("confidence", 1001), 400, "INVALID_ENVELOPE", "confidence"},
		{bad("confidence", 0.5), 400, "INVALID_ENVELOPE", "confidence"},
		{bad("confidence", nil), 400, "INVALID_ENVELOPE", "confidence"},
		{bad("verdict", "Hi\x00gh"), 400, "INVALID_ENVELOPE", "verdict"},
		{bad("producer", object{"name": "x"}), 400, "INVALID_ENVELOPE", "producer.version"},
		{bad("Verdict", "High"), 400, "INVALID_ENVELOPE", "Verdict"},
		{bad("observed_at", "yesterday"), 400, "INVALID_ENVELOPE", "observed_at"},
		{bad("expires_at", time.Time{}), 400, "INVALID_ENVELOPE", "expires_at"},
		{bad("attributes", object{"list": []int{1}}), 400, "INVALID_ENVELOPE", "attributes.list"},
		{bad("attributes", object{"big": int64(1<<53 + 1)}), 400, "INVALID_ENVELOPE", "attributes.big"},
		{strings.Replace(good(), "{", `{"verdict":"None",`, 1), 400, "INVALID_ENVELOPE", "more than once"},
		{strings.Replace(good(), "High", "Hi\xff", 1), 400, "INVALID_ENVELOPE", "verdict"},
		{"7", 400, "INVALID_ENVELOPE", "an object"},
		{bad("observed_at", fromNow(30*time.Minute)), 400, "FUTURE_OBSERVATION", "clock"},
		{bad("observed_at", fromNow(-61*time.Minute)), 400, "STALE_ON_ARRIVAL", "an hour"},
		{bad("subject", s.subject("others", "ws1")), 403, "SUBJECT_REFUSED", "subject.account_id"},
		{bad("subject", s.subject("endpoints", "nothing")), 403, "INVALID_SUBJECT", "nothing"},
		{bad("subject", s.subject("endpoints", "ws9")), 403, "INVALID_SUBJECT", "ws9"},
		{bad("subject", amended(s.subject("endpoints", "ws1"), "provider", "other")), 403, "INVALID_SUBJECT", "mock_crowdstrike"},
		{bad("evidence_ref", strings.Repeat("x", 17<<10)), 413, "REQUEST_TOO_LARGE", "16 KiB"},
	}
	var mixed []any
	for _, c := range cases {
		mixed = append(mixed, c.record, good())
	}
	batch := s.signalBatch("edr", mixed...).is(200, "accepted", fmt.Sprint(len(cases)), "refused", fmt.Sprint(len(cases)))
	for i, c := range cases {
		if alone := s.signal("edr", c.record).is(c.status, "code", c.code); !strings.Contains(alone.text("detail"), c.detail) {
			t.Errorf("%s does not mention %s", alone.raw, c.detail)
		}
		result := fmt.Sprint("results.", 2*i)
		batch.is(200, result+".status", fmt.Sprint(c.status), result+".code", c.code, fmt.Sprint("results.", 2*i+1, ".status"), "202")
	}
	s.signal("anywhere", s.neighbour().observation("ws1", "High")).is(403, "code", "SUBJECT_REFUSED")
	if stored := s.scalar("SELECT count(*) FROM signals"); stored != fmt.Sprint(len(cases)) {
		t.Errorf("%s signals are stored, want %d", stored, len(cases))
	}
}

func TestABatchIsBoundedAndItsRepeatsAreAnsweredInOrder(t *testing.T) {
	s := newSite(t)
	s.addSignalSource("edr", facts.SourceSettings{})
	record := s.observation("ws1", "High")
	s.signalBatch("edr", amended(record, "confidence", -1), record, amended(record, "verdict", "None"), record).
		is(200, "results.0.status", "400", "results.1.status", "202", "results.2.status", "409", "results.3.status", "200", "duplicates", "1")
	s.signalBatch("edr").is(200, "accepted", "0")
	s.signalBatch("edr", slices.Repeat([]any{record}, 1001)...).is(413)
	for _, body := range []string{``, `[]`, `{"signals":[]}`, `{"records":[{}`, `{"records":[],"records":[]}`, `{"records":[]} 1`} {
		s.as("edr", "POST", s.one+"/v1/signals/batch", body).is(400, "code", "INVALID_ENVELOPE")
	}
}

func TestOverlappingBatchesStoreEachSignalOnce(t *testing.T) {
	s := newSite(t)
	s.addSignalSource("edr", facts.SourceSettings{})
	records, like := make([]any, 1000), s.observation("ws1", "High")
	for i := range records {
		records[i] = amended(like, "source_event_id", fmt.Sprint(i))
	}
	backward := slices.Clone(records)
	slices.Reverse(backward)
	accepted := 0.0
	for _, a := range atOnce(4, func(i int) answer { return s.signalBatch("edr", [][]any{records, backward}[i%2]...) }) {
		accepted += a.is(200, "refused", "0").at("accepted").(float64)
	}
	if accepted != 1000 {
		t.Errorf("%v records were accepted as new", accepted)
	}
}

func TestOnlyALiveSignalSourceSendsSignalsAndNotTooFast(t *testing.T) {
	s := newSite(t)
	s.addSignalSource("edr", facts.SourceSettings{})
	s.tokens["cmdb"] = must(facts.EnrolSource(t.Context(), s.store.DB, s.by, "cmdb", facts.InventorySource, facts.SourceSettings{}, 0)).IssuedToken
	s.as("edr", "GET", s.one+"/v1/signals/accounts", nil).is(200, "name", "edr", "accounts.0.name", "endpoints", "accounts.0.provider", "mock_crowdstrike")
	slow, _ := s.replica(s.options, 1)
	s.eventually("the source is told to slow down", func() bool {
		a := s.as("edr", "POST", slow+"/v1/signals", s.observation("ws1", "High"))
		return a.status == 429 && a.text("code") == "SOURCE_RATE_LIMIT" && a.header.Get("Retry-After") != ""
	})
	must(facts.RevokeSource(t.Context(), s.store.DB, s.by, "edr"))
	for _, who := range []string{"edr", "cmdb", "a", "nobody"} {
		s.signal(who, s.observation("ws1", "High")).is(401, "code", "INVALID_SOURCE")
		s.signalBatch(who).is(401, "code", "INVALID_SOURCE")
	}
}

// age makes every stored signal older.
func (s *site) age(d time.Duration) {
	must(s.store.DB.Exec(s.Context(), "UPDATE signals SET observed_at = observed_at - $1::interval, received_at = received_at - $1::interval", d))
}

func TestPruningKeepsWhatCouldBeRepeatedAndEachSourcesNewest(t *testing.T) {
	s := newSite(t)
	s.addSignalSource("edr", facts.SourceSettings{})
	s.addSignalSource("ndr", facts.SourceSettings{})
	like, records := s.observation("ws1", "superseded"), make([]any, 1000)
	for round := range 6 {
		for i := range records {
			records[i] = amended(like, "source_event_id", fmt.Sprint(round, ".", i))
		}
		s.signalBatch("edr", records...).is(200, "accepted", "1000")
	}
	s.signal("edr", s.observation("ws1", "newest")).is(202)
	s.signal("edr", s.observation("ws1", "late", "observed_at", fromNow(-10*time.Minute))).is(202)
	s.signal("edr", s.observation("ws2", "alone")).is(202)
	s.signal("ndr", s.observation("ws1", "other")).is(202)
	s.age(2 * time.Minute)
	s.signal("edr", s.observation("ws3", "ahead", "observed_at", fromNow(55*time.Second))).is(202)
	s.signal("edr", s.observation("ws3", "recent")).is(202)
	s.age(time.Hour + 30*time.Second)

	if err := facts.PruneSignals(t.Context(), db.New(s.store.DB)); err != nil {
		t.Fatal(err)
	}
	if kept := s.scalar("SELECT string_agg(verdict, ' ' ORDER BY verdict) FROM signals"); kept != "ahead alone newest other recent" {
		t.Errorf("kept: %.200s", kept)
	}
}

func TestPeopleSeeSignalsNewestFirstAndWhichSourceIsStale(t *testing.T) {
	s := newSite(t)
	s.addSignalSource("edr", facts.SourceSettings{})
	s.addSignalSource("ndr", facts.SourceSettings{})
	s.activate(corroborated("edr", "max_age: 10m"), signalRules)
	other := s.neighbour()
	other.addSignalSource("edr", facts.SourceSettings{})
	other.signal("edr", other.observation("ws1", "theirs")).is(202)
	s.signalBatch("edr", s.observation("ws1", "1"), s.observation("ws2", "2"), s.observation("ws1", "3")).is(200, "accepted", "3")
	s.signal("ndr", s.observation("ws1", "4")).is(202)
	analyst := s.signIn("analyst", identity.Analyst)
	ask := func(query string) answer {
		return s.call(analyst.client, "POST", s.one+"/graphql", object{"query": query})
	}

	for filter, want := range map[string]string{
		``: "4321", `source: "edr"`: "321", `host: "WS1"`: "431", `host: "ws1.test.example", source: "edr"`: "31",
		fmt.Sprintf(`resource: %q`, s.resource("ws2").ID): "2", `host: "nothing"`: "",
	} {
		got := ""
		for after, more := "", true; more; {
			page := ask(fmt.Sprintf(`{ signals(filter: {%s}, first: 1, after: %q) { edges { node { verdict } } pageInfo { hasNextPage endCursor } } }`, filter, after))
			for _, edge := range page.is(200, "errors", "<nil>").at("data.signals.edges").([]any) {
				got += answer{body: edge.(object)}.text("node.verdict")
			}
			after, more = page.text("data.signals.pageInfo.endCursor"), page.at("data.signals.pageInfo.hasNextPage").(bool)
		}
		if got != want {
			t.Errorf("{%s} lists %q, want %q", filter, got, want)
		}
	}
	s.age(7 * time.Minute)
	ask(`{ edr: source(id: "edr") { stale freshSeconds } ndr: source(id: "ndr") { stale freshSeconds } }`).
		is(200, "data.edr.stale", "false", "data.edr.freshSeconds", "600", "data.ndr.stale", "true", "data.ndr.freshSeconds", "300")
}
