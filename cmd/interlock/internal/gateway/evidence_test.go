package gateway_test

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"interlock/server/attest"
	"interlock/server/identity"
	"interlock/server/policy"
	"interlock/server/tenants"
)

// The evidence here is made from the wire format's description, with none of the gateway's own signing code.

const domain = "execbound.executor.outcome"

func canonical(v any) []byte {
	text := jsontext.Value(encode(v))
	_ = text.Canonicalize()
	return text
}

func signedJournal(g answer, outcome string, at time.Time) object {
	command := g.at(theGrant + "provider_command")
	hash := sha256.Sum256(canonical(command))
	journal := object{"version": 1, "key_id": "k", "record": object{
		"version": 1, "command": command, "command_hash": hex.EncodeToString(hash[:]), "outcome": outcome, "occurred_at": at,
		"resulting_version": "1", "mutation_count": map[string]int{"EXECUTED": 1}[outcome], "ticket": "a field of the provider's own",
	}}
	mac := hmac.New(sha256.New, []byte(journalKey))
	mac.Write(canonical(journal))
	journal["signature"] = hex.EncodeToString(mac.Sum(nil))
	return journal
}

func statement(g answer, reason string) object {
	st := object{"version": 1, "outcome": "FAILED_NOT_EXECUTED", "reason": reason, "reported_at": time.Now().UTC().Format("2006-01-02T15:04:05-07:00")}
	if reason == "EXECUTED" {
		st["outcome"] = reason
	}
	return but(st, g.at(theGrant+"binding").(object))
}

func but(base, changes object) object {
	changed := maps.Clone(base)
	maps.Copy(changed, changes)
	return changed
}

type signer struct {
	id  string
	key crypto.Signer
}

func (s *site) newKey(agent, algorithm string, mayRefund bool) signer {
	return person{site: s, Principal: s.by}.newKey(agent, algorithm, mayRefund)
}

func (p person) newKey(agent, algorithm string, mayRefund bool) signer {
	var key crypto.Signer = must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	if algorithm == "Ed25519" {
		_, key, _ = ed25519.GenerateKey(nil)
	}
	public := pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(key.Public()))})
	return signer{must(attest.Register(p.Context(), p.store.DB, p.Principal, attest.NewKey{Agent: agent, PublicKey: string(public), MayRefund: mayRefund})).KeyID, key}
}

func (k signer) sign(st object) any {
	if key, ok := k.key.(ed25519.PrivateKey); ok {
		record := object{"version": 1, "key_id": k.id, "record": st}
		return but(record, object{"signature": hex.EncodeToString(ed25519.Sign(key, canonical(but(record, object{"domain": domain}))))})
	}
	return jws(object{"alg": "ES256", "kid": k.id}, but(object{"domain": domain}, st), func(text []byte) []byte {
		digest := sha256.Sum256(text)
		r, s, _ := ecdsa.Sign(rand.Reader, k.key.(*ecdsa.PrivateKey), digest[:])
		return append(r.FillBytes(make([]byte, 32)), s.FillBytes(make([]byte, 32))...)
	})
}

func jws(header, claims object, sign func([]byte) []byte) string {
	b64 := base64.RawURLEncoding.EncodeToString
	text := b64(encode(header)) + "." + b64(encode(claims))
	return text + "." + b64(sign([]byte(text)))
}

func TestAJournalThatWasReencodedOnItsWayStillVerifies(t *testing.T) {
	s := newSite(t)
	g := s.grant("ws1")
	journal := s.journal("contain", g)
	record := strings.NewReplacer(`"ws1"`, `"\u0077s1"`, `"mutation_count": 1`, `"mutation_count"  :  1`).
		Replace(string(must(json.Marshal(journal["record"], jsontext.WithIndent("\t")))))
	s.as("gate", "POST", s.one+"/v1/executions/"+g.text("execution_id")+"/outcome", `{"report_secret": "`+g.text(theGrant+"report_secret")+`",
		"outcome": "EXECUTED", "reason": "EXECUTED", "attestation": "", "record": null,
		"journal": { "version": 1, "signature": "`+journal["signature"].(string)+`", "record": `+record+`, "key_id": "k" }}`).
		is(200, "state", "EXECUTED", "tier", "PROVIDER_VERIFIED")
}

