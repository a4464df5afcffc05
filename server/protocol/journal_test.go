package protocol_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"pgregory.net/rapid"

	"interlock/server/fault"
	"interlock/server/policy"
	"interlock/server/protocol"
	"interlock/server/wire"
)

type object = map[string]any

var (
	key     = protocol.Key{ID: "k1", Secret: []byte("a shared secret")}
	command = protocol.Command{
		Version: 1, OperationID: uuid.New(), Action: "endpoint.isolate", ResourceProviderID: "ws1",
		Arguments: policy.Arguments{"minutes": int64(5)}, ExpectedVersion: new("1"),
	}
)

// foreignJournal signs as the protocol's description says to, without Sign, and
// encodes loosely. It applies one edit to the record before signing and one to the journal after.
func foreignJournal(t *testing.T, before, after object) []byte {
	t.Helper()
	canonical := func(v any) []byte {
		b, err := wire.Canonical(v)
		if err != nil {
			t.Fatal(err)
		}
		return b
	}
	edit := func(o, changes object) object {
		for name, value := range changes {
			if o[name] = value; value == nil {
				delete(o, name)
			}
		}
		return o
	}
	record := edit(object{
		"version": 1, "command": command, "command_hash": wire.Hash(canonical(command)), "outcome": "EXECUTED",
		"occurred_at": "2027-01-02T03:04:05+00:00", "resulting_version": "2", "mutation_count": 1, "vendor_note": "<é>",
	}, before)
	journal := object{"version": 1, "key_id": key.ID, "record": record}
	mac := hmac.New(sha256.New, key.Secret)
	mac.Write(canonical(journal))
	journal["signature"] = hex.EncodeToString(mac.Sum(nil))
	if changes, ok := after["record"].(object); ok {
		after = object{"record": edit(record, changes)}
	}
	text, err := json.Marshal(edit(journal, after), jsontext.WithIndent("\t"), jsontext.EscapeForHTML(true))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestAReencodedJournalWithAddedFieldsVerifies(t *testing.T) {
	t.Parallel()
	journal := jsontext.Value(foreignJournal(t, nil, nil))
	got, err := protocol.Verify(key, command, journal)
	want := protocol.Record{Command: command, Outcome: protocol.Executed, OccurredAt: time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC), ResultingVersion: new("2")}
	_ = journal.Canonicalize()
	if want.Journal = journal; err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestAJournalThatProvesNothingIsRefused(t *testing.T) {
	t.Parallel()
	other := command
	other.ResourceProviderID = "dc1"
	for _, c := range []struct {
		journal []byte
		cause   string
	}{
		{foreignJournal(t, object{"command": other}, nil), "another command"},
		{foreignJournal(t, object{"command_hash": "00"}, nil), "command_hash"},
		{foreignJournal(t, object{"mutation_count": 0}, nil), "mutation_count"},
		{foreignJournal(t, object{"outcome": "TARGET_NOT_FOUND"}, nil), "mutation_count"},
		{foreignJournal(t, object{"outcome": "TARGET_NOT_FOUND", "mutation_count": nil}, nil), "mutation_count"},
		{foreignJournal(t, object{"outcome": "DONE", "mutation_count": 0}, nil), "outcome"},
		{foreignJournal(t, object{"version": 2}, nil), "version"},
		{foreignJournal(t, object{"occurred_at": nil}, nil), "occurred_at"},
		{foreignJournal(t, object{"resulting_version": "2\x00"}, nil), "resulting_version"},
		{foreignJournal(t, object{"padding": strings.Repeat("x", protocol.MaxJournalSize)}, nil), "bytes"},
		{foreignJournal(t, nil, object{"record": object{"vendor_note": "edited"}}), "signature was not"},
		{foreignJournal(t, nil, object{"signature": nil}), "signature was not"},
		{foreignJournal(t, nil, object{"key_id": "k2"}), "key_id is not"},
		{foreignJournal(t, nil, object{"unsigned": true}), "exactly"},
		{append(foreignJournal(t, nil, nil), "{}"...), "not JSON"},
		{nil, "not JSON"},
	} {
		if _, err := protocol.Verify(key, command, c.journal); !fault.Is(err, fault.InvalidRecord) || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("got %v, want INVALID_RECORD about %q", err, c.cause)
		}
	}
}

func TestWhatIsSignedVerifiesUnderThatKeyAlone(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		key := protocol.Key{ID: rapid.String().Draw(t, "id"), Secret: []byte("one")}
		record := protocol.Record{
			Command:          command,
			Outcome:          rapid.SampledFrom([]protocol.Outcome{protocol.Executed, protocol.VersionMismatch, protocol.TargetNotFound, protocol.CancelledNotExecuted}).Draw(t, "outcome"),
			OccurredAt:       time.UnixMicro(rapid.Int64Range(1, 1<<52).Draw(t, "at")).UTC(),
			ResultingVersion: rapid.Ptr(rapid.StringMatching(`[ -~é\x{2028}]{0,9}`), true).Draw(t, "version"),
		}
		record.Command.Arguments = rapid.MapOf(rapid.String(), rapid.OneOf(rapid.String().AsAny(), rapid.Bool().AsAny(), rapid.Int32().AsAny())).Draw(t, "arguments")
		journal, err := protocol.Sign(key, record)
		if err != nil {
			t.Fatal(err)
		}
		record.Journal = journal
		if got, err := protocol.Verify(key, record.Command, journal); err != nil || !reflect.DeepEqual(got, record) {
			t.Fatalf("got %+v, %v", got, err)
		}
		if _, err := protocol.Verify(protocol.Key{ID: key.ID, Secret: []byte("two")}, record.Command, journal); err == nil {
			t.Fatal("another key verified it")
		}
	})
}
