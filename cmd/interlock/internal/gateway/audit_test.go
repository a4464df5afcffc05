package gateway_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"interlock/server/audit"
	"interlock/server/auditlog"
	"interlock/server/identity"
	"interlock/server/replay"
	"interlock/server/sequencer"
)

var keepExport = flag.Bool("keep-export", false, "write replay's kept export again; only for a format that was never released")

func (s *site) log() *auditlog.Log { return auditlog.New(s.store.DB, s.store.DB, s.store.Ring) }

func (p person) get(path string) (int, []byte) {
	response, err := p.client.Get(p.two + path)
	must(0, err)
	defer response.Body.Close()
	return response.StatusCode, must(io.ReadAll(response.Body))
}

type unreported struct{}

func (unreported) Decision(*replay.Decision) error { return nil }
func (unreported) Refusal(*replay.Refusal) error   { return nil }

func (s *site) replay(export []byte, since *audit.Checkpoint) *replay.Summary {
	return must(replay.Run(context.WithoutCancel(s.Context()), bytes.NewReader(export), audit.Trust{Key: s.log().Key(s.by.TenantID), Since: since}, unreported{}))
}

// checkReplay runs after every test: whatever happened, the log must replay, whole and from its middle.
func (s *site) checkReplay() {
	if s.scalar("SELECT tgenabled FROM pg_trigger WHERE tgrelid = 'audit_events'::regclass AND tgname = 'append_only'") == "D" {
		return // The test has tampered with it.
	}
	for from := int64(1); ; {
		var export bytes.Buffer
		must(0, s.store.Export(context.WithoutCancel(s.Context()), &export, s.by.TenantID.String(), auditlog.Range{From: auditlog.Bound{Seq: from}}, 0))
		got := s.replay(export.Bytes(), nil)
		if !got.Complete() {
			s.Errorf("the log does not replay from event %d: %v", from, got.Problems)
		}
		if from > 1 {
			return
		}
		from = max(2, got.Last-got.Steps/2)
	}
}

func TestARealHistoryReplaysFromEveryEventThroughTheAPIAndFromTheDatabase(t *testing.T) {
	s := newSite(t)
	s.activate(operations+strings.Replace(fleetLimit, "20", "4", 1), rules)
	analyst, reviewer := s.signIn("analyst", identity.Analyst), s.signIn("reviewer", identity.Approver)
	s.isolate(s.one, "a", "ws1", "settled").is(200, "state", "EXECUTED")
	held := s.isolate(s.two, "a", "srv1", "held").is(202)
	s.isolate(s.one, "gate", "ws2", "granted")
	s.isolate(s.one, "b", "ws2", "busy").is(200, "state", "DENIED")
	s.isolate(s.one, "a", "nowhere", "refused").is(503)
	s.isolate(s.one, "a", "srv1", "joined").is(202)
	s.isolate(s.two, "b", "srv2", "left pending").is(202)
	reviewer.decide(held, true).is(200, decided, "EXECUTED")
	s.activate(operations+strings.Replace(fleetLimit, "20", "3", 1), rules)
	s.isolate(s.two, "b", "ws3", "over the limit").is(200, "state", "DENIED")

	_, whole := analyst.get("/v1/audit/export")
	all := s.replay(whole, nil)
	if got := fmt.Sprint(all.Completeness, all.Outcomes, all.Refusals); got != "completemap[EXECUTED:2 NOT_EXECUTED:2 PENDING:1 UNRESOLVED:1] 1" {
		t.Fatalf("got %s %v", got, all.Problems)
	}
	if *keepExport {
		const kept = "../../../../server/replay/testdata/v1"
		must(0, os.WriteFile(kept+".jsonl", whole, 0o644))
		must(0, os.WriteFile(kept+".key", []byte(s.log().Key(s.by.TenantID).String()+"\n"), 0o644))
	}
	s.replayFromEveryEvent(analyst)
}

func (s *site) replayFromEveryEvent(reader person) {
	_, whole := reader.get("/v1/audit/export")
	last := s.replay(whole, nil).Last
	for first := int64(1); first <= last+1; first++ {
		_, export := reader.get(fmt.Sprint("/v1/audit/export?from=", first))
		if got := s.replay(export, nil); !got.Complete() || got.Events != last-first+1 {
			s.Errorf("from %d: %d events, %v", first, got.Events, got.Problems)
		}
		var direct bytes.Buffer
		if err := s.store.Export(s.Context(), &direct, "", auditlog.Range{From: auditlog.Bound{Seq: first}}, 0); err != nil || !bytes.Equal(direct.Bytes(), export) {
			s.Errorf("from %d, the database gave another export: %v", first, err)
		}
	}
}

