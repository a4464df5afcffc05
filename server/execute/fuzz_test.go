package execute_test

import (
	"bytes"
	"testing"

	"interlock/server/execute"
	"interlock/server/fault"
	"interlock/server/wire"
)

func FuzzAnAcceptedRequestSurvivesItsCanonicalForm(f *testing.F) {
	f.Add([]byte(`{"operation_ref":"endpoint.isolate","target":{"kind":"hostname","value":" WS1.Example. "},"reference":" T-1 "}`))
	f.Add([]byte(`{"operation_ref":"a","target":{"kind":"username","value":"A@b.example"},"idempotency_key":"k","arguments":{"n":1,"s":"é","b":true},
		"claimed_context":{"incident_id":"I","criticality":0,"justification":"a\nb"},"external_case":{"source":"s","case_id":"1","url":"https://a.example"},"run_id":null}`))
	f.Add([]byte(`{"reference":1,"reference":2}`))
	f.Fuzz(func(t *testing.T, raw []byte) {
		request, err := execute.ParseRequest(raw)
		if err != nil {
			wantRefusal(t, err)
			return
		}
		stored, err := wire.Canonical(request)
		if err != nil || bytes.Contains(bytes.ReplaceAll(stored, []byte(`\\`), nil), []byte(`\u0000`)) {
			t.Fatalf("it cannot be stored: %s, %v", stored, err)
		}
		again, err := execute.ParseRequest(stored)
		if err != nil {
			t.Fatalf("%s is refused: %v", stored, err)
		}
		if second, _ := wire.Canonical(again); !bytes.Equal(stored, second) {
			t.Fatalf("%s became %s", stored, second)
		}
	})
}

func FuzzAReportIsJudgedAlikeHoweverItIsEncoded(f *testing.F) {
	f.Add([]byte(`{"report_secret":"s","outcome":"EXECUTED","reason":"EXECUTED","reported_at":"2026-01-01T00:00:00+00:00"}`))
	f.Add([]byte(`{"report_secret":"s", "outcome":"FAILED_NOT_EXECUTED","reason":"VERSION_MISMATCH","journal":{"version":1}}`))
	f.Add([]byte(`{"report_secret":"s","outcome":"UNKNOWN","attestation":"a.b.c"}`))
	f.Fuzz(func(t *testing.T, raw []byte) {
		if _, err := execute.ParseReport(raw); err != nil {
			wantRefusal(t, err)
		} else if canonical, err := wire.Canonicalize(raw); err == nil {
			if _, err := execute.ParseReport(canonical); err != nil {
				t.Fatalf("%s is refused: %v", canonical, err)
			}
		}
	})
}

func wantRefusal(t *testing.T, err error) {
	if !fault.Is(err, fault.InvalidRequest) && !fault.Is(err, fault.TooLarge) {
		t.Fatalf("not a refusal that a caller can act on: %v", err)
	}
}
