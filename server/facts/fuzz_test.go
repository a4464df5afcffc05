package facts

import (
	"testing"
	"time"

	"interlock/server/fault"
)

func FuzzAnAcceptedSignalIsWithinItsBounds(f *testing.F) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	valid := []byte(`{"schema_version":"execbound.security-signal.v1","capability":"resource_compromise.v1","source_event_id":"e:1",
		"producer":{"name":"p","version":"1"},"verdict":"Medium","confidence":900,"observed_at":"2026-01-01T00:00:00Z","attributes":{"a":1},
		"subject":{"kind":"resource","account_id":"6ba7b810-9dad-11d1-80b4-00c04fd430c8","provider":"defender","resource_type":"endpoint","provider_id":"m"}}`)
	if err := new(signal).decode(valid, now); err != nil {
		f.Fatal(err)
	}
	f.Add(valid)
	f.Fuzz(func(t *testing.T, raw []byte) {
		var s signal
		switch err := s.decode(raw, now); {
		case err != nil:
			if fault.As(err).Detail != err.Error() {
				t.Fatalf("not a refusal that a producer can act on: %v", err)
			}
		case *s.Confidence < 0 || *s.Confidence > maxConfidence || s.ObservedAt.Sub(now) > maxLead:
			t.Fatalf("it is out of range: %+v", s)
		case s.EventID == "" || len(s.EventID) > maxEventID || s.Verdict == "" || s.Subject.ProviderID == "":
			t.Fatalf("it is incomplete: %+v", s)
		}
	})
}