func TestARefusedReportLeavesItsGrantUnchanged(t *testing.T) {
	s := newSite(t)
	s.addAgent(identity.NewAgent{Name: "gate2", Paths: []policy.Path{policy.PathGate}})
	es, ed, theirs, retired := s.newKey("gate", "ES256", true), s.newKey("gate", "Ed25519", true), s.newKey("gate2", "ES256", true), s.newKey("gate", "ES256", true)
	must(attest.Retire(t.Context(), s.store.DB, s.by, retired.id))
	g, other, settled := s.grant("ws1"), s.grant("ws2"), s.grant("ws3")
	s.report(s.one, settled, "EXECUTED", object{"journal": s.journal("contain", settled)}).is(200)
	s.set(tenants.SettingsChange{ActSeconds: new(1), ReportSeconds: new(1)})
	late := s.isolate(s.one, "gate", "ws4", "T")
	s.await("gate", late, "INDETERMINATE")
	sent := s.isolate(s.one, "a", "ws5", "T")

	const never = "CANCELLED_NOT_EXECUTED"
	st, journal, longAgo := statement(g, never), signedJournal(g, never, time.Now()), time.Now().Add(-2*time.Minute)
	tampered := ed.sign(statement(g, "EXECUTED")).(object)
	tampered["record"] = st
	asHMAC := func(text []byte) []byte {
		mac := hmac.New(sha256.New, must(x509.MarshalPKIXPublicKey(es.key.Public())))
		mac.Write(text)
		return mac.Sum(nil)
	}
	claims := but(st, object{"domain": domain})

	const everything = `SELECT (SELECT string_agg(status::text, '' ORDER BY id) FROM executions) || (SELECT seq FROM heads)`
	before := s.scalar(everything)
	for _, c := range []struct {
		name  string
		grant answer
		body  object
		code  string
	}{
		{"no secret", g, object{"report_secret": "", "journal": journal}, "INVALID_REQUEST"},
		{"no evidence and no time", g, nil, "INVALID_REQUEST"},
		{"two kinds of evidence", g, object{"journal": journal, "record": ed.sign(st)}, "INVALID_REQUEST"},
		{"a reason for another outcome", g, object{"outcome": "EXECUTED", "journal": journal}, "INVALID_REQUEST"},
		{"a time that is none", g, object{"reported_at": "yesterday"}, "INVALID_REQUEST"},
		{"an unknown field, before the secret", g, object{"report_secret": "wrong", "journal": journal, "tier": "PROVIDER_VERIFIED"}, "INVALID_REQUEST"},
		{"another grant's secret", g, object{"report_secret": other.at(theGrant + "report_secret"), "journal": journal}, "INVALID_REPORT"},
		{"the wrong secret, before the window", late, object{"report_secret": "wrong", "journal": journal}, "INVALID_REPORT"},
		{"too late, before the evidence", late, object{"journal": journal}, "REPORT_WINDOW_CLOSED"},
		{"another grant's journal", g, object{"journal": signedJournal(other, never, time.Now())}, "INVALID_RECORD"},
		{"a journal with another signature", g, object{"journal": but(journal, object{"signature": strings.Repeat("0", 64)})}, "INVALID_RECORD"},
		{"a journal that contradicts the body", g, object{"journal": signedJournal(g, "EXECUTED", time.Now())}, "INVALID_RECORD"},
		{"a journal from before the grant", g, object{"journal": signedJournal(g, never, longAgo)}, "INVALID_RECORD"},
		{"another grant's statement", g, object{"attestation": es.sign(statement(other, never))}, "INVALID_RECORD"},
		{"another plan's hash", g, object{"record": ed.sign(but(st, object{"plan_hash": other.at("plan_hash")}))}, "INVALID_RECORD"},
		{"a statement that contradicts the body", g, object{"attestation": es.sign(statement(g, "VERSION_MISMATCH"))}, "INVALID_RECORD"},
		{"a statement from before the grant", g, object{"record": ed.sign(but(st, object{"reported_at": longAgo}))}, "INVALID_RECORD"},
		{"a record edited after signing", g, object{"record": tampered}, "INVALID_RECORD"},
		{"another domain", g, object{"attestation": es.sign(but(st, object{"domain": "sign-in"}))}, "INVALID_RECORD"},
		{"another agent's key", g, object{"attestation": theirs.sign(st)}, "INVALID_RECORD"},
		{"another key under its own key's name", g, object{"attestation": signer{es.id, theirs.key}.sign(st)}, "INVALID_RECORD"},
		{"a retired key", g, object{"attestation": retired.sign(st)}, "INVALID_RECORD"},
		{"an Ed25519 key's name on a JWS", g, object{"attestation": signer{ed.id, es.key}.sign(st)}, "INVALID_RECORD"},
		{"an ES256 key's name on a record", g, object{"record": signer{es.id, ed.key}.sign(st)}, "INVALID_RECORD"},
		{"alg none", g, object{"attestation": jws(object{"alg": "none", "kid": es.id}, claims, func([]byte) []byte { return nil })}, "INVALID_RECORD"},
		{"alg HS256 over the public key", g, object{"attestation": jws(object{"alg": "HS256", "kid": es.id}, claims, asHMAC)}, "INVALID_RECORD"},
		{"bad evidence, before the state", settled, object{"journal": journal}, "INVALID_RECORD"},
		{"settled otherwise", settled, bareWord(), "INVALID_STATE"},
		{"another agent's execution", sent, object{"report_secret": "any", "journal": journal}, "NOT_FOUND"},
	} {
		if a := s.report(s.two, c.grant, never, c.body); a.text("code") != c.code || s.scalar(everything) != before {
			t.Errorf("%s: got %d %s, want %s and no change", c.name, a.status, a.raw, c.code)
		}
	}
	s.as("a", "POST", s.one+"/v1/executions/"+sent.text("execution_id")+"/outcome", but(bareWord(), object{"report_secret": "any", "outcome": "UNKNOWN"})).
		is(403, "code", "INVALID_REPORT")
	s.report(s.two, g, never, object{"attestation": es.sign(st)}).is(200, "state", "FAILED_NOT_EXECUTED")
}