func TestReplicasThatRaceSignOneLogThatCoversWhatHadCommitted(t *testing.T) {
	s := newSite(t)
	analyst := s.signIn("analyst", identity.Analyst)
	seen := make([]audit.Checkpoint, 300)
	var racing sync.WaitGroup
	for worker := range 4 {
		racing.Go(func() {
			for i := worker; i < len(seen); i += 4 {
				s.isolate(s.one, "a", "dc1", fmt.Sprint(i)).is(200)
				seen[i] = must(s.log().Checkpoint(t.Context(), s.by.TenantID)).Checkpoint
			}
		})
	}
	racing.Wait()
	for i := 0; i < len(seen); i += 23 {
		_, export := analyst.get(fmt.Sprint("/v1/audit/export?from=300&since=", seen[i].Size))
		if got := s.replay(export, &seen[i]); !got.Complete() {
			t.Errorf("since %d: %v", seen[i].Size, got.Problems)
		}
	}

	// An informational kind that nothing knows; and only the sweep signs it.
	must(0, sequencer.Record(t.Context(), s.store.DB, s.by.TenantID, s.by.Did("weather.noted", object{})))
	stranger, public := person{site: s, client: &http.Client{Transport: transport}}, "/v1/logs/"+s.by.TenantID.String()
	_, key := stranger.get(public + "/key")
	s.eventually("the public checkpoint covers the log", func() bool {
		_, note := stranger.get(public + "/checkpoint")
		return fmt.Sprint(must(must(audit.ParseKey(string(key))).Open(string(note))).Size) == s.scalar("SELECT seq FROM heads")
	})
	if _, export := analyst.get("/v1/audit/export"); !s.replay(export, nil).Complete() {
		t.Error("an unknown informational kind spoiled the replay")
	}
}

func TestAnExportIsForReadersOfItsOwnTenant(t *testing.T) {
	s := newSite(t)
	other := s.neighbour()
	s.isolate(s.one, "a", "dc1", "ours").is(200)
	admin, route := other.signIn("admin", identity.Admin), s.one+"/v1/audit/export"
	if _, export := admin.get("/v1/audit/export"); other.replay(export, nil).Decisions != 0 {
		t.Error("the neighbour's export has our decision")
	}
	s.tokens["ci"] = must(identity.IssueToken(t.Context(), s.store.DB, other.by, identity.NewToken{Kind: identity.CIToken, Holder: admin.Name}))
	s.as("nobody", "GET", route, nil).is(401)
	s.as("a", "GET", route, nil).is(403)
	s.as("ci", "GET", route, nil).is(403)
	s.call(s.signIn("reviewer", identity.Approver).client, "GET", route, nil).is(403)
	for _, query := range []string{"from=0", "from=9999", "from=5&to=2", "to=yesterday", "since=-1", "form=1", "to=1&to=2"} {
		s.call(admin.client, "GET", route+"?"+query, nil).is(400)
	}
	if err := s.store.Export(t.Context(), io.Discard, "", auditlog.Range{}, 0); !strings.Contains(fmt.Sprint(err), "--tenant") {
		t.Errorf("with two tenants and none named: %v", err)
	}
}

func TestChangesMadeInTheDatabaseAreNotSignedOver(t *testing.T) {
	s := newSite(t)
	analyst := s.signIn("analyst", identity.Analyst)
	s.isolate(s.one, "a", "dc1", "original").is(200)
	must(s.log().Checkpoint(t.Context(), s.by.TenantID))
	must(s.store.DB.Exec(t.Context(), `ALTER TABLE audit_events DISABLE TRIGGER append_only;
		UPDATE audit_events SET body = convert_to(replace(convert_from(body, 'utf8'), 'original', 'doctored'), 'utf8')`))
	_, export := analyst.get("/v1/audit/export")
	if got := s.replay(export, nil); got.Complete() || got.Problems[0].Detail != fmt.Sprintf("event %d was changed: it does not have the hash that the checkpoint signs", got.Last) {
		t.Errorf("an edited row gave %v", got.Problems)
	}

	must(s.store.DB.Exec(t.Context(), `UPDATE audit_tiles SET hashes = overlay(hashes PLACING sha256('') FROM 1)`))
	s.isolate(s.one, "a", "dc1", "later").is(200)
	if _, err := s.log().Checkpoint(t.Context(), s.by.TenantID); !strings.Contains(fmt.Sprint(err), "not the one that was last signed") {
		t.Errorf("an edited tree gave %v", err)
	}
}

func TestADownloadThatNobodyReadsDoesNotHoldUpShutdown(t *testing.T) {
	s := newSite(t)
	for range 24 { // more than the sockets can hold
		must(0, sequencer.Record(t.Context(), s.store.DB, s.by.TenantID, s.by.Did("weather.noted", strings.Repeat("x", 1<<20))))
	}
	url, stop := s.replica(s.options, 0)
	response, err := s.signIn("analyst", identity.Analyst).client.Get(url + "/v1/audit/export")
	must(0, err)
	defer response.Body.Close()
	must(response.Body.Read(make([]byte, 1)))
	stop() // It fails the test if the gateway has to give up draining.
	if _, err := io.Copy(io.Discard, response.Body); err == nil {
		t.Error("a download that was cut short ended as a whole one does")
	}
}
