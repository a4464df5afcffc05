package protocol_test

import (
	"bytes"
	"testing"
	"time"

	"interlock/server/fault"
	"interlock/server/protocol"
	"interlock/server/protocol/protocoltest"
	"interlock/server/wire"
)

func FuzzOnlyTheSignedJournalVerifies(f *testing.F) {
	key, command := protocol.Key{ID: "k", Secret: []byte("secret")}, protocoltest.Isolate("ws1")
	// Each fuzzing process must sign the same text.
	command.TenantID, command.AccountID, command.CanonicalTargetID = [16]byte{1}, [16]byte{2}, [16]byte{3}
	command.OperationID, command.ExecutionID = [16]byte{4}, [16]byte{5}
	signed, err := protocol.Sign(key, protocol.Record{Command: command, Outcome: protocol.Executed, OccurredAt: time.Unix(1e9, 0), ResultingVersion: new("2")})
	if _, verifyErr := protocol.Verify(key, command, signed); err != nil || verifyErr != nil {
		f.Fatal(err, verifyErr)
	}
	f.Add(signed)
	f.Add(bytes.Replace(signed, []byte(`"EXECUTED"`), []byte(`"TARGET_NOT_FOUND"`), 1))
	f.Fuzz(func(t *testing.T, journal []byte) {
		_, err := protocol.Verify(key, command, journal)
		if canonical, _ := wire.Canonicalize(journal); err == nil && !bytes.EqualFold(canonical, signed) {
			t.Fatalf("it verifies: %s", journal)
		}
		if err != nil && !fault.Is(err, fault.InvalidRecord) {
			t.Fatal(err)
		}
	})
}
